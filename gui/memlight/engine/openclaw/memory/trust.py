"""OpenClaw's record of who last wrote a startup file, and of whether a workspace's set-up is complete."""

import hashlib
import json
import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.database import has_table, reading
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.files.paths import is_absent, names_in, real, require_reachable, small_text
from memlight.model.evidence import Trust
from memlight.model.vocabulary import Reason

MEMORY, USER = "MEMORY.md", "USER.md"
GUARDED = (MEMORY, USER)
SETUP_MARKERS = ("openclaw-workspace-state.json", ".openclaw/workspace-state.json")
DATABASE, _TABLE = Path("state/openclaw.sqlite"), "plugin_state_entries"
_RECORD = (
    f"FROM {_TABLE} WHERE plugin_id = 'core:memory-artifact-provenance'"
    " AND namespace = 'workspace-files' AND entry_key = ?"
)


class TrustRecord(Struct, frozen=True):
    untrusted: bool
    file_hash: str
    binding: bool = False  # any other text is left out at once


class WorkspaceState(Struct, frozen=True):
    records: dict[str, TrustRecord] = {}
    setup_complete: bool = False

    def trust(self, name: str, content: bytes | None) -> Trust:
        """The trust in the file with this content. None stands for no file."""
        record = self.records.get(name)
        if record is None:
            return Trust.FINE
        if record.untrusted:
            return Trust.UNTRUSTED
        if record.file_hash == content_hash(content or b""):
            return Trust.FINE
        return Trust.UNTRUSTED if record.binding and content is not None else Trust.AT_RISK


def _sha256(text: str | Path) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _as_on_disk(folder: Path) -> Path:
    """The path as the disk spells it, which OpenClaw goes by where case is ignored."""
    path = Path(folder.anchor)
    for part in folder.parts[1:]:
        names = names_in(path)
        if part not in names and not is_absent(path / part):
            part = next((name for name in names if _spelling(name) == _spelling(part)), part)
        path /= part
    return path


def _workspace_key(workspace: Path) -> str:
    return _sha256(_as_on_disk(real(workspace)))


def _record_key(workspace_key: str, name: str) -> str:
    return f"{workspace_key}:{_sha256(name)}"


def _record(stored: str, agent: Agent) -> TrustRecord:
    value = json.loads(stored)
    untrusted = {"agent": False, "untrusted": True}[value["originClass"]]
    return TrustRecord(untrusted, value["fileHash"], agent.release.traits.drops_edited_file)


@contextmanager
def trust_database(agent: Agent) -> Iterator[sqlite3.Connection | None]:
    """Opens the database of trust records. Yields None where there are none."""
    path = agent.profile.state_dir / DATABASE
    if not agent.release.traits.trust_in_database or is_absent(path):
        yield None
        return
    try:
        require_reachable(path)
        with reading(path, agent.installation) as database:
            yield database
    except (sqlite3.Error, OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise CheckUnavailable(Reason.TRUST_UNREADABLE, f"{path}: {error}") from error


def read_workspace_state(agent: Agent, workspace: Path) -> WorkspaceState:
    records, complete = {}, False
    with trust_database(agent) as database:
        if database:
            key = _workspace_key(workspace)
            for name in GUARDED:
                if row := database.execute(
                    f"SELECT value_json {_RECORD}", (_record_key(key, name),)
                ).fetchone():
                    records[name] = _record(row[0], agent)
            query = "SELECT 1 FROM workspace_setup_state WHERE workspace_key = ? AND setup_completed_at != ''"
            complete = has_table(database, "workspace_setup_state") and bool(
                database.execute(query, (key,)).fetchone()
            )
    if not agent.release.traits.first_run_in_database:
        complete = any("CompletedAt" in small_text(workspace / name) for name in SETUP_MARKERS)
    return WorkspaceState(records, complete)


def trust_records(agent: Agent, workspace: Path, names: Iterable[str]) -> dict[str, TrustRecord]:
    with trust_database(agent) as database:
        if not database:
            return {}
        key, query = _workspace_key(workspace), f"SELECT value_json {_RECORD}"
        rows = ((name, database.execute(query, (_record_key(key, name),)).fetchone()) for name in names)
        return {name: _record(row[0], agent) for name, row in rows if row}


def untrusted_notes(agent: Agent, workspace: Path, names: Iterable[str]) -> set[str]:
    """Those that OpenClaw marks as untrusted in its search results."""
    return {name for name, record in trust_records(agent, workspace, names).items() if record.untrusted}


def copy_records(agent: Agent, state_folder: Path) -> None:
    """Copies the trust records into a throw-away state folder, for OpenClaw to judge there."""
    with trust_database(agent) as database:
        if not database:
            return
        keys = [(_record_key(_workspace_key(agent.workspace), name),) for name in GUARDED]
        rows = [row for key in keys for row in database.execute(f"SELECT * {_RECORD}", key)]
        (table,) = database.execute("SELECT sql FROM sqlite_master WHERE name = ?", (_TABLE,)).fetchone()
    if not rows:
        return
    path = state_folder / DATABASE
    try:
        path.parent.mkdir(parents=True)
        with closing(sqlite3.connect(path)) as copy, copy:
            copy.execute(table)
            copy.executemany(f"INSERT INTO {_TABLE} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    except sqlite3.Error as error:
        raise CheckUnavailable(Reason.TRUST_UNREADABLE, f"{path}: {error}") from error
