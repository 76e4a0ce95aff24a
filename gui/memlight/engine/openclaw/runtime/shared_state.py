"""A throw-away state folder with OpenClaw's real trust records, for releases that save every session."""

import json
import time
import uuid
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.database import has_table
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.trust import DATABASE, trust_database
from memlight.model.language import _
from memlight.model.vocabulary import Reason


def finished_subagents(agent: Agent) -> list[str]:
    """The finished subagents' sessions. Raises while one runs: a second OpenClaw would take it."""
    with trust_database(agent) as database:
        query = "SELECT CAST(child_session_key AS TEXT), cleanup_completed_at FROM subagent_runs"
        runs = database.execute(query).fetchall() if database and has_table(database, "subagent_runs") else []
    if not all(finished for _session, finished in runs):
        raise CheckUnavailable(
            Reason.NO_SAFE_PROBE, _("A sub-agent is still at work. Wait until it is done.")
        )
    return [session for session, _finished in runs]


def share_records(agent: Agent, state_folder: Path) -> None:
    """Links the real trust records into `state_folder`, where the session itself then stays."""
    stores: dict[str, dict[str, object]] = {}
    # OpenClaw forgets a sub-agent's run if it finds no session for it.
    for session in finished_subagents(agent):
        owner = normal_id(session.partition(":")[2].partition(":")[0])
        entry = {"sessionId": str(uuid.uuid4()), "updatedAt": int(time.time() * 1000)}
        stores.setdefault(owner, {})[session] = entry
    state_folder.mkdir()
    (state_folder / DATABASE.parent).symlink_to(agent.profile.state_dir / DATABASE.parent)
    for owner, store in stores.items():
        path = state_folder / "agents" / owner / "sessions" / "sessions.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(store))
