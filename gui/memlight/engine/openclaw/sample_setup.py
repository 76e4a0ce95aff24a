"""The settings and index of practice agents. Nothing here is ever applied to a real set-up."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.memory.index_fit import fitting_identity
from memlight.engine.openclaw.memory.notes import Notes
from memlight.engine.openclaw.release import Release

STATE, CONFIG = ".openclaw", "openclaw.json"
_TABLES = """
    CREATE TABLE memory_index_meta (key, value);
    CREATE TABLE memory_index_sources (path, source, hash, size);
    CREATE TABLE memory_index_chunks (path, source, start_line, end_line, text);
"""


def config(release: Release, entries: Mapping[str, Mapping[str, Any]], home: Path) -> dict[str, Any]:
    """A sample config: keyword search, a chat model that does not exist, and no gateway."""
    defaults = {"model": {"primary": "practice/none"}, "skipBootstrap": True}
    search = {"provider": "none"}
    quiet = {"update": {"checkOnStart": False}, "logging": {"file": str(home / "openclaw.log")}}
    if not release.traits.agent_entries:
        listed = [{"id": name, **entry} for name, entry in entries.items()]
        return {**quiet, "agents": {"defaults": {**defaults, "memorySearch": search}, "list": listed}}
    return {
        **quiet,
        "models": {"catalogRefresh": {"enabled": False}},
        "memory": {"search": search},
        "agents": {"ownership": "explicit", "defaults": defaults, "entries": entries},
    }


def write_stand_in_index(agent: Agent, notes: Notes) -> None:
    """Writes what Memlight reads of an index, for a computer with no OpenClaw to build one."""
    agent.index_path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(agent.index_path)) as database, database:
        database.executescript("PRAGMA synchronous = OFF;" + _TABLES)
        identity = json.dumps(fitting_identity(agent))
        database.execute("INSERT INTO memory_index_meta VALUES ('memory_index_meta_v1', ?)", (identity,))
        for name, text in notes.items():
            source = (name, notes.hashes[name], len(text.encode()))
            database.execute("INSERT INTO memory_index_sources VALUES (?, 'memory', ?, ?)", source)
            chunk = (name, text.count("\n") + 1, text)
            database.execute("INSERT INTO memory_index_chunks VALUES (?, 'memory', 1, ?, ?)", chunk)
