"""Turns what differs between two looks into changes: passages that were added, changed and removed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from memlight.api.changes import Author
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.change_table import Attention, ChangeRow
from memlight.engine.ledger.removals import FileChange, own_passages
from memlight.engine.ledger.repairs import lines_written, whole_writes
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


def _surplus(blocks: Iterable[Block], others: Iterable[Block]) -> list[Block]:
    """The blocks that the others do not have, or not as often."""
    left, found = Counter(each.identity for each in others), []
    for block in blocks:
        left[block.identity] -= 1
        if left[block.identity] < 0:
            found.append(block)
    return found


def _new_passages(change: FileChange, promoted: set[int]) -> list[Block]:
    """What dreaming promotes counts, and its nightly reports do not."""
    own = set(own_passages(change.after))
    written = (each for each in change.after.passages if each in own or each.lines.start in promoted)
    return _surplus(written, change.before.passages)


def _reworded_parents(new: list[Block], gone: list[Block]) -> dict[Block, Block]:
    """The new items that have the children of an item that has gone, each with that item."""

    def family(block: Block) -> Iterator[tuple[int, bytes]]:
        return ((len(block.trail), spelling(child.text)) for child in block.children)

    had = {child: block for block in gone for child in family(block)}
    heirs = {had[child]: block for block in new for child in family(block) if child in had}
    return {block: old for old, block in heirs.items() if old.trail == block.trail}


def _subject(block: Block) -> bytes:
    return spelling("".join(block.trail[-1:]))


def _pairs(new: list[Block], gone: list[Block], among: Sequence[Block]) -> Iterator[_Pair]:
    """Pairs each new passage with the one that it rewords. A move within its subject is left out."""
    parents = _reworded_parents(new, gone)
    yield from parents.items()
    same_words: dict[bytes, list[Block]] = defaultdict(list)
    paired, reworded = set(parents.values()), []
    for block in (each for each in gone if each not in paired):
        same_words[spelling(block.text)].append(block)
    for block in (each for each in new if each not in parents):
        twins = same_words[spelling(block.text)]
        old = next((x for x in twins if same_subject(x.trail, block.trail)), None) or next(iter(twins), None)
        if old is None:
            reworded.append(block)
            continue
        twins.remove(old)
        has_stayed = _subject(old) == _subject(block) and same_subject(old.trail, block.trail)
        went_along = any(
            parents.get(x) is y for x, y in zip(block.ancestors(), old.ancestors(), strict=False)
        )
        if not (has_stayed or went_along) or old.identity[1] != block.identity[1]:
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
        self._own_writes = whole_writes(repairs, snapshot.workspace)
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
        gone, is_own = (
            _surplus(change.own, change.after.passages),
            (path, change.old.content, content) in self._own_writes,
        )
        lost = set(change.gone)
        for pair in _pairs(new, gone, change.own):
            (block, old), author = (
                pair,
                Author.MEMLIGHT if is_own else self._author(change, pair, by_dreaming),
            )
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
                if path in GUARDED and old in lost and old.lines.start not in form:
                    row.attention = Attention.NEEDED
            elif author is Author.OUTSIDE and block and not old:
                self._add_rival(row, block, change)

    def _moved(self) -> set[int]:
        """The ids of the rows of passages that only went from one note to another.

        Under no heading, a note's name may be all that says whom a passage is about.
        """
        both = (
            rows
            for (trail, _text), rows in self._in_notes.items()
            if len({row.new for row in rows}) > 1 and (trail or any(is_dated(row.path) for row in rows))
        )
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
