"""Other folders that may hold an agent's memory: parents, siblings, and the places of earlier releases."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.installation import Installation, misplaced_home
from memlight.engine.openclaw.agent.roster import Roster
from memlight.engine.openclaw.config.loader import as_text
from memlight.engine.openclaw.discovery.profiles import find_profiles
from memlight.engine.openclaw.memory.misplaced import mistaken_folders
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.openclaw.release import TESTED, Release
from memlight.files.paths import is_folder, names_in, real
from memlight.model.language import _

_LEGACY = (".openclaw/workspace", ".clawdbot/workspace", ".moldbot/workspace", "clawd", "openclaw", "molt")


def holds_memory(folder: Path) -> bool:
    return MEMORY in names_in(folder)


def workspaces_in_use(agent: Agent) -> set[Path]:
    installations = [agent.installation]
    hidden = agent.profile.without_own_home()
    for profile in find_profiles(agent.installation.environ):
        served = profile.service or ((gateway := profile.gateway()) and gateway.alive)
        left_behind = hidden and real(hidden.state_dir) == real(profile.state_dir) and not served
        if profile.exists and real(profile.state_dir) != real(agent.profile.state_dir) and not left_behind:
            installations.append(Installation(agent.installation.environ, profile))
    return {real(each.roster.workspace(member)) for each in installations for member in each.roster.members}


def _hidden_by_home(agent: Agent) -> list[Path]:
    """Where the agent worked before OPENCLAW_HOME was set."""
    if not (profile := agent.profile.without_own_home()):
        return []
    roster = Installation(agent.installation.environ, profile).roster
    member = roster.member(agent.id)
    if not member and agent.id == agent.installation.roster.first.id:
        member = roster.first
    return [roster.workspace(member)] if member else []


def _siblings(workspace: Path) -> list[Path]:
    """The folders beside it with a like name. An unrelated project is not this agent's memory."""

    def alike(name: str) -> bool:
        own = workspace.name.lower()
        return own.startswith(name) or name.startswith(own) or SequenceMatcher(None, own, name).ratio() >= 0.8

    return [workspace.parent / name for name in names_in(workspace.parent) if alike(name.lower())]


def _under_earlier_releases(agent: Agent) -> list[Path]:
    """Where the same settings led before an upgrade."""
    earlier = [Release("", number) for number in reversed(TESTED) if number < agent.release.number]
    rosters = [Roster(agent.profile, agent.config, release) for release in earlier]
    return [roster.workspace(member) for roster in rosters if (member := roster.member(agent.id))]


def _named_places(agent: Agent) -> list[Path]:
    named = (
        agent.config.get("agents", "defaults", "workspace"),
        agent.config.env.get("OPENCLAW_WORKSPACE_DIR"),
    )
    return [agent.profile.resolve(as_text(name)) for name in named if as_text(name)]


def _usual_places(agent: Agent) -> list[Path]:
    """The folders that a set-up's first agent may have had, but not one that was added later."""
    home, state = agent.profile.home, agent.profile.state_dir
    return [
        *_named_places(agent),
        home / ".openclaw" / f"workspace-{agent.profile.name}",
        state / "workspace",
        *(state / name for name in names_in(state) if name.startswith("workspace")),
        *(home / name for name in _LEGACY),
    ]


def other_memory_folders(agent: Agent, former: Iterable[str] = ()) -> list[Path]:
    """Other folders that may hold its memory, likeliest first, except other agents' folders."""
    usual, own = _usual_places(agent), f"workspace-{agent.id}"
    guesses = [
        *_under_earlier_releases(agent),
        *_named_places(agent),
        agent.workspace.parent,
        agent.profile.state_dir / own,
        *_siblings(agent.workspace),
        *mistaken_folders(agent),
        *usual,
    ]
    if agent.id != agent.installation.roster.first.id:
        named_after_it = re.compile(rf"{own}\b").match
        guesses = [folder for folder in guesses if folder not in usual or named_after_it(folder.name)]
    folders = [*map(Path, former), *_hidden_by_home(agent), *guesses]
    found = {real(folder): folder for folder in reversed(folders) if holds_memory(folder)}
    taken = workspaces_in_use(agent) | {real(agent.workspace)} if found else set()
    distinct = (folder for folder in dict.fromkeys(folders) if found.get(real(folder)) == folder)
    return [folder for folder in distinct if real(folder) not in taken]


def likely_cause(agent: Agent, intended: Path) -> str | None:
    roster = agent.installation.roster
    if real(intended) in map(real, _hidden_by_home(agent)):
        return misplaced_home(agent.profile)
    variable = agent.config.env.get("OPENCLAW_WORKSPACE_DIR", "")
    is_fixed = agent.release.traits.fixed_workspaces
    if variable and is_fixed and real(agent.profile.resolve(variable)) == real(intended):
        return _("This release of OpenClaw ignores OPENCLAW_WORKSPACE_DIR.")
    unowned = roster.explicit and len(roster.members) > 1
    if unowned and not agent.own("workspace") and real(intended) == real(roster.default_workspace):
        return _("Since a second agent joined the roster, OpenClaw gives this agent a new folder of its own.")
    if real(intended) in map(real, _under_earlier_releases(agent)):
        return _("Earlier releases of OpenClaw used that folder, and an upgrade changed the rule.")
    if "${" in str(agent.workspace):
        return _("The workspace setting uses a variable that is not set.")
    if re.search(r"\$\w", str(agent.workspace)):
        return _("OpenClaw fills in a variable only where it is written with braces, as in ${HOME}.")
    return None if is_folder(agent.workspace) else _("The folder that the settings name does not exist.")


def other_agents_folders(agent: Agent) -> dict[Path, str]:
    """The workspace of each other agent of the installation, with the agent's name."""
    roster = agent.installation.roster
    folders = {real(roster.workspace(member)): roster.name_of(member) for member in roster.members}
    folders.pop(real(agent.workspace), None)
    return folders
