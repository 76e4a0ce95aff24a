"""A memory file as it was at the end of an earlier day, put together from the ledger."""

from collections import Counter
from contextlib import suppress
from datetime import date

from memlight.engine.ledger.removals import RemovedText
from memlight.engine.ledger.tables import LedgerTables, RemovalKind, StoredFile
from memlight.engine.text.edits import edited
from memlight.engine.text.insertion import put_back
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.words import spelling
from memlight.model.clock import end_of_day, owner_day
from memlight.model.work import Refused


def days_of(tables: LedgerTables, path: str) -> list[date]:
    """The days before today on which the file was seen to change, newest first."""
    times = {age.at for age in file.ages} if (file := tables.file(path)) else set()
    for removal in tables.removals_from(path):
        times.update((removal.at, *(mark.since_at for mark in removal.marks)))
    return sorted({owner_day(at) for at in times if at} - {owner_day()}, reverse=True)


def _without_later(file: StoredFile | None, until: float, moved: set[bytes], came: set[str | None]) -> str:
    """The present text, less what was written later, or was moved to its place later."""
    outline = Outline.of_bytes(file.content if file else b"")
    ages = dict(enumerate(file.ages if file else ()))

    counts = Counter(block.key for block in outline.passages)

    def is_later(block: Block) -> bool:
        is_newer = any(ages[index].at > until for index in block.lines if index in ages)
        if block.kind is BlockKind.TABLE and not all(map(is_later, block.children)):
            return False  # its rows need a header, and the earlier one is not kept
        has_come = block.key in came and counts[block.key] == 1
        return is_newer or has_come or (block.is_passage and spelling(block.text) in moved)

    return edited(outline, filter(is_later, outline.blocks))


def text_on(tables: LedgerTables, path: str, day: date) -> str:
    """Every passage stands under its headings of that day. Their order may differ from the file's."""
    until = end_of_day(day)
    parts: list[tuple[Outline, list[Block]]] = []
    moved: set[bytes] = set()
    for text in map(RemovedText, reversed(list(tables.removals_from(path, until)))):
        had = {
            x: mark
            for x, mark in text.marks.items()
            if mark.since_at <= until and spelling(x.text) not in moved
        }
        moved.update(spelling(block.text) for block, mark in had.items() if mark.fate is RemovalKind.KEPT)
        parts.append((text.outline, list(had)))
    came = {row.new for row in tables.changes.about(path) if row.path == path and row.before > until}
    result = _without_later(tables.file(path), until, moved, came)
    for outline, blocks in reversed(parts):
        present = {block.identity for block in Outline(result).passages} if blocks else set()
        if missing := [block for block in blocks if block.identity not in present]:
            with suppress(Refused):
                result = put_back(result, outline, missing, lambda title: False)
    return result
