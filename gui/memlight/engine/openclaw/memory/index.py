"""What OpenClaw's search index holds, read without starting OpenClaw."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.loader import as_dict
from memlight.engine.openclaw.database import has_table, reading
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.plain_json import read_json
from memlight.files.paths import is_absent
from memlight.model.vocabulary import Reason


class Index(Struct, frozen=True):
    hashes: dict[str, str] = {}
    sizes: dict[str, int] = {}
    identity: dict[str, Any] = {}
    damaged: bool = False

    @property
    def built(self) -> bool:
        return bool(self.hashes or self.identity or self.damaged)

    @property
    def provider(self) -> str:
        return str(self.identity.get("provider", ""))

    @property
    def keyword_only(self) -> bool:
        return self.provider == "none"


@contextmanager
def _tables(agent: Agent) -> Iterator[tuple[sqlite3.Connection, str, str]]:
    """The connection, the name of the table of files, and the prefix of the others."""
    prefix = "" if agent.release.traits.separate_index else "memory_index_"
    with reading(agent.index_path, agent.installation) as database:
        yield database, f"{prefix}sources" if prefix else "files", prefix


def read_index(agent: Agent) -> Index:
    """Reads the index. One that was never built is empty."""
    if is_absent(agent.index_path):
        return Index()
    try:
        with _tables(agent) as (database, files, prefix):
            if not has_table(database, files) and agent.release.tested:
                return Index()
            hashes, sizes = {}, {}
            for path, digest, size in database.execute(
                f"SELECT path, hash, size FROM {files} WHERE source = 'memory'"
            ):
                hashes[path], sizes[path] = digest, size
            row = database.execute(
                f"SELECT value FROM {prefix}meta WHERE key = 'memory_index_meta_v1'"
            ).fetchone()
        # What OpenClaw cannot parse counts as missing.
        return Index(hashes, sizes, as_dict(read_json(row[0])) if row else {})
    except (sqlite3.Error, ValueError, TypeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return Index(damaged=True)
        unfamiliar = not isinstance(error, sqlite3.Error) or str(error).startswith("no such")
        reason = Reason.VERSION_NOT_UNDERSTOOD if unfamiliar else Reason.INDEX_UNREADABLE
        raise CheckUnavailable(reason, f"{agent.index_path}: {error}") from error


def indexed_text(agent: Agent, path: str) -> str:
    """A file as it was when it was indexed, pieced together from overlapping chunks."""
    if is_absent(agent.index_path):
        return ""
    try:
        with _tables(agent) as (database, _files, prefix):
            chunks = database.execute(
                f"SELECT start_line, end_line, text FROM {prefix}chunks WHERE source = 'memory' AND path = ?"
                " ORDER BY start_line, rowid",
                (path,),
            ).fetchall()
    except sqlite3.Error as error:
        raise CheckUnavailable(Reason.INDEX_UNREADABLE, f"{agent.index_path}: {error}") from error
    lines: dict[int, str] = {}
    for first, last, text in chunks:
        parts = text.split("\n")
        # A very long line is stored in pieces; the surplus ones are kept on the chunk's last line.
        parts[last - first :] = ["".join(parts[last - first :])]
        for number, part in enumerate(parts, first):
            if part not in lines.get(number, ""):
                lines[number] = lines.get(number, "") + part
    return "".join(lines.get(number, "") + "\n" for number in range(1, max(lines, default=0) + 1))
