"""Passages on the same matter, with their dates and with which of them the agent always gets."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date

from memlight.api.memory import Statement
from memlight.engine.check.survey import Survey
from memlight.engine.memory.reach import Reaches
from memlight.engine.openclaw.memory.notes import day_of
from memlight.engine.store.versions import Versions
from memlight.engine.text.keys import masked
from memlight.engine.text.matching import fold, subject_words
from memlight.engine.text.restoring import is_statement
from memlight.files.looking import read_bytes, read_text
from memlight.model.passages import passage_around

_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_MOST_ALIKE = 4
# A word in more lines than this names no subject.
_RARE = 12
_LEAST_SHARED = 0.3


def _under_dated_heading(lines: Sequence[str], number: int) -> date | None:
    """A date within the line itself is as often that of an appointment."""
    heading = next((line for line in reversed(lines[:number]) if line.startswith("#")), "")
    with suppress(ValueError):
        return date.fromisoformat(found[0]) if (found := _DAY.search(heading)) else None
    return None


def _first_seen(survey: Survey, path: str, line: str) -> tuple[date, bool]:
    versions = Versions(survey.kept)
    day = date.fromtimestamp((survey.workspace / path).stat().st_mtime)
    for version in versions.of(path):
        if line.encode(errors="replace") not in versions.texts([version.id]).get(version.id, b""):
            break
        day = min(day, version.time.astimezone().date())
    return day, False


def statements_at(survey: Survey, places: Iterable[tuple[str, int]]) -> tuple[Statement, ...]:
    reaches, found = Reaches(survey), {}
    own = set(reaches.names())
    for path, number in places:
        with suppress(OSError):
            lines = (
                read_text(survey.workspace / path).removeprefix("\ufeff").split("\n") if path in own else []
            )
            if (
                number <= len(lines)
                and is_statement(lines[number - 1].strip())
                and reaches.can_be_edited(path)
            ):
                first, last = passage_around(lines, number)
                written = day_of(path) or _under_dated_heading(lines, first)
                day, exact = (
                    (written, True) if written else _first_seen(survey, path, lines[first - 1].strip())
                )
                text = masked("\n".join(line.rstrip("\r") for line in lines[first - 1 : last]))
                reach = list(reaches.of_lines(path, lines))[first - 1]
                found[path, first] = Statement(path, first, text, reach, day, exact)
    return tuple(found.values())


def alike(survey: Survey, text: str, but_for: tuple[str, range] | None = None) -> tuple[Statement, ...]:
    """The passages that share the rarest of its words, the most alike first."""
    words = subject_words(text)
    holders: dict[bytes, set[tuple[str, int]]] = {word: set() for word in words}
    for path in Reaches(survey).names() if words else ():
        with suppress(OSError):
            folded = fold(read_bytes(survey.workspace / path))
            for word in (word for word in words if len(holders[word]) <= _RARE and word in folded):
                lines = enumerate(folded.split(b"\n"), 1)
                holders[word] |= {(path, number) for number, line in lines if word in line}
    scores: dict[tuple[str, int], float] = {}
    for places in holders.values():
        for path, number in places if len(places) <= _RARE else ():
            if not (but_for and path == but_for[0] and number in but_for[1]):
                scores[path, number] = scores.get((path, number), 0) + 1 + 1 / len(places)
    enough = [place for place in scores if scores[place] >= _LEAST_SHARED * math.sqrt(len(words)) * 2]
    return statements_at(survey, sorted(enough, key=lambda place: (-scores[place], place))[:_MOST_ALIKE])
