"""Earlier versions of an agent's memory files, and the losses among them. Each text is stored once."""

import hashlib
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from msgspec import Struct

from memlight.api.history import Version
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.store.database import Database
from memlight.engine.store.store import AgentStore
from memlight.files.looking import is_absent
from memlight.model.language import _
from memlight.model.work import Refused

MAX_PER_FILE = 50
MAX_BYTES = 64 * 2**20
_LOSSES_KEPT = 20
_ANY_WORKSPACE = ""
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS texts (id TEXT PRIMARY KEY, size INTEGER, packed BLOB);
    CREATE TABLE IF NOT EXISTS versions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, text TEXT, at REAL, trusted INTEGER, now INTEGER
    );
    CREATE INDEX IF NOT EXISTS versions_by_path ON versions (path);
    CREATE TABLE IF NOT EXISTS losses (
        id TEXT, workspace TEXT, noticed REAL, path TEXT, text TEXT, at REAL, trusted INTEGER
    );
    CREATE TABLE IF NOT EXISTS seen (one INTEGER PRIMARY KEY, workspace TEXT, digest TEXT);
    PRAGMA user_version = 1;
    COMMIT;
"""
_COPY = "path, text, at, trusted"
T = TypeVar("T")


class Copy(Struct, frozen=True):
    path: str
    id: str  # of its text
    at: datetime  # when the file was first seen to hold that text
    trusted: bool = False  # OpenClaw trusted the file then


class Lost(Struct, frozen=True):
    """The files that lost much of their text between two looks, as they were before."""

    id: str
    workspace: str
    noticed: datetime
    copies: tuple[Copy, ...]


class LastLook(Struct, frozen=True):
    workspace: str | None = None  # None before the first
    digest: str = ""
    losses: tuple[Lost, ...] = ()  # newest first

    def is_of(self, workspace: str) -> bool:
        return self.workspace in (workspace, _ANY_WORKSPACE)


def text_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Versions:
    def __init__(self, agent: AgentStore) -> None:
        self._agent, self._first_format = agent, agent.folder / "versions"
        self._database = Database(agent.folder / "versions.sqlite", _SCHEMA, 1, agent.notices)

    def last_look(self) -> LastLook:
        def read(database: sqlite3.Connection) -> LastLook:
            events: dict[tuple[str, str, float], list[Copy]] = {}
            query = f"SELECT id, workspace, noticed, {_COPY} FROM losses ORDER BY rowid DESC"
            for row in database.execute(query):
                events.setdefault(row[:3], []).append(_copy(row[3:]))
            losses = (Lost(*key[:2], _time(key[2]), tuple(copies[::-1])) for key, copies in events.items())
            seen = database.execute("SELECT workspace, digest FROM seen").fetchone() or (None, "")
            return LastLook(seen[0], seen[1], tuple(losses))

        return self._use(read) or LastLook()

    def copies(self, *, now: bool) -> list[Copy]:
        """Of the files as they were at the last look, or else the earlier ones. Newest first."""
        query = f"SELECT {_COPY} FROM versions WHERE now = ? ORDER BY number DESC"
        return self._use(lambda database: [_copy(row) for row in database.execute(query, (now,))]) or []

    def of(self, path: str) -> tuple[Version, ...]:
        """Newest first."""
        query = (
            "SELECT id, at, size FROM versions JOIN texts ON id = text WHERE path = ? ORDER BY number DESC"
        )
        rows = self._use(lambda database: database.execute(query, (path,)).fetchall()) or ()
        return tuple(Version(id, _time(at), size) for id, at, size in rows)

    def extent(self) -> tuple[int, int]:
        """How many versions there are, and the bytes that they take."""
        query = "SELECT count(*) FROM versions JOIN texts ON id = text"
        return self._use(lambda database: (database.execute(query).fetchone()[0], _bytes_used(database))) or (
            0,
            0,
        )

    def texts(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Leaves out those that are no longer kept."""
        wanted = set(ids)

        def read(database: sqlite3.Connection) -> dict[str, bytes]:
            query = "SELECT id, packed FROM texts WHERE id = ?"
            return {
                id: _unpacked(packed) for each in wanted for id, packed in database.execute(query, (each,))
            }

        return (self._use(read) if wanted else None) or {}

    def read(self, id: str) -> bytes:
        if (content := self.texts([id]).get(id)) is None:
            raise Refused(_("That version is no longer kept."))
        return content

    def keep(
        self,
        look: LastLook,
        changed: Iterable[tuple[Copy, bytes]],
        gone: Sequence[str] | None,
        lost_texts: Iterable[bytes] = (),
    ) -> None:
        """`gone` are the files that are no longer there. With None, it is all that are not in `changed`."""

        def write(database: sqlite3.Connection) -> None:
            if gone is None:
                database.execute("UPDATE versions SET now = 0")
            database.executemany(
                "UPDATE versions SET now = 0 WHERE path = ?", [(each,) for each in gone or ()]
            )
            for content in lost_texts:
                _add_text(database, content)
            _set_losses(database, look.losses[:_LOSSES_KEPT])
            for copy, content in changed:
                _add(database, copy, content)
            database.execute("REPLACE INTO seen VALUES (1, ?, ?)", (look.workspace, look.digest))
            if not _prune(database):
                message = _("The memory files take more than {size} MB, so versions are kept of only some.")
                self._agent.notices.add(message.format(size=MAX_BYTES // 2**20))

        self._use(write, write=True)

    def look_anew(self) -> None:
        """What changed while no versions were kept is not taken for a loss."""
        if not is_absent(self._database.path) or not is_absent(self._first_format):
            self._use(lambda database: database.execute("REPLACE INTO seen VALUES (1, '-', '')"), write=True)

    def rewrite(self, change: Callable[[bytes], bytes]) -> bool:
        """Changes every text that is kept, and leaves no trace of the old one. False if it could not."""

        def write(database: sqlite3.Connection) -> bool:
            for (id,) in database.execute("SELECT id FROM texts").fetchall():
                (packed,) = database.execute("SELECT packed FROM texts WHERE id = ?", (id,)).fetchone()
                if text_id(content := change(_unpacked(packed))) != id:
                    _add_text(database, content)
                    database.execute("DELETE FROM texts WHERE id = ?", (id,))
                    for table in ("versions", "losses"):
                        database.execute(
                            f"UPDATE {table} SET text = ? WHERE text = ?", (text_id(content), id)
                        )
            return True

        unused = is_absent(self._database.path) and is_absent(self._first_format)
        return unused or bool(self._use(write, write=True))

    def erase(self) -> None:
        try:
            self._database.remove()
            with suppress(FileNotFoundError):
                shutil.rmtree(self._first_format)
        except OSError as error:
            raise Refused(
                _("The versions could not be erased: {cause}.").format(cause=error.strerror)
            ) from error

    def _use(self, work: Callable[[sqlite3.Connection], T], *, write: bool = False) -> T | None:
        if not is_absent(self._first_format):
            self._take_over_first_format()
        return self._database.use(work, write=write)

    def _take_over_first_format(self) -> None:
        from memlight.engine.store.first_versions import first_versions

        if not (found := first_versions(self._agent, self._first_format)):
            return

        def write(database: sqlite3.Connection) -> bool:
            losses = []
            for each in found:
                copy = Copy(MEMORY, text_id(each.content), each.at)
                _add(database, copy, each.content)
                losses += [Lost(copy.id, _ANY_WORKSPACE, each.lost_at, (copy,))] if each.lost_at else []
            if database.execute("INSERT OR IGNORE INTO seen VALUES (1, ?, '')", (_ANY_WORKSPACE,)).rowcount:
                _set_losses(database, losses[::-1])
            return True

        if self._database.use(write, write=True):
            with suppress(OSError):
                for each in found:
                    each.file.unlink()
                self._first_format.rmdir()


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _copy(row: tuple[str, str, float, int]) -> Copy:
    return Copy(row[0], row[1], _time(row[2]), bool(row[3]))


def _row(copy: Copy) -> tuple[str, str, float, bool]:
    return copy.path, copy.id, copy.at.timestamp(), copy.trusted


def _unpacked(packed: bytes) -> bytes:
    try:
        return zlib.decompress(packed)
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError(error) from error


def _add_text(database: sqlite3.Connection, content: bytes) -> None:
    if not database.execute("SELECT 1 FROM texts WHERE id = ?", (id := text_id(content),)).fetchone():
        database.execute("INSERT INTO texts VALUES (?, ?, ?)", (id, len(content), zlib.compress(content, 1)))


def _add(database: sqlite3.Connection, copy: Copy, content: bytes) -> None:
    _add_text(database, content)
    database.execute("DELETE FROM versions WHERE path = ? AND text = ?", (copy.path, copy.id))
    database.execute("UPDATE versions SET now = 0 WHERE path = ?", (copy.path,))
    database.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, 1)", _row(copy))
    database.execute(
        "DELETE FROM versions WHERE number IN"
        " (SELECT number FROM versions WHERE path = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
        (copy.path, MAX_PER_FILE),
    )


def _set_losses(database: sqlite3.Connection, newest_first: Sequence[Lost]) -> None:
    database.execute("DELETE FROM losses")
    database.executemany(
        "INSERT INTO losses VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (lost.id, lost.workspace, lost.noticed.timestamp(), *_row(copy))
            for lost in reversed(newest_first)
            for copy in lost.copies
        ],
    )


def _bytes_used(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT total(length(packed)) FROM texts").fetchone()[0])


def _prune(database: sqlite3.Connection) -> bool:
    """The oldest go first, and the text of a loss last. False if even present files had to go without."""
    unused = "DELETE FROM texts WHERE id NOT IN (SELECT text FROM versions UNION SELECT text FROM losses)"
    database.execute(unused)
    whole = True
    while (excess := _bytes_used(database) - MAX_BYTES) > 0:
        rows = database.execute(
            "SELECT id, length(packed), max(now) FROM texts LEFT JOIN versions ON text = id GROUP BY id"
            " ORDER BY id IN (SELECT text FROM losses), max(now), max(number)"
        ).fetchall()
        for id, size, now in rows:
            if excess > 0:
                excess, whole = excess - size, whole and not now
                database.execute("DELETE FROM texts WHERE id = ?", (id,))
                database.execute("DELETE FROM versions WHERE text = ? AND NOT now", (id,))
    return whole
