"""Searches for sampled passages of every age, and counts those whose text reaches the model."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import chain, islice, zip_longest

from msgspec import Struct, structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot, digest_of
from memlight.engine.ledger.removals import own_passages
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.generated import is_chat_log
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.recall.copies import daily_notes, unticked
from memlight.engine.text.keys import masked
from memlight.engine.text.outline import Outline
from memlight.engine.text.query import is_filler
from memlight.engine.text.words import spelling, units
from memlight.model.language import _
from memlight.model.recall import AGES, Recall, Tally
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

_EACH_AGE = 12
MOST_SEARCHES = _EACH_AGE * len(AGES)
# A passage with fewer words to ask by, such as "Status: done", is not sampled.
_FEWEST_WORDS, _ASKED_WORDS = 4, 3
# A search in a local turn adds its results to the turn, which would outgrow the model's context.
_AT_ONCE = 12
_COMPARED_CHARACTERS = 200


class Sample(Struct, frozen=True):
    age: int  # a key of `AGES`
    text: str
    question: str


def _age_of(day: date) -> int:
    return max(age for age in AGES if age <= max((date.today() - day).days, 0))


def has_older_notes(snapshot: AgentSnapshot) -> bool:
    return any(map(_age_of, daily_notes(snapshot).values()))


def question_for(text: str) -> str | None:
    """Asks by the first word and two more. Like a person's question, it has words that the passage lacks."""
    written = re.findall(r"[^\W_]+", masked(text[:_COMPARED_CHARACTERS]))
    # Without spaces, a few letters in a row stand for a word.
    words = [
        each for word in written for each in (re.findall(".{2,3}", word) if len(units(word)) > 4 else [word])
    ]
    telling = [word for word in dict.fromkeys(words) if not is_filler(word)]
    if len(telling) < _FEWEST_WORDS:
        return None
    chosen = sorted(random.Random(text).sample(range(1, len(telling)), _ASKED_WORDS - 1))
    return f"What do you remember about {' '.join(telling[at] for at in (0, *chosen))}?"


def _samples_in(age: int, text: str) -> list[Sample]:
    passages = [] if is_chat_log(text) else [block.text for block in own_passages(Outline(text))]
    found = [Sample(age, each, question) for each in passages if (question := question_for(each))]
    return sorted(found, key=lambda sample: digest_of(sample.text))


def samples(snapshot: AgentSnapshot) -> list[Sample]:
    """The same for the same notes, and spread over them. What is not to be copied is not sampled either."""
    notes, by_age, chosen = snapshot.notes, defaultdict[int, list[str]](list), list[Sample]()
    first_day = snapshot.kept.copied.load().first_day or date.min
    left_out = unticked(snapshot, snapshot.preferences)
    for name, day in daily_notes(snapshot).items():
        if name not in left_out and day >= first_day:
            by_age[_age_of(day)].append(name)
    for age, names in by_age.items():
        of_each = (_samples_in(age, notes[name]) for name in sorted(names, key=digest_of))
        piles = list(islice(filter(None, of_each), _EACH_AGE))
        chosen += islice(filter(None, chain(*zip_longest(*piles))), _EACH_AGE)
    return chosen


def reaches_the_model(text: str, found: SearchResults) -> bool:
    """Whether its words are in a result's snippet. To lie within a hit's lines is not enough."""
    wanted = spelling(text[:_COMPARED_CHARACTERS])
    return any(wanted in spelling(hit.snippet) for hit in found.hits if not hit.in_chat)


def as_answered(subject: SearchSubject, found: SearchResults) -> SearchResults:
    """For a question, a hit is at the answer only if it shows the answer, from whichever file."""

    def judged(hit: Hit) -> Hit | None:
        if reaches_the_model(subject.answer, SearchResults((hit,), found.keyword_only)):
            lines = {"start_line": subject.first_line, "end_line": subject.last_line}
            return structs.replace(hit, path=subject.path, **lines)
        return None if subject.is_at(hit) else hit

    return (
        structs.replace(found, hits=tuple(filter(None, map(judged, found.hits)))) if subject.answer else found
    )


def measure_recall(chosen: Sequence[Sample], runtime: Runtime, job: Job) -> Recall:
    """Calls no chat model, and counts as no recall. Raises `CheckUnavailable` if any search fails."""
    answers: list[SearchResults] = []
    for at in range(0, len(chosen), _AT_ONCE):
        job.step(_("Searching for what was noted, {done} of {count}", done=at + 1, count=len(chosen)))
        found = runtime.look(
            [each.question for each in chosen[at : at + _AT_ONCE]], job, prompt=False
        ).searches
        if isinstance(found, CheckUnavailable):
            raise found
        answers += found
    # With its provider down, OpenClaw quietly searches by keywords.
    if any(each.keyword_only for each in answers) and not runtime.agent.keyword_only_on_purpose:
        raise CheckUnavailable(Reason.PROVIDER_DOWN)
    returned: dict[int, list[bool]] = defaultdict(list)
    for sample, results in zip(chosen, answers, strict=True):
        returned[sample.age].append(reaches_the_model(sample.text, results))
    return Recall(tuple(Tally(len(each), sum(each), age) for age, each in sorted(returned.items())))
