"""A LoCoMo file as daily notes and questions. The file is not part of the project: set MEMLIGHT_LOCOMO."""

import json
import os
import re
import sys
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    facts: tuple[str, ...]  # the observations that cite its evidence
    day: date


def _sessions(sample):
    """Each session's day and observations, shifted so that the conversation ended yesterday."""
    days = {
        name: datetime.strptime(
            sample["conversation"][name.replace("observation", "date_time")].split(" on ")[1], "%d %B, %Y"
        ).date()
        for name in sample["observation"]
    }
    shift = date.today() - timedelta(1) - max(days.values())
    for name, by_speaker in sample["observation"].items():
        yield days[name] + shift, [each for told in by_speaker.values() for each in told]


def load():
    """The notes by their paths, and the questions of category 4 with one piece of evidence that is cited."""
    if not (path := os.environ.get("MEMLIGHT_LOCOMO")):
        sys.exit("Set MEMLIGHT_LOCOMO to the path of a LoCoMo file.")
    bullets, questions = defaultdict(list), []
    for sample in json.loads(Path(path).read_text()):
        cited = defaultdict(list)
        for day, observations in _sessions(sample):
            for sentence, evidence in observations:
                bullets[day].append(sentence)
                for turn in re.findall(r"D\d+:\d+", str(evidence)):
                    cited[turn].append((sentence, day))
        for each in sample["qa"]:
            if each["category"] == 4 and len(each["evidence"]) == 1 and (told := cited[each["evidence"][0]]):
                questions.append(Question(each["question"], tuple(fact for fact, _day in told), told[0][1]))
    notes = {
        f"memory/{day}.md": f"# {day}\n\n" + "".join(f"- {each}\n" for each in told)
        for day, told in bullets.items()
    }
    return notes, questions


def speakers():
    samples = json.loads(Path(os.environ["MEMLIGHT_LOCOMO"]).read_text())
    return {sample["conversation"][key] for sample in samples for key in ("speaker_a", "speaker_b")}
