"""What OpenClaw does to a workspace when a session starts there, which a check must not set off."""

from collections.abc import Iterable

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import MEMORY, USER, read_workspace_state
from memlight.files.paths import names_in

RULES, FIRST_RUN = "AGENTS.md", "BOOTSTRAP.md"
_NO_CONTENT = {".DS_Store", ".git", ".openclaw", "openclaw-workspace-state.json"}
_PROFILE = {"SOUL.md", "IDENTITY.md", USER}
_MEMORIES = {MEMORY, NOTES_FOLDER}


def is_empty(agent: Agent) -> bool:
    """Whether the folder is empty. A test note there, once gone, blocks all turns for a day."""
    return _NO_CONTENT.issuperset(names_in(agent.workspace))


def _set_up(agent: Agent) -> bool:
    return read_workspace_state(agent, agent.workspace).setup_complete


def would_be_seeded(agent: Agent) -> bool:
    """Whether a session through the gateway could write OpenClaw's starter files, or delete BOOTSTRAP.md."""
    names = set(names_in(agent.workspace))
    looks_set_up = names >= _PROFILE and FIRST_RUN not in names and names & {*_MEMORIES, ".git"}
    return agent.seeds_workspace and not (RULES in names and (looks_set_up or _set_up(agent)))


def ends_first_run(agent: Agent, written: Iterable[str]) -> bool:
    """Whether writing these files would tell OpenClaw that the first conversation is over.

    The next session then deletes BOOTSTRAP.md, and the agent never asks who it is.
    """
    names = set(names_in(agent.workspace))
    return (
        FIRST_RUN in names
        and not names & _MEMORIES
        and any(name.partition("/")[0] in _MEMORIES | _PROFILE for name in written)
        and agent.seeds_workspace
        and not agent.release.traits.loads_every_startup_file
        and not _set_up(agent)
    )
