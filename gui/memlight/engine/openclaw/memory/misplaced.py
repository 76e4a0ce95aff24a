"""Where people and agents put memory files by mistake. OpenClaw reads none of these places."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.files.paths import is_file, names_in, real

_DAILY = re.compile(r"\d{4}-\d\d-\d\d(-.+)?\.md")


def mistaken_folders(agent: Agent) -> list[Path]:
    """Folders that get taken for the workspace: OpenClaw's own for the agent, and its path inside itself."""
    own, workspace = agent.profile.state_dir / "agents" / agent.id, agent.workspace
    inner = os.path.relpath(workspace, agent.profile.home)
    nested = (workspace.name, inner, f"~/{inner}") if agent.profile.home in workspace.parents else ()
    return [own, own / "agent", own / "workspace", *(workspace / each for each in nested)]


def misplaced_notes(agent: Agent, workspace: Path, listing: frozenset[str]) -> Iterator[str]:
    """Their names, relative to the workspace."""
    yield from filter(_DAILY.fullmatch, sorted(listing))
    roster = agent.installation.roster
    parents = [*mistaken_folders(agent), *([agent.profile.state_dir] if agent.id == roster.first.id else [])]
    folders = [workspace / "memories", workspace / ".memory", *(each / "memory" for each in parents)]
    for folder in dict.fromkeys(folders):
        names = [name for name in names_in(folder) if name.endswith(".md") and is_file(folder / name)]
        workspaces = (real(roster.workspace(each)) for each in roster.members)
        if names and not (folder.name == "memory" and real(folder.parent) in workspaces):
            yield from (os.path.relpath(folder / name, workspace) for name in names)
