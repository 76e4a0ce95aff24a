"""The ledger's rows, and the SQL that reads and writes them.

A passage that is present is kept as part of its file's text, with the time at which each line appeared.
One that is gone is kept in a removal: an excerpt of the file as it was, with a mark on each such passage.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import msgspec
from msgspec import Struct

from memlight.engine.ledger.change_table import CHANGES_SCHEMA, ChangeTable
from memlight.engine.openclaw.memory.trust import GUARDED

FORMAT = 1
SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS state (
        one INTEGER PRIMARY KEY, workspace TEXT, digest TEXT, look INTEGER, last_repair INTEGER, at REAL
    );
    CREATE TABLE IF NOT EXISTS files (
        path TEXT PRIMARY KEY, hash TEXT, look INTEGER, at REAL, trusted INTEGER, ages BLOB, packed BLOB
    );
    CREATE TABLE IF NOT EXISTS last_trusted (path TEXT PRIMARY KEY, packed BLOB);
    CREATE TABLE IF NOT EXISTS removals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, look INTEGER, at REAL, written_at REAL,
        trusted INTEGER, size_before INTEGER, whole INTEGER, packed BLOB
    );
    CREATE INDEX IF NOT EXISTS removals_by_path ON removals (path);
    CREATE TABLE IF NOT EXISTS marks (
        removal INTEGER, line INTEGER, size INTEGER, characters INTEGER, since INTEGER, since_at REAL,
        fate TEXT, loss TEXT, PRIMARY KEY (removal, line)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS marks_by_loss ON marks (loss) WHERE loss IS NOT NULL;
    {CHANGES_SCHEMA}
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_REMOVAL = "path, look, at, written_at, trusted, size_before, whole, packed"
_MARK = "line, size, characters, since, since_at, fate, loss"
_IS_STARTUP = f"path IN {GUARDED!r}"


class RemovalKind(StrEnum):
    GONE = "gone"
    DREAMING = "dreaming"  # gone with a section that dreaming deleted
    KEPT = "kept"  # it moved, was reworded, or is back
    REPLACED = "replaced"  # a passage much like it was written in its place
    ELSEWHERE = "elsewhere"  # an older passage says the same
    OWNER = "owner"  # taken out in Memlight
    EXCUSED = "excused"  # gone by an undo, with a change of workspace, or while the ledger was off


LOST = (RemovalKind.GONE, RemovalKind.DREAMING)
_IS_LOST = f"fate IN {tuple(map(str, LOST))!r}"


class Stamp(NamedTuple):
    """A check that found a change. Looks are counted, since the clock can be set back."""

    look: int
    at: float


class LedgerState(Struct, frozen=True):
    workspace: str | None = None  # a digest of its path; None before the first look
    digest: str = ""  # of the files at the last look
    look: int = 0
    last_repair: int = 0  # the number of the last journal entry that is accounted for
    at: float = 0  # of the last look


class StoredFile(Struct, frozen=True):
    path: str
    content: bytes
    ages: Sequence[Stamp]  # for each line, when it was first seen
    seen: Stamp  # when the file was first seen to hold this content
    trusted: bool = False  # OpenClaw trusted it then


class Mark(Struct):
    line: int  # the passage's first, as an index into its removal's lines
    size: int  # its weight towards a loss: its bytes, or 0 for what is meant to come and go
    characters: int
    since: int
    since_at: float
    fate: RemovalKind
    loss: str | None = None


class Removal(Struct):
    path: str
    look: int
    at: float
    written_at: float  # when the file was first seen to be like this; 0 where only the index told of it
    trusted: bool
    size_before: int  # the weight of all the file's passages
    whole: bool  # `content` is the entire file, byte for byte
    content: bytes
    marks: list[Mark]
    id: int = 0


def _pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)


def unpack(packed: bytes) -> bytes:
    try:
        return zlib.decompress(packed)
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError(error) from error


def _pack_ages(ages: Iterable[Stamp]) -> bytes:
    return msgspec.msgpack.encode([(len([*run]), *stamp) for stamp, run in groupby(ages)])


def _unpack_ages(packed: bytes) -> list[Stamp]:
    try:
        runs = msgspec.msgpack.decode(packed, type=list[tuple[int, int, float]])
    except (msgspec.DecodeError, TypeError) as error:
        raise sqlite3.DatabaseError(error) from error
    return [stamp for count, look, at in runs for stamp in [Stamp(look, at)] * count]


class LedgerTables:
    """The ledger within one transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._run_many = database.execute, database.executemany
        self.changes = ChangeTable(database)

    def state(self) -> LedgerState:
        return LedgerState(
            *self._run("SELECT workspace, digest, look, last_repair, at FROM state").fetchone() or ()
        )

    def set_state(self, state: LedgerState) -> None:
        self._run("REPLACE INTO state VALUES (1, ?, ?, ?, ?, ?)", msgspec.structs.astuple(state))

    def hashes(self) -> Iterable[tuple[str, str]]:
        return self._run("SELECT path, hash FROM files")

    def paths(self) -> list[str]:
        """The files' paths, most lately changed first."""
        return [path for (path,) in self._run("SELECT path FROM files ORDER BY look DESC, path DESC")]

    def file(self, path: str) -> StoredFile | None:
        """The stored file. None also where its copy had to make room."""
        query = "SELECT packed, ages, look, at, trusted FROM files WHERE path = ? AND packed NOT NULL"
        if not (row := self._run(query, (path,)).fetchone()):
            return None
        return StoredFile(path, unpack(row[0]), _unpack_ages(row[1]), Stamp(*row[2:4]), bool(row[4]))

    def has_file(self, path: str) -> bool:
        return bool(self._run("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone())

    def put_file(self, file: StoredFile, hash: str) -> None:
        row = (file.path, hash, *file.seen, file.trusted, _pack_ages(file.ages), _pack(file.content))
        self._run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def rename_file(self, path: str, new_path: str) -> None:
        self._run("UPDATE files SET path = ? WHERE path = ?", (new_path, path))
        self._run("UPDATE removals SET path = ? WHERE path = ?", (new_path, path))
        self.changes.rename_file(path, new_path)

    def drop_file(self, path: str) -> None:
        self._run("DELETE FROM files WHERE path = ?", (path,))

    def last_trusted(self, path: str) -> bytes | None:
        row = self._run("SELECT packed FROM last_trusted WHERE path = ?", (path,)).fetchone()
        return unpack(row[0]) if row else None

    def set_last_trusted(self, path: str, content: bytes | None) -> None:
        self._run("DELETE FROM last_trusted WHERE path = ?", (path,))
        if content is not None:
            self._run("INSERT INTO last_trusted VALUES (?, ?)", (path, _pack(content)))

    def put_removal(self, removal: Removal) -> None:
        """Gives a new one its id."""
        row = (removal.id or None, *msgspec.structs.astuple(removal)[:7], _pack(removal.content))
        stored = self._run(f"REPLACE INTO removals (id, {_REMOVAL}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        removal.id = stored.lastrowid or 0
        self.save_marks(removal)

    def save_marks(self, removal: Removal) -> None:
        self._run("DELETE FROM marks WHERE removal = ?", (removal.id,))
        rows = ((removal.id, *msgspec.structs.astuple(mark)) for mark in removal.marks)
        self._run_many("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def _removals(self, condition: str, *values: object) -> Iterator[Removal]:
        """The removals that meet the condition, newest first."""
        for (id,) in self._run(
            f"SELECT id FROM removals WHERE {condition} ORDER BY id DESC", values
        ).fetchall():
            path, look, at, written_at, trusted, size, whole, packed = self._run(
                f"SELECT {_REMOVAL} FROM removals WHERE id = ?", (id,)
            ).fetchone()
            rows = self._run(f"SELECT {_MARK} FROM marks WHERE removal = ?", (id,))
            try:
                marks = [Mark(*row[:5], RemovalKind(row[5]), row[6]) for row in rows]  # type: ignore[call-arg]
            except ValueError as error:
                raise sqlite3.DatabaseError(error) from error
            yield Removal(
                path, look, at, written_at, bool(trusted), size, bool(whole), unpack(packed), marks, id
            )

    def removals(self) -> Iterator[Removal]:
        return self._removals("1")

    def removals_from(self, path: str, since: float = 0) -> Iterator[Removal]:
        return self._removals("path = ? AND at >= ?", path, since)

    def removals_of(self, loss: str) -> Iterator[Removal]:
        return self._removals(f"id IN (SELECT removal FROM marks WHERE loss = ? AND {_IS_LOST})", loss)

    def losses(self) -> list[str]:
        """The ids of the losses that still lack something, newest first."""
        query = (
            f"SELECT loss FROM marks WHERE loss NOT NULL AND {_IS_LOST} GROUP BY loss ORDER BY -max(removal)"
        )
        return [loss for (loss,) in self._run(query)]

    def has_loss(self, loss: str) -> bool:
        return bool(self._run("SELECT 1 FROM marks WHERE loss = ?", (loss,)).fetchone())

    def sizes_of(self, loss: str) -> tuple[int, int]:
        """The weight that it had, and the weight that is still lost."""
        query = f"SELECT total(size), total(size * ({_IS_LOST})) FROM marks WHERE loss = ?"
        had, left = self._run(query, (loss,)).fetchone()
        return int(had), int(left)

    def close_loss(self, loss: str) -> None:
        self._run(f"UPDATE marks SET fate = ? WHERE loss = ? AND {_IS_LOST}", (RemovalKind.EXCUSED, loss))

    def knows(self, path: str) -> bool:
        query = "SELECT 1 FROM files WHERE path = ?1 UNION ALL SELECT 1 FROM removals WHERE path = ?1"
        return bool(self._run(query, (path,)).fetchone())

    def counts(self) -> tuple[int, int]:
        """How many files have a copy, and how many passages are kept that left their file."""
        files, marks = self._run("SELECT count(packed), (SELECT count(*) FROM marks) FROM files").fetchone()
        return files, marks

    def bytes_used(self) -> int:
        tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        (used,) = self._run(f"SELECT (page_count - freelist_count) * page_size FROM {tables}").fetchone()
        return int(used)

    def make_room(self, most_bytes: int, open_losses: Collection[str]) -> bool:
        """Drops what is missed least until the rest fits, and never an open loss. True if anything went."""
        if self.bytes_used() <= most_bytes:
            return False
        self.changes.shrink_to(most_bytes // 10)
        protected = {removal.id for loss in open_losses for removal in self.removals_of(loss)}
        notes = f"SELECT path FROM files WHERE packed NOT NULL AND NOT {_IS_STARTUP} ORDER BY look, path"
        for (path,) in self._run(notes).fetchall():
            # Unlike an update, this frees the row's pages.
            without_copy = "SELECT path, hash, look, at, trusted, NULL, NULL FROM files WHERE path = ?"
            self._run(f"REPLACE INTO files {without_copy}", (path,))
            if self.bytes_used() <= most_bytes:
                return True
        for (id,) in self._run(f"SELECT id FROM removals ORDER BY {_IS_STARTUP}, id").fetchall():
            if id not in protected and self.bytes_used() > most_bytes:
                self._run("DELETE FROM removals WHERE id = ?", (id,))
                self._run("DELETE FROM marks WHERE removal = ?", (id,))
        return True
