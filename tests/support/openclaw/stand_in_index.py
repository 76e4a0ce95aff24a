"""An index for tests that start no OpenClaw. The tests with a gateway show that a real one reads the same."""

import sqlite3
from contextlib import closing

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.sample_setup import write_stand_in_index


def index_now(agent):
    snapshot = AgentSnapshot(agent.services, agent.target)
    path = snapshot.agent.index_path
    if not path.exists():
        write_stand_in_index(snapshot.agent, snapshot.notes)
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        return agent
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM memory_index_sources")
        rows = [(name, digest, len(snapshot.notes[name])) for name, digest in snapshot.notes.hashes.items()]
        database.executemany("INSERT INTO memory_index_sources VALUES (?, 'memory', ?, ?)", rows)
    return agent
