"""Puts the ledger's changes into words."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

from msgspec import structs

from memlight.api.changes import Author, Change, ChangeKind, ChangeList
from memlight.api.chats import ChatQuote
from memlight.api.next_steps import Repair
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats import narration
from memlight.engine.chats.outcome import MessageOutcome
from memlight.engine.ledger.change_table import Attention, ChangeFilter, ChangeRow, Origin
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.ledger.passage_finder import KeptPassage, PassageFinder
from memlight.engine.ledger.tables import LedgerTables
from memlight.engine.openclaw.chats.keys import room_of
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.generated import without_score
from memlight.engine.text.keys import Key, find_keys, masked_with
from memlight.engine.text.page import plain
from memlight.model.language import _
from memlight.model.plan import Choices, Reversal
from memlight.model.vocabulary import Action
from memlight.model.work import Refused

_LONGEST_SENTENCE = 600
_BYLINES = {
    Author.DREAMING: _("By dreaming"),
    Author.MEMLIGHT: _("By you, in Memlight"),
    Author.OUTSIDE: _("By hand, or by another program"),
    Author.UNKNOWN: _("Who did it is not known"),
}
_ORIGINS = {
    Origin.STRANGER: _("The agent was answering someone who may not be you."),
    Origin.WEB: _("The agent had just read the web."),
}


def _session_keys(snapshot: AgentSnapshot, rows: Sequence[ChangeRow]) -> dict[str, str | None]:
    if not (snapshot.reads_chats and (sessions := {row.session for row in rows if row.session})):
        return {}
    with Chats(snapshot.agent) as chats:
        return {name: found.key for name in sessions if (found := chats.transcript(name))}


class _Teller:
    def __init__(self, snapshot: AgentSnapshot, tables: LedgerTables, rows: Sequence[ChangeRow]) -> None:
        self._name, self._finder = narration.agent_name(snapshot), PassageFinder(tables)
        self._sessions = attempt_or(dict[str, str | None](), _session_keys, snapshot, rows)
        self._keys = lru_cache(maxsize=None)(lambda outline: list[Key](find_keys("".join(outline.meant))))

    def _text(self, found: KeptPassage) -> str:
        """Masked by its whole file, since a secret's label may stand outside the passage."""
        return masked_with(found.block.text, self._keys(found.outline))

    def _sentence(self, found: KeptPassage) -> str:
        sentence = plain(without_score(self._text(found))[: 2 * _LONGEST_SENTENCE], found.block.kind)
        return sentence if len(sentence) <= _LONGEST_SENTENCE else f"{sentence[:_LONGEST_SENTENCE]}…"

    def _place(self, path: str, found: KeptPassage) -> str:
        trail = (plain(masked_with(step, self._keys(found.outline))[:80]) for step in found.block.trail)
        return " › ".join((path, *trail))

    def _byline(self, row: ChangeRow, author: Author) -> str:
        if author is not Author.AGENT:
            return _BYLINES[author]
        where = narration.where(room_of(self._sessions.get(row.session)))
        return _("By {agent}, {where}", agent=self._name, where=where)

    def _warning(self, row: ChangeRow) -> str:
        sentences = [_ORIGINS[row.origin]] if row.origin else []
        if row.rival and (rival := self._finder.present(row.rival_path, row.rival)):
            message = _("{path} also says: “{text}”")
            sentences.append(message.format(path=row.rival_path, text=self._sentence(rival)))
        elif row.attention is Attention.NEEDED and not (row.new or row.rival or sentences):
            sentences.append(_("New chats no longer start with this."))
        return " ".join(sentences)

    def _take_back(self, row: ChangeRow) -> Repair | None:
        """None where the file has gone on since: what came is gone again, or what went is back."""
        has_new, has_old = (key and self._finder.present(row.path, key) for key in (row.new, row.old))
        is_possible = has_new if row.new else not has_old
        choices = Choices(reversal=Reversal(row.path, row.new, row.old))
        return Repair(Action.TAKE_BACK, choices=choices) if is_possible else None

    def change(self, row: ChangeRow) -> Change | None:
        """None where the ledger no longer has the text."""
        new, old = (self._finder.anywhere(row.path, key) if key else None for key in (row.new, row.old))
        if not (shown := new if row.new else old) or (row.old and not old):
            return None
        author = Author.UNKNOWN if row.author is Author.OUTSIDE and not row.is_traced else row.author
        earlier = self._sentence(old) if old and new else None
        if old and new and old.block.trail != new.block.trail:
            earlier = f"{self._place(row.path, old)}: {earlier}"
        return Change(
            number=row.id or 0,
            kind=ChangeKind.REMOVED if not new else ChangeKind.CHANGED if old else ChangeKind.ADDED,
            path=row.path,
            text=self._text(shown),
            was=self._text(old) if old and new else None,
            at=datetime.fromtimestamp(row.at, UTC),
            by=author,
            chat=self._sessions.get(row.session),
            place=self._place(row.path, shown),
            sentence=self._sentence(shown),
            earlier_sentence=earlier,
            byline=self._byline(row, author),
            warning=self._warning(row),
            is_new=row.is_new,
            take_back=self._take_back(row),
        )


def list_changes(snapshot: AgentSnapshot, wanted: ChangeFilter, most: int | None) -> ChangeList:
    """Raises `LedgerUnavailable`."""
    ledger, textless = Ledger(snapshot.kept), list[int | None]()

    def read(tables: LedgerTables) -> ChangeList:
        rows = tables.changes.listed(wanted, most)
        changes = list(map(_Teller(snapshot, tables, rows).change, rows))
        textless[:] = (row.id for row, change in zip(rows, changes, strict=True) if not change)
        routine = structs.replace(wanted, routine=True)
        return ChangeList(
            changes=tuple(filter(None, changes)),
            left=tables.changes.count(wanted)[0] - len(rows),
            routine=tables.changes.count(routine)[0] if wanted.routine is False else 0,
            last_number=tables.changes.last_number(),
        )

    found = ledger.read(read, ChangeList())
    if textless:
        ledger.write(lambda tables: tables.changes.drop(textless))
    return found


def chat_of(snapshot: AgentSnapshot, number: int) -> ChatQuote:
    row = Ledger(snapshot.kept).read(lambda tables: tables.changes.get(number), None)
    if row and row.session and snapshot.reads_chats:
        with Chats(snapshot.agent) as chats:
            transcript = chats.transcript(row.session)
            if transcript and (turn := chats.turn((transcript, row.message.encode()))):
                return narration.message(MessageOutcome(snapshot, turn))
    raise Refused(_("That chat can no longer be read."))
