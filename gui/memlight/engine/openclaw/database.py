"""Short, read-only looks into OpenClaw's databases, which also hold conversations and credentials."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from memlight.files.paths import is_file, is_pipe, look


class DatabaseOwner(Protocol):
    def why_elsewhere(self) -> str | None:
        """The sign that its OpenClaw runs on another computer or in a container, if there is one."""


@contextmanager
def reading(path: Path, owner: DatabaseOwner) -> Iterator[sqlite3.Connection]:
    """Opens one consistent, read-only view. Raises sqlite3.Error."""
    # Even a reader resets the log's shared index when it sees no other lock, as across Docker Desktop's
    # mounts. The writer then loses rows or crashes.
    if sign := owner.why_elsewhere():
        raise sqlite3.OperationalError(sign)
    if isinstance(found := look(path), OSError):
        raise sqlite3.OperationalError(found.strerror)
    # SQLite would wait for ever on a pipe.
    beside = (f"{path}-{ending}" for ending in ("journal", "wal", "shm"))
    if not is_file(path) or any(map(is_pipe, beside)):
        raise sqlite3.OperationalError("not a regular file")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=1.5)) as connection:
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        connection.execute("BEGIN")
        yield connection


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())
