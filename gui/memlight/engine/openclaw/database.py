"""Short, read-only looks into OpenClaw's databases, which also hold conversations and credentials."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from memlight.files.paths import is_absent, is_file, is_pipe, look, read_bytes

_MAX_BYTES = 256 * 2**20
_LOG_HEADER, _FRAME_HEADER = 32, 24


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


def _apply_log(content: bytearray, log: bytes) -> None:
    """Writes the committed pages of a write-ahead log over the content, as a checkpoint would."""
    if len(log) < _LOG_HEADER:
        return
    size, salt = int.from_bytes(log[8:12]), log[16:24]
    pending: dict[int, bytes] = {}
    for start in range(_LOG_HEADER, len(log) - _FRAME_HEADER - size + 1, _FRAME_HEADER + size):
        number, total, own_salt = struct.unpack_from(">II8s", log, start)
        # Another salt marks what is left of an earlier log.
        if own_salt != salt or total * size > _MAX_BYTES:
            return
        pending[number] = log[start + _FRAME_HEADER : start + _FRAME_HEADER + size]
        if total:  # only the last frame of a transaction has it
            content += bytes(max(0, total * size - len(content)))
            for number, page in pending.items():
                if 0 < number <= total:
                    content[(number - 1) * size : number * size] = page
            pending.clear()


@contextmanager
def copy_in_memory(path: Path) -> Iterator[sqlite3.Connection]:
    """Raises OSError or sqlite3.Error, also where a write came between the two reads."""
    content, log = bytearray(read_bytes(path, _MAX_BYTES)), Path(f"{path}-wal")
    if not is_absent(log):
        _apply_log(content, read_bytes(log, _MAX_BYTES))
    content[18:20] = b"\1\1"  # says that it has no log
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        connection.deserialize(content)
        yield connection
