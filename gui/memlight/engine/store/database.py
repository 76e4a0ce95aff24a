"""One SQLite file of Memlight's own. Trouble with it gives a notice, and never stops a check."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from memlight.files import notices
from memlight.files.paths import is_absent, is_folder, listing
from memlight.files.private import is_odd, locked, set_aside, write_private

_BUSY_SECONDS = 2.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_CAUSES = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_READONLY: errno.EACCES,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
}
T = TypeVar("T")


class Database:
    def __init__(self, path: Path, schema: str, format: int, told: notices.Notices) -> None:
        self.path, self._schema, self._format, self._notices = path, schema, format, told
        self.was_damaged = False  # set once a use has had to start the file afresh

    def use(self, work: Callable[[sqlite3.Connection], T], *, write: bool) -> T | None:
        if not write and is_absent(self.path):
            return None
        try:
            inode = self._create()
            try:
                return self._transact(work, write)
            except sqlite3.DatabaseError as error:
                if _code(error) not in _DAMAGE:
                    raise
            self._set_aside(self.path, inode)
            self.was_damaged = True
            self._create()
            return self._transact(work, write)
        except OSError as error:
            self._notices.add(notices.unwritable(self.path, error))
        except sqlite3.Error as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                number = _CAUSES.get(_code(error), errno.EIO)
                self._notices.add(notices.unwritable(self.path, OSError(number, os.strerror(number))))
        return None

    def remove(self) -> None:
        """Deletes the file and its damaged copies. Raises OSError."""
        for name in listing(self.path.parent):
            if name.startswith(f"{self.path.stem}.") and name != f"{self.path.stem}.lock":
                path = self.path.with_name(name)
                shutil.rmtree(path) if is_folder(path) else path.unlink(missing_ok=True)

    def _create(self) -> int:
        """Creates the file without opening it: a close would drop other threads' SQLite locks."""
        # SQLite opens all three, and would wait for ever on a pipe.
        for path in (self.path.with_name(self.path.name + ending) for ending in ("", "-journal", "-wal")):
            if is_odd(path):
                self._set_aside(path, path.stat().st_ino)
        if is_absent(self.path):
            with locked(self.path.with_suffix(".lock")):
                if is_absent(self.path):
                    write_private(self.path, b"")
        return self.path.stat().st_ino

    def _transact(self, work: Callable[[sqlite3.Connection], T], write: bool) -> T | None:
        with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > self._format:
                self._notices.add(notices.newer(self.path))
                return None
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("PRAGMA secure_delete = ON")
            if version < self._format:
                database.executescript(self._schema)
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            result = work(database)
            database.execute("COMMIT")
            return result

    def _set_aside(self, path: Path, inode: int) -> None:
        with locked(self.path.with_suffix(".lock")):
            # Another Memlight may have replaced it already.
            if not is_absent(path) and path.stat().st_ino == inode:
                self._notices.add(notices.damaged(path, set_aside(path)))


def _code(error: sqlite3.Error) -> int:
    """SQLite's code for the error. One without a code is text that does not decode."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
