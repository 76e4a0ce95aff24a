"""Finds the turn of a chat in which each change was made. What no chat shows is not guessed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from memlight.api.changes import Author
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.change_table import Attention, ChangeRow, Origin
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.ledger.passage_finder import PassageFinder
from memlight.engine.ledger.tables import LedgerTables
from memlight.engine.openclaw.chats.keys import ChatKind
from memlight.engine.openclaw.chats.places import place_of
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.chats.tools import FileWrite
from memlight.engine.openclaw.chats.turns import Turn
from memlight.engine.text.words import spelling
from memlight.model.lazy import lazy

# A look takes a moment, and some file systems keep times only to the second.
_SLACK_SECONDS = 2
# A turn with no answer after this long was cut off, and nothing more will be recorded of it.
_LONGEST_PAUSE = timedelta(minutes=15)


def _spellings(text: str) -> set[bytes]:
    return set(map(spelling, text.split("\n"))) - {b""}


class _Write:
    """A write that succeeded, with the turn that made it."""

    def __init__(self, turn: Turn, save: FileWrite) -> None:
        self.turn, self._save, self.is_exact = turn, save, save.difference is not None

    @lazy
    def _lines(self) -> tuple[set[bytes], set[bytes] | None]:
        added, removed = self._save.difference or (self._save.text, None)
        return _spellings(added), None if removed is None else _spellings(removed)

    def moved(self, trails: Sequence[str]) -> bool:
        """Whether it changed one of these headings, so that a passage came to stand under another."""
        added, removed = self._lines
        return removed is not None and not (added ^ removed).isdisjoint(map(spelling, trails))

    def adds_fewer(self, text: str, times: int) -> bool:
        """Whether it is known to have put the text in less often than that."""
        lines = map(spelling, self._save.difference[0].split("\n")) if self._save.difference else None
        return (
            times > 1 and lines is not None and list(lines).count(spelling(text.partition("\n")[0])) < times
        )

    def made(self, new: str | None, old: str | None, beside_old: str) -> bool:
        """Whether it put `new` in, or else took `old` out. `beside_old` is the text around that."""
        added, removed = self._lines
        if new is None:
            gone = _spellings(old or "")
            if removed is None:  # an append has none of the lines around it either
                return gone.isdisjoint(added) and not added.isdisjoint(_spellings(beside_old))
            return not gone.isdisjoint(removed)
        own = _spellings(new) - _spellings(old or "") or _spellings(new)
        if not own.isdisjoint(added):
            return True
        # An edit may name only the words that it replaces.
        return bool(old and removed) and all(
            any(part in spelling(text or "") for part in parts)
            for text, parts in ((new, added), (old, removed or ()))
        )


def _overlaps(turn: Turn, row: ChangeRow) -> bool:
    # Where the file's own time is known, a turn that began after the look cannot have made the change.
    latest = min(row.at + _SLACK_SECONDS, row.before) if row.at < row.before else row.before + _SLACK_SECONDS
    has_begun = turn.at.timestamp() <= latest
    return has_begun and turn.last_at.timestamp() >= row.after


def _origin(turn: Turn) -> Origin:
    if turn.by_owner is False or (turn.by_owner is None and turn.room.kind is ChatKind.GROUP):
        return Origin.STRANGER
    return Origin.WEB if turn.read_the_web else Origin.OWNER


class _Turns:
    """The turns since the first of some changes."""

    def __init__(self, snapshot: AgentSnapshot, since: datetime) -> None:
        self._writes: dict[str, list[_Write]] = defaultdict(list)
        self._additions = Counter[tuple[str, float, str]]()
        with Chats(snapshot.agent) as chats:
            turns = sorted(chats.turns_since(since), key=lambda turn: turn.at)
            for turn in turns:
                for save in (each for each in turn.saves if each.error is None and each.path):
                    name = place_of(snapshot.agent, save.path, turn.transcript.folder, ()).name
                    self._writes[name].append(_Write(turn, save))
            self._origins = {turn.id: _origin(turn) for turn in turns}
            self._has_gaps = bool(chats.gaps.count_since(since))
        for writes in self._writes.values():  # a whole file has every line, so exact writes are asked first
            writes.sort(key=lambda each: not each.is_exact)
        self._unseen = [turn for turn in turns if turn.unseen]
        self._running = [x for x in turns if not x.is_finished and snapshot.at - x.last_at < _LONGEST_PAUSE]

    def _maker(self, row: ChangeRow, writes: Sequence[_Write], finder: PassageFinder) -> Turn | None:
        new, old = (finder.anywhere(row.path, key) if key and writes else None for key in (row.new, row.old))
        now, then = (each.block.text if each else None for each in (new, old))
        texts = now, then, old.outline.text if old and not new else ""
        if new and old and now == then:
            steps = list({*new.block.trail} ^ {*old.block.trail})
            return next((each.turn for each in writes if each.moved(steps) or each.made(*texts)), None)
        if now and not old:  # the same words may have come from two hands
            times = self._additions[row.path, row.before, now]
            writes = [each for each in writes if len(writes) > 1 or not each.adds_fewer(now, times)]
        return next((each.turn for each in writes if (new or old) and each.made(*texts)), None)

    def count_additions(self, rows: Sequence[ChangeRow], finder: PassageFinder) -> None:
        for row in (each for each in rows if each.path in self._writes and not each.old):
            if found := finder.anywhere(row.path, row.new or ""):
                self._additions[row.path, row.before, found.block.text] += 1

    def trace(self, row: ChangeRow, finder: PassageFinder) -> bool:
        """Fills in the row's author. False while a turn that may have made the change is still going on."""
        writes = [each for each in self._writes[row.path] if _overlaps(each.turn, row)]
        if turn := self._maker(row, writes, finder):
            row.author, row.origin = Author.AGENT, self._origins[turn.id]
            row.session, row.message, row.at = turn.transcript.session, turn.id, turn.at.timestamp()
            row.attention = Attention.NEEDED if row.origin else row.attention
            return True
        if any(each.at.timestamp() <= row.before for each in self._running):
            return False
        is_unseen = self._has_gaps or any(_overlaps(each, row) for each in self._unseen)
        if row.author is Author.OUTSIDE and (writes or is_unseen):
            row.author = Author.UNKNOWN
            # A turn that wrote this file may have made it, so what that had taken in is worth a look.
            row.origin = max((self._origins[each.turn.id] for each in writes), default=Origin.OWNER)
            row.attention = Attention.NEEDED if row.origin else row.attention
        return True


def trace_authors(snapshot: AgentSnapshot) -> None:
    """Stores the authors that are still missing. Raises `LedgerUnavailable` and `CheckUnavailable`."""
    ledger = Ledger(snapshot.kept)
    rows = ledger.read(lambda tables: tables.changes.untraced(), list[ChangeRow]())
    if not (rows and snapshot.reads_chats):
        return
    turns = _Turns(snapshot, datetime.fromtimestamp(min(row.after for row in rows) - _SLACK_SECONDS, UTC))

    def traced(tables: LedgerTables) -> list[ChangeRow]:
        finder = PassageFinder(tables)
        turns.count_additions(rows, finder)
        return [row for row in rows if turns.trace(row, finder)]

    if done := ledger.read(traced, list[ChangeRow]()):
        ledger.write(lambda tables: tables.changes.save_authors(done))
