"""Moves the whole-file versions of the two earlier formats into the ledger."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial

from msgspec import Struct

from memlight.engine.ledger.removals import FileChange, stored_file
from memlight.engine.ledger.tables import LedgerState, LedgerTables, RemovalKind, Stamp, StoredFile, unpack
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.store.database import Database
from memlight.engine.store.journal import Journal
from memlight.engine.store.store import AgentStore
from memlight.files import notices
from memlight.files.paths import is_absent, listing
from memlight.files.private import DamagedFile, read_private, set_aside

ANY_WORKSPACE = ""  # the first format did not store which one it was
# Format, place in the order, time, digest.
_FIRST_NAME = r"v1-\d{10}-(\d{1,11})-([0-9a-f]{32})"
_SHRUNK_TO = 0.6


class _Version(Struct):
    path: str
    at: float
    read: Callable[[], bytes]
    trusted: bool = False
    is_present: bool = False
    loss: str | None = None  # set on a further copy: the file as it was before that loss


def _read_second_format(database: sqlite3.Connection) -> tuple[str | None, list[_Version]]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchone():
        return None, []
    columns = "path, at, packed, trusted"
    rows = [
        *database.execute(
            f"SELECT {columns}, now, NULL FROM versions JOIN texts ON id = text ORDER BY number"
        ),
        *database.execute(
            f"SELECT {columns}, 0, losses.id FROM losses JOIN texts ON texts.id = text ORDER BY losses.rowid"
        ),
    ]
    for row in rows:
        unpack(row[2])  # damage must show here, where it sets the old file aside and not the ledger
    (workspace,) = database.execute("SELECT workspace FROM seen").fetchone() or (None,)
    return workspace, [
        _Version(path, at, partial(unpack, packed), bool(trusted), bool(now), loss)
        for path, at, packed, trusted, now, loss in rows
    ]


class OlderFormats:
    """Reads the earlier formats: `versions/`, with MEMORY.md alone, and `versions.sqlite`."""

    def __init__(self, agent: AgentStore) -> None:
        self._agent, self.folder = agent, agent.folder / "versions"
        self.database = Database(agent.folder / "versions.sqlite", "", 1, agent.notices)
        self._copied = False

    @property
    def exist(self) -> bool:
        return not is_absent(self.database.path) or bool(self._first_names())

    @property
    def is_pending(self) -> bool:
        return not self._copied and self.exist

    def _first_names(self) -> list[re.Match[str]]:
        try:
            return [found for name in listing(self.folder) if (found := re.fullmatch(_FIRST_NAME, name))]
        except OSError as error:
            self._agent.notices.add(notices.unreadable(self.folder, error))
            return []

    def _first_contents(self) -> Iterator[tuple[float, str, bytes]]:
        for name in self._first_names():
            file = self.folder / name[0]
            with suppress(DamagedFile):
                if hashlib.sha256(content := read_private(file) or b"").hexdigest().startswith(name[2]):
                    yield int(name[1]), name[2], content
                    continue
            self._agent.notices.add(notices.damaged(file, set_aside(file)))

    def _first_format(self) -> list[_Version]:
        """Reads `versions/`, where a loss was a much shorter next version that was not yet dealt with."""
        found, settled = list(self._first_contents()), self._agent.losses.load().versions
        versions = [_Version(MEMORY, at, partial(bytes, content)) for at, _digest, content in found]
        if versions:
            versions[-1].is_present = True
        for index in reversed(range(len(found) - 1)):
            at, digest, content = found[index]
            if len(found[index + 1][2]) <= _SHRUNK_TO * len(content):
                versions.append(_Version(MEMORY, at, partial(bytes, content), loss=digest))
            if digest in settled:
                break
        return versions

    def copy_to(self, tables: LedgerTables) -> bool:
        """Copies the old versions into the ledger. False where they cannot be read just now."""
        second: tuple[str | None, list[_Version]] | None = (None, [])
        if not is_absent(self.database.path):
            second = self.database.use(_read_second_format, write=False)
        if second is None:
            return False
        versions, state = [*self._first_format(), *second[1]], tables.state()
        look = _copy_versions(tables, versions, state, self._agent.losses.load().versions)
        if state.workspace is None and versions:
            workspace = ANY_WORKSPACE if second[0] is None else second[0]
            state = LedgerState(workspace, last_repair=_last_repair_before(self._agent, versions))
        tables.set_state(LedgerState(state.workspace, "", look, state.last_repair))
        return True

    def remove(self) -> None:
        self._copied = True
        with suppress(OSError):
            self.database.path.unlink(missing_ok=True)
            for name in self._first_names():
                (self.folder / name[0]).unlink()
            self.folder.rmdir()


def _last_repair_before(agent: AgentStore, versions: list[_Version]) -> int:
    last_look = max(version.at for version in versions)
    return next((entry.number for entry in Journal(agent).entries() if entry.time.timestamp() < last_look), 0)


def _copy_versions(
    tables: LedgerTables, versions: list[_Version], state: LedgerState, settled: Collection[str]
) -> int:
    """Stores each earlier version whole, and returns the number of the last look."""
    by_path: dict[str, list[_Version]] = {}
    for version in versions:
        by_path.setdefault(version.path, []).append(version)
    last_look = look = state.look
    for path, own in by_path.items():
        file: StoredFile | None = None
        history = [version for version in own if not version.loss]
        for number, version in enumerate(history, look + 1):
            now, content = Stamp(number, version.at), version.read()
            if file:
                _keep_whole(tables, file, content, now)
            file, last_look = stored_file(path, content, file, now, version.trusted), max(last_look, number)
        if file and history[-1].is_present and state.workspace is None:
            tables.put_file(file, content_hash(file.content))
        elif file:
            _keep_whole(tables, file, b"", file.seen)
        present = file.content if file and history[-1].is_present else b""
        for version in (version for version in own if version.loss):
            lost = stored_file(path, version.read(), None, Stamp(look, version.at), version.trusted)
            # An undo may take a restored text away again, and open its loss.
            _keep_whole(tables, lost, b"" if version.loss in settled else present, lost.seen, version.loss)
    return last_look


def _keep_whole(
    tables: LedgerTables, old: StoredFile, content: bytes, now: Stamp, loss: str | None = None
) -> None:
    change = FileChange(old, content)
    removal = change.removal(
        now, [RemovalKind.GONE if loss else RemovalKind.EXCUSED] * len(change.gone), whole=True
    )
    for mark in removal.marks:
        mark.loss = loss
    tables.put_removal(removal)
