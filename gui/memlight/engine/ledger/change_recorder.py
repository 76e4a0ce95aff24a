"""Turns what differs between two looks into changes: passages that were added, changed and removed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memlight.api.changes import Author
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.change_table import Attention, ChangeRow
from memlight.engine.ledger.removals import FileChange, own_passages
from memlight.engine.ledger.repairs import lines_written
from memlight.engine.ledger.tables import LedgerTables
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.generated import form_lines, is_chat_log, promoted_lines
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.openclaw.memory.trust import GUARDED, trust_records
from memlight.engine.store.journal import JournalEntry
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.similarity import MissingPassages, on_the_same_matter, rival_of, same_subject
from memlight.engine.text.words import spelling
from memlight.model.language import _
from memlight.model.lazy import lazy

MOST_AT_ONCE = 20_000
# Comparing each new passage with each older one is slow, so in one look only so many are compared.
_MOST_COMPARED, _MOST_OLDER = 40, 2000
_Pair = tuple[Block | None, Block | None]  # the new passage, and the old one


def _new_passages(change: FileChange, promoted: set[int]) -> list[Block]:
    """Each once. What dreaming promotes counts, and its nightly reports do not."""
    known, own = {block.identity for block in change.before.passages}, set(own_passages(change.after))
    new = (each for each in change.after.passages if each in own or each.lines.start in promoted)
    return list({each.identity: each for each in new if each.identity not in known}.values())


def _pairs(new: list[Block], gone: list[Block], among: Sequence[Block]) -> Iterator[_Pair]:
    """Pairs each new passage with the one that it rewords. A move within its subject is left out."""
    same_words: dict[bytes, list[Block]] = defaultdict(list)
    for block in gone:
        same_words[spelling(block.text)].append(block)
    reworded, fresh = [], set(new)
    for block in new:
        twins = same_words[spelling(block.text)]
        old = next((x for x in twins if same_subject(x.trail, block.trail)), None) or next(iter(twins), None)
        if old is None:
            reworded.append(block)
            continue
        twins.remove(old)
        is_same_place = same_subject(old.trail, block.trail) or block.parent in fresh
        if not is_same_place or old.identity[1] != block.identity[1]:
            yield block, old
    left = dict.fromkeys(block for twins in same_words.values() for block in twins)
    missing = MissingPassages()
    missing.add(left, among if left and reworded else ())
    for count, block in enumerate(reworded):
        near = [each for each in left if each.trail == block.trail] if count < _MOST_COMPARED else []
        likely = [*missing.take(block, replaces=near), *on_the_same_matter(block.text, near[:_MOST_OLDER])]
        if old := next((each for each in likely if each in left), None):
            del left[old]
        yield block, old
    yield from ((None, block) for block in left)


class ChangeRecorder:
    """Collects the changes of one look."""

    def __init__(
        self, snapshot: AgentSnapshot, tables: LedgerTables, repairs: Sequence[JournalEntry]
    ) -> None:
        self._snapshot, self._tables = snapshot, tables
        self._after, self._before = tables.state().at, snapshot.at.timestamp()
        self._own = lines_written(repairs, snapshot.workspace)
        self._rows: list[ChangeRow] = []
        self._hashes: dict[str, str] = {}
        self._in_notes: dict[tuple[tuple[str, ...], str], list[ChangeRow]] = defaultdict(list)
        self._compared = 0

    @property
    def is_full(self) -> bool:
        return len(self._rows) >= MOST_AT_ONCE

    @lazy
    def _startup_passages(self) -> dict[Block, str]:
        outlines = {name: Outline.of_bytes(self._snapshot.files[name].content or b"") for name in GUARDED}
        return {block: name for name, outline in outlines.items() for block in own_passages(outline)}

    def _time_of(self, path: str) -> float:
        with suppress(OSError):
            if self._after <= (written := os.stat(self._snapshot.workspace / path).st_mtime) <= self._before:
                return written
        return self._before

    def _author(self, change: FileChange, pair: _Pair, by_dreaming: set[Block]) -> Author:
        (new, old), (put_in, taken_out) = pair, self._own.get(change.old.path, (set(), set()))
        if (new and not put_in.isdisjoint(change.after.stripped(new))) or (
            old and not new and not taken_out.isdisjoint(change.before.stripped(old))
        ):
            return Author.MEMLIGHT
        if (new or old) in by_dreaming:
            return Author.DREAMING
        return Author.UNKNOWN if is_chat_log(change.after.text) else Author.OUTSIDE

    def _add_rival(self, row: ChangeRow, block: Block, change: FileChange) -> None:
        """Looks among the startup files and its own file. Days repeat each other, so not in a daily note."""
        self._compared += 1
        if self._compared > _MOST_COMPARED:
            return
        gone = set(change.gone)
        older = {} if is_dated(row.path) else {x: row.path for x in change.own if x not in gone}
        older |= {each: name for each, name in self._startup_passages.items() if name != row.path}
        if rival := rival_of(block, list(older)[:_MOST_OLDER]):
            row.rival_path, row.rival, row.attention = older[rival], rival.key, Attention.NEEDED

    def add(self, change: FileChange, content: bytes) -> None:
        path, at = change.old.path, self._time_of(change.old.path)
        self._hashes[path] = content_hash(content)
        promoted = {number - 1 for number in promoted_lines([x.rstrip("\r\n") for x in change.after.lines])}
        new = _new_passages(change, promoted)
        by_dreaming = change.dropped_by_dreaming() | {each for each in new if each.lines.start in promoted}
        form = form_lines(self._snapshot.agent, path, change.before.lines)
        gone = list({each.identity: each for each in change.gone}.values())
        for pair in _pairs(new, gone, change.own):
            (block, old), author = pair, self._author(change, pair, by_dreaming)
            row = ChangeRow(
                path=path,
                new=block.key if block else None,
                old=old.key if old else None,
                after=self._after,
                before=self._before,
                at=at,
                attention=Attention.ROUTINE if block and is_dated(path) else Attention.ORDINARY,
                author=author,
                is_traced=author is Author.MEMLIGHT,
            )
            self._rows.append(row)
            if path not in GUARDED and (only := None if block and old else block or old):
                self._in_notes[only.identity].append(row)
            if author is not Author.MEMLIGHT and old and not block:
                if path in GUARDED and old.lines.start not in form:
                    row.attention = Attention.NEEDED
            elif author is Author.OUTSIDE and block and not old:
                self._add_rival(row, block, change)

    def _moved(self) -> set[int]:
        """The ids of the rows of passages that only went from one note to another."""
        both = (rows for rows in self._in_notes.values() if len({row.new for row in rows}) > 1)
        return {id(row) for rows in both for row in rows}

    def save(self) -> None:
        snapshot, moved = self._snapshot, self._moved()
        rows = [row for row in self._rows if id(row) not in moved]
        records = (
            attempt_or({}, trust_records, snapshot.agent, snapshot.workspace, self._hashes) if rows else {}
        )
        for row in rows:
            record = records.get(row.path)
            # OpenClaw's own tools wrote this text, perhaps in a chat of which it keeps no record.
            if row.author is Author.OUTSIDE and record and record.file_hash == self._hashes[row.path]:
                row.author = Author.UNKNOWN
            elif row.author is Author.MEMLIGHT:
                self._tables.changes.settle(row)
        self._tables.changes.add(rows)
        if self.is_full:
            message = _("Over {count:,} passages changed at once. Changes does not list them all.")
            snapshot.kept.notices.add(message.format(count=MOST_AT_ONCE))
