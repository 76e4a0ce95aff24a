"""What OpenClaw leaves on disk, written without it, for the many variations at depth `files`."""

import hashlib
import json
import sqlite3
from contextlib import closing

from memlight.model.vocabulary import Depth
from tests.support.homes import Home, write
from tests.support.live import LiveAgent
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY


def package(folder, release=NEWEST):
    """An npm package that can be found but not run. Returns its script."""
    write(folder / "package.json", json.dumps({"name": "openclaw", "version": release}))
    script = write(folder / "openclaw.mjs", "#!/bin/false\n")
    script.chmod(0o755)
    return script


def npm_install(prefix, release=NEWEST):
    """Returns the launcher."""
    launcher = prefix / "bin/openclaw"
    launcher.parent.mkdir(parents=True, exist_ok=True)
    launcher.unlink(missing_ok=True)
    launcher.symlink_to(package(prefix / "lib/node_modules/openclaw", release))
    return launcher


def index_path(home, agent="main"):
    early = home.release == EARLY
    return home.state / (f"memory/{agent}.sqlite" if early else f"agents/{agent}/agent/openclaw-agent.sqlite")


def index(agent, *names, **identity):
    """An index of MEMORY.md, USER.md on the newest release, the notes under memory/, and `names`."""
    release, workspace = agent.home.release, agent.workspace
    path = write(index_path(agent.home, agent.name), b"")
    prefix, files = ("", "files") if release == EARLY else ("memory_index_", "memory_index_sources")
    roots = {NEWEST: ["USER.md"], EARLY: ["memory.md"]}.get(release, [])
    notes = [str(note.relative_to(workspace)) for note in workspace.glob("memory/**/*.md")]
    built = {"provider": "openai" if release == EARLY else "openai-compatible", "model": "words"}
    built |= {"chunkingVersion": 5} if release == NEWEST else {}
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            f"PRAGMA synchronous = OFF; CREATE TABLE {files} (path, source, hash, size);"
            f"CREATE TABLE {prefix}meta (key, value);"
            f"CREATE TABLE {prefix}chunks (path, source, start_line, end_line, text)"
        )
        meta = json.dumps(built | identity)
        database.execute(f"INSERT INTO {prefix}meta VALUES ('memory_index_meta_v1', ?)", (meta,))
        listed = {path.name for path in workspace.iterdir()}
        for name in (*listed & {"MEMORY.md", *roots}, *notes, *names):
            if (workspace / name).is_file() and not (workspace / name).is_symlink():
                raw = (workspace / name).read_bytes()
                text = raw.decode("utf-8", "replace")
                row = (name, hashlib.sha256(text.encode()).hexdigest(), len(raw))
                database.execute(f"INSERT INTO {files} VALUES (?, 'memory', ?, ?)", row)
                row = (name, text.count("\n") + 1, text)
                database.execute(f"INSERT INTO {prefix}chunks VALUES (?, 'memory', 1, ?, ?)", row)
    return agent


def trust_record(agent, origin, content, name="MEMORY.md"):
    key = ":".join(
        hashlib.sha256(str(part).encode()).hexdigest() for part in (agent.workspace.resolve(), name)
    )
    value = json.dumps({"originClass": origin, "fileHash": hashlib.sha256(content.encode()).hexdigest()})
    with (
        closing(sqlite3.connect(write(agent.home.state / "state/openclaw.sqlite", b""))) as database,
        database,
    ):
        database.execute("CREATE TABLE plugin_state_entries (plugin_id, namespace, entry_key, value_json)")
        row = ("core:memory-artifact-provenance", "workspace-files", key, value)
        database.execute("INSERT INTO plugin_state_entries VALUES (?, ?, ?, ?)", row)


def healthy(folder, release=NEWEST):
    """First on PATH, so that an OpenClaw on this machine plays no part."""
    npm_install(folder, release)
    return index(LiveAgent(Home(folder, release=release)))


def look(agent, /, **target):
    return agent.check(Depth.FILES, **target)


def states(report):
    """The states up to Index that are not OK; for an unknown one, its reason."""
    return {
        str(finding.layer): finding.reason or finding.state
        for finding in report.diagnosis.covered[:6]
        if finding.state != "OK"
    }
