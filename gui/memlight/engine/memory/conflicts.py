"""Passages on the same matter, with their dates and with which of them the agent always gets."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from memlight.api.memory import DatedPassage
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.memory.passages import LocatedPassage
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.generated import is_report
from memlight.engine.openclaw.memory.notes import day_of
from memlight.engine.text.outline import Block, Outline, readable_lines
from memlight.engine.text.similarity import may_be_on_the_same_matter, on_the_same_matter, same_subject

_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_MOST_ALIKE = 4
_MOST_FILES_COMPARED = 100


def _dated_heading(found: LocatedPassage) -> date | None:
    """The date in a heading above. One within the passage is as often that of an appointment."""
    above = (
        each for each in found.outline.blocks if each.level and each.lines.start < found.blocks[0].lines.start
    )
    heading = next(reversed([each.text for each in above]), "")
    with suppress(ValueError):
        return date.fromisoformat(day[0]) if (day := _DAY.search(heading)) else None
    return None


def _first_seen(snapshot: AgentSnapshot, found: LocatedPassage) -> date:
    day = date.fromtimestamp((snapshot.workspace / found.path).stat().st_mtime)
    line = found.outline.lines[found.blocks[0].lines.start]
    file = Ledger(snapshot.kept).read_if_possible(lambda tables: tables.file(found.path), None)
    ages = zip(readable_lines(file.content), file.ages, strict=False) if file else ()
    return min([day, *(date.fromtimestamp(age.at) for each, age in ages if each.strip() == line.strip())])


def statement(snapshot: AgentSnapshot, reaches: ReachMap, found: LocatedPassage) -> DatedPassage:
    written = day_of(found.path) or _dated_heading(found)
    reach = list(reaches.of_lines(found.path, found.outline.text.split("\n")))[found.line - 1]
    return DatedPassage(found.place(), reach, written or _first_seen(snapshot, found), exact=bool(written))


def statements_at(snapshot: AgentSnapshot, places: Iterable[tuple[str, int]]) -> tuple[DatedPassage, ...]:
    reaches, found = ReachMap(snapshot), {}
    own = set(reaches.names())
    for path, number in places:
        if path in own and reaches.can_be_edited(path):
            outline = Outline.of_bytes(reaches.raw(path))
            if blocks := [block for block in outline.at(number) if block.is_passage]:
                with suppress(OSError):
                    found[path, blocks[0].lines.start] = statement(
                        snapshot, reaches, LocatedPassage(path, outline, blocks[:1])
                    )
    return tuple(found.values())


def alike(reaches: ReachMap, text: str, but_for: LocatedPassage | None = None) -> list[LocatedPassage]:
    """The few passages that the text may make outdated, closest first. `but_for` is where it stands."""
    candidates: dict[Block, LocatedPassage] = {}
    files = 0
    for path in reaches.names():
        if is_report(path) or not may_be_on_the_same_matter(text, raw := reaches.raw(path)):
            continue
        if reaches.can_be_edited(path) and (files := files + 1) <= _MOST_FILES_COMPARED:
            outline = Outline.of_bytes(raw)
            candidates |= {block: LocatedPassage(path, outline, [block]) for block in outline.passages}
    if but_for:
        own, trail = {block.lines.start for block in but_for.blocks[0].family()}, but_for.blocks[0].trail
        candidates = {
            block: found
            for block, found in candidates.items()
            if same_subject(block.trail, trail)
            and not (found.path == but_for.path and block.lines.start in own)
        }
    return [candidates[block] for block in on_the_same_matter(text, list(candidates))[:_MOST_ALIKE]]
