"""How many sampled passages a search really returns."""

import random
from collections.abc import Mapping

from memlight.api.memory import Match, Reach, SearchSample
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.observer import observe
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.services import Services
from memlight.engine.text.outline import Outline
from memlight.engine.text.words import spelling
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Reason
from memlight.model.work import Job, Refused

_SHORTEST_SAMPLE = 12
_LONGEST_QUERY = 200


def samples_in(name: str, text: str) -> list[Match]:
    """The lines of passages that say enough to be searched for."""
    outline = Outline(text)
    lines = ((outline.numbers[i], outline.lines[i]) for block in outline.passages for i in block.lines)
    return [
        Match(name, number, number, line.strip())
        for number, line in lines
        if len(spelling(line[:_LONGEST_QUERY]).decode()) >= _SHORTEST_SAMPLE
    ]


def _pick(snapshot: AgentSnapshot, count: int) -> list[Match]:
    """Picks lines to search for. No file gives a second until each has given one."""
    reaches = ReachMap(snapshot)
    names = [name for name in reaches.names() if reaches.by_search(name)[0] is Reach.SEARCH]
    random.shuffle(names)
    piles: list[list[Match]] = []
    for name in names:
        if len(piles) >= count:
            break
        lines = samples_in(name, snapshot.notes[name])
        piles += [random.sample(lines, min(count, len(lines)))] if lines else []
    return [pile[turn] for turn in range(count) for pile in piles if turn < len(pile)][:count]


def sample(services: Services, target: Target, job: Job, count: int = 10) -> SearchSample:
    """Searches for lines by their own words, which go to the embedding provider that indexed them."""
    snapshot = AgentSnapshot(services, target)
    if not (picked := _pick(snapshot, count)):
        raise Refused(_("The index holds no current passage to try."))
    subjects = [
        SearchSubject(
            id=f"sample-{number}",
            query=match.text.lstrip("-*+> ").replace("\0", " ")[:_LONGEST_QUERY],
            path=match.path,
            first_line=match.start_line,
            last_line=match.end_line,
            exact=False,
        )
        for number, match in enumerate(picked)
    ]
    seen = observe(snapshot, Depth.RUNTIME, job, subjects)
    answers = seen.searches or seen.failure or CheckUnavailable(Reason.OPENCLAW_FAILED)
    if not isinstance(answers, Mapping):
        stale = answers.reason is Reason.EARLIER_LAYER
        raise Refused(_("Bring the index up to date first.") if stale else answers.explanation)
    missed = tuple(
        match
        for match, subject in zip(picked, subjects, strict=True)
        if not any(map(subject.is_at, answers[subject.id].hits))
    )
    return SearchSample(len(picked), len(picked) - len(missed), missed)
