"""What OpenClaw does to a workspace when a session starts there, which a check must not set off."""

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.memory.trust import USER, read_workspace_state
from memlight.files.looking import names_in

_NO_CONTENT = {".DS_Store", ".git", ".openclaw", "openclaw-workspace-state.json"}
_FIRST_RUN_FILES = {"SOUL.md", "IDENTITY.md", USER, "BOOTSTRAP.md"}


def is_empty(agent: Agent) -> bool:
    """Once OpenClaw has seen even a test note there, it refuses all turns for a day when the note is gone."""
    return _NO_CONTENT.issuperset(names_in(agent.workspace))


def would_be_seeded(agent: Agent) -> bool:
    """Whether a session through the gateway would write OpenClaw's starter files."""
    if agent.config.get("agents", "defaults", "skipBootstrap") is True:
        return False
    names = set(names_in(agent.workspace))
    settled = names >= _FIRST_RUN_FILES or read_workspace_state(agent, agent.workspace).setup_complete
    return "AGENTS.md" not in names or not settled
