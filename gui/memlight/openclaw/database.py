"""Short, read-only looks into OpenClaw's databases, which also hold conversations and credentials."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Raises sqlite3.Error."""
    # SQLite would wait for ever on a pipe.
    beside = (f"{path}-{ending}" for ending in ("journal", "wal", "shm"))
    if not os.path.isfile(path) or any(map(Path.is_fifo, map(Path, beside))):
        raise sqlite3.OperationalError("not a regular file")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=1.5)) as connection:
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        connection.execute("BEGIN")
        yield connection


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())
