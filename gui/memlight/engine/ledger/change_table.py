"""The ledger's list of changes. A row names its passages by their keys, and holds none of their text."""

import sqlite3
from collections.abc import Collection, Iterable
from enum import IntEnum, StrEnum

import msgspec
from msgspec import Struct, structs

from memlight.api.changes import Author

MOST_CHANGES = 50_000
_ROW_BYTES = 200


class Attention(IntEnum):
    NEEDED = 0
    ORDINARY = 1
    ROUTINE = 2


class Origin(StrEnum):
    """What the turn that made a change had taken in from others."""

    OWNER = ""
    STRANGER = "stranger"
    WEB = "web"


class ChangeRow(Struct, kw_only=True):
    path: str
    new: str | None  # the key of the passage that came
    old: str | None  # the key of the one that went
    after: float  # it was made between this look and the one at `before`
    before: float
    at: float  # the best guess within that time
    attention: Attention
    author: Author  # until it `is_traced`, the one that it has if no chat shows another
    is_traced: bool = False
    origin: Origin = Origin.OWNER
    session: str = ""
    message: str = ""
    rival_path: str = ""  # of an older passage on the same matter
    rival: str = ""
    is_new: bool = True
    id: int | None = None


_COLUMNS = ", ".join(f'"{name}"' for name in ChangeRow.__struct_fields__)
CHANGES_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS changes ({_COLUMNS} INTEGER PRIMARY KEY AUTOINCREMENT);
    CREATE INDEX IF NOT EXISTS new_changes ON changes (path) WHERE is_new;
"""


class ChangeFilter(Struct, frozen=True):
    since: float | None = None  # None for those that are new
    routine: bool | None = None
    with_own: bool = True

    @property
    def condition(self) -> str:
        parts = ["is_new" if self.since is None else f"at >= {self.since:f}"]
        if self.routine is not None:
            parts.append(f"attention {'=' if self.routine else '<'} {Attention.ROUTINE:d}")
        return " AND ".join(parts if self.with_own else [*parts, f"author != '{Author.MEMLIGHT}'"])


class ChangeTable:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._run_many = database.execute, database.executemany

    def _rows(self, condition: str, *values: object) -> list[ChangeRow]:
        rows = self._run(f"SELECT {_COLUMNS} FROM changes WHERE {condition}", values)
        named = [dict(zip(ChangeRow.__struct_fields__, row, strict=True)) for row in rows]
        try:
            return msgspec.convert(named, list[ChangeRow], strict=False)
        except msgspec.ValidationError as error:
            raise sqlite3.DatabaseError(error) from error

    def add(self, rows: Iterable[ChangeRow]) -> None:
        places = ", ".join("?" * len(ChangeRow.__struct_fields__))
        self._run_many(f"INSERT INTO changes VALUES ({places})", map(structs.astuple, rows))
        self._run("DELETE FROM changes WHERE id <= ?", (self.last_number() - MOST_CHANGES,))

    def shrink_to(self, most_bytes: int) -> None:
        """Keeps what is new and deserves a look, and then the latest."""
        kept = "SELECT id FROM changes ORDER BY is_new DESC, attention, id DESC LIMIT ?"
        self._run(f"DELETE FROM changes WHERE id NOT IN ({kept})", (most_bytes // _ROW_BYTES,))

    def save_authors(self, rows: Iterable[ChangeRow]) -> None:
        self._run_many(
            "UPDATE changes SET is_traced = 1, at = ?, attention = ?, author = ?, origin = ?, session = ?,"
            " message = ? WHERE id = ?",
            ((x.at, x.attention, x.author, x.origin, x.session, x.message, x.id) for x in rows),
        )

    def get(self, number: int) -> ChangeRow | None:
        return next(iter(self._rows("id = ?", number)), None)

    def untraced(self) -> list[ChangeRow]:
        return self._rows("NOT is_traced")

    def about(self, path: str) -> list[ChangeRow]:
        return self._rows("path = ?1 OR rival_path = ?1", path)

    def listed(self, wanted: ChangeFilter, most: int | None) -> list[ChangeRow]:
        lead = f"attention > {Attention.NEEDED:d}, " if wanted.since is None else ""
        return self._rows(
            f"{wanted.condition} ORDER BY {lead}at DESC, id LIMIT ?", -1 if most is None else most
        )

    def count(self, wanted: ChangeFilter) -> tuple[int, float]:
        """How many there are, and when the first of them was seen."""
        query = f'SELECT count(*), coalesce(min("before"), 0) FROM changes WHERE {wanted.condition}'
        count, first = self._run(query).fetchone()
        return count, first

    def last_number(self) -> int:
        return int(self._run("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0])

    def keep(self, first: int, last: int) -> None:
        self._run("UPDATE changes SET is_new = 0 WHERE is_new AND id BETWEEN ? AND ?", (first, last))

    def settle(self, own: ChangeRow) -> None:
        """Ends the changes that the owner has answered with one of their own."""
        query = 'UPDATE changes SET is_new = 0 WHERE is_new AND path = ? AND ("new" = ? OR "old" = ?)'
        self._run(query, (own.path, own.old, own.new))

    def drop(self, numbers: Collection[int | None]) -> None:
        self._run_many("DELETE FROM changes WHERE id = ?", ((number,) for number in numbers))

    def drop_rival(self, number: int | None) -> None:
        self._run("UPDATE changes SET rival_path = '', rival = '' WHERE id = ?", (number,))

    def rename_file(self, path: str, new_path: str) -> None:
        self._run("UPDATE changes SET path = ? WHERE path = ?", (new_path, path))
