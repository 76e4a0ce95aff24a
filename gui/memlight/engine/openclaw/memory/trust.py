"""OpenClaw's record of who last wrote a startup file, and of whether a workspace's set-up is complete."""

import hashlib
import json
import os
import sqlite3
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.database import has_table, reading
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.errors import Unlearned
from memlight.files.looking import is_absent, real, small_text
from memlight.model.evidence import Trust
from memlight.model.vocabulary import Reason

MEMORY, USER = "MEMORY.md", "USER.md"
GUARDED = (MEMORY, USER)


class TrustRecord(Struct, frozen=True):
    untrusted: bool
    file_hash: str


class WorkspaceState(Struct, frozen=True):
    records: dict[str, TrustRecord] = {}
    setup_complete: bool = False

    def trust(self, name: str, content: bytes | None) -> Trust:
        """Of the file as it is, or as it would be after an edit. None stands for no file."""
        record = self.records.get(name)
        if record is None:
            return Trust.FINE
        if record.untrusted:
            return Trust.UNTRUSTED
        return Trust.FINE if record.file_hash == content_hash(content or b"") else Trust.AT_RISK


def _sha256(text: str | Path) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def read_workspace_state(agent: Agent, workspace: Path) -> WorkspaceState:
    if not agent.release.traits.trust_in_database:
        marks = (workspace / "openclaw-workspace-state.json", workspace / ".openclaw/workspace-state.json")
        return WorkspaceState(setup_complete=any("CompletedAt" in small_text(mark) for mark in marks))
    path = agent.profile.state_dir / "state" / "openclaw.sqlite"
    if is_absent(path):
        return WorkspaceState()
    key = _sha256(real(workspace))
    records = {}
    try:
        with reading(path) as database:
            for name in GUARDED:
                row = database.execute(
                    "SELECT value_json FROM plugin_state_entries"
                    " WHERE plugin_id = 'core:memory-artifact-provenance'"
                    " AND namespace = 'workspace-files' AND entry_key = ?",
                    (f"{key}:{_sha256(name)}",),
                ).fetchone()
                if row:
                    value = json.loads(row[0])
                    untrusted = {"agent": False, "untrusted": True}[value["originClass"]]
                    records[name] = TrustRecord(untrusted, value["fileHash"])
            query = "SELECT 1 FROM workspace_setup_state WHERE workspace_key = ? AND setup_completed_at != ''"
            complete = (
                has_table(database, "workspace_setup_state") and database.execute(query, (key,)).fetchone()
            )
    except (sqlite3.Error, ValueError, KeyError, TypeError) as error:
        raise Unlearned(Reason.TRUST_UNREADABLE, f"{path}: {error}") from error
    return WorkspaceState(records, bool(complete))
