"""One agent's ledger file: opening it, and the simple questions to it."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from msgspec import Struct, structs

from memlight.engine.ledger.migration import OlderFormats
from memlight.engine.ledger.tables import FORMAT, SCHEMA, LedgerTables
from memlight.engine.store.database import Database
from memlight.engine.store.store import AgentStore, OpenLosses
from memlight.files.paths import is_absent
from memlight.model.language import _
from memlight.model.work import Refused

MAX_BYTES = 64 * 2**20
UNWATCHED = "-"  # in place of the workspace: what changed since the last look is no loss
T = TypeVar("T")


class LedgerUnavailable(Refused):
    """The ledger is locked, out of reach or full, or has just been found damaged."""


class WholeCopy(Struct, frozen=True):
    at: datetime | None
    content: bytes
    trusted: bool


class Ledger:
    def __init__(self, agent: AgentStore) -> None:
        self._agent, self._older = agent, OlderFormats(agent)
        self._database = Database(agent.folder / "ledger.sqlite", SCHEMA, FORMAT, agent.notices)

    @property
    def exists(self) -> bool:
        return not is_absent(self._database.path) or self._older.exist

    def write(self, work: Callable[[LedgerTables], T]) -> T:
        return self._use(work, write=True)

    def read(self, work: Callable[[LedgerTables], T], otherwise: T) -> T:
        """Runs a query. `otherwise` is the answer where no ledger was ever kept."""
        return self._use(work, write=False) if self.exists else otherwise

    def read_if_possible(self, work: Callable[[LedgerTables], T], otherwise: T) -> T:
        """Runs a query that no light rests on, and gives `otherwise` on any trouble."""
        with suppress(LedgerUnavailable):
            return self.read(work, otherwise)
        return otherwise

    def _use(self, work: Callable[[LedgerTables], T], *, write: bool) -> T:
        if self._older.exist and self._database.use(
            lambda db: self._older.copy_to(LedgerTables(db)), write=True
        ):
            self._older.remove()
        answer = None
        if not self._older.is_pending:
            answer = self._database.use(lambda db: [work(LedgerTables(db))], write=write)
        if self._database.was_damaged:
            raise LedgerUnavailable(
                _("Memlight’s record of the memory was damaged, and has been begun anew.")
            )
        if answer is None:
            raise LedgerUnavailable(_("Memlight cannot use its record of the memory just now."))
        return answer[0]

    def knows(self, path: str) -> bool:
        return self.read_if_possible(lambda tables: tables.knows(path), False)

    def whole_copies(self, path: str) -> list[WholeCopy]:
        """The file as it was last seen, and as it was before each large removal. Newest first."""

        def read(tables: LedgerTables) -> list[WholeCopy]:
            file = tables.file(path)
            found = [(file.seen.at, file.content, file.trusted)] if file else []
            found += ((r.written_at, r.content, r.trusted) for r in tables.removals_from(path) if r.whole)
            return [WholeCopy(time_of(at), content, trusted) for at, content, trusted in found]

        return self.read_if_possible(read, [])

    def last_trusted(self, path: str) -> bytes | None:
        """The startup file as it was when OpenClaw was last seen to trust it."""

        def read(tables: LedgerTables) -> bytes | None:
            file = tables.file(path)
            return file.content if file and file.trusted else tables.last_trusted(path)

        return self.read_if_possible(read, None)

    def extent(self) -> tuple[int, int, int]:
        """How many files have a copy, how many earlier passages are kept, and the bytes that all takes."""
        return self.read(lambda tables: (*tables.counts(), tables.bytes_used()), (0, 0, 0))

    def look_anew(self) -> None:
        """Starts afresh, so that what changed while the ledger was off is not taken for a loss."""
        if self.exists:
            self.write(lambda tables: tables.set_state(structs.replace(tables.state(), workspace=UNWATCHED)))

    def erase(self) -> None:
        try:
            self._database.remove()
            self._older.database.remove()
            with suppress(FileNotFoundError):
                shutil.rmtree(self._older.folder)
        except OSError as error:
            raise Refused(_("The copies could not be erased: {cause}.", cause=error.strerror)) from error
        if self._agent.open_losses.load().characters:
            self._agent.open_losses.update(lambda _old: OpenLosses())


def time_of(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
