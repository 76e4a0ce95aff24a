"""The profiles and agents on this machine, and the owner's ways to help find them."""

from pathlib import Path

from memlight.api.agents import AgentEntry, AgentOverview, ProfileEntry
from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.discovery.profiles import find_profiles, is_selected, profile_at
from memlight.engine.openclaw.discovery.program import is_program
from memlight.engine.services import Services
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.work import Refused


def _entry(installation: Installation) -> ProfileEntry:
    profile, roster = installation.profile, installation.roster
    members = sorted(roster.members, key=lambda member: member is not roster.default)
    agents = tuple(
        AgentEntry(Target(profile.state_dir, member.id), roster.name_of(member)) for member in members
    )
    problem = installation.problem
    token = token_name(Target(profile.state_dir, ""))
    return ProfileEntry(profile.name, profile.state_dir, str(problem) if problem else None, agents, token)


def overview(services: Services) -> AgentOverview:
    settings = services.store.settings.load()
    profiles = find_profiles(services.environ, settings.state_dirs)
    installations = [Installation(services.environ, profile, settings.program) for profile in profiles]
    program = min(installations, key=lambda each: not each.profile.exists).program
    return AgentOverview(
        profiles=tuple(_entry(each) for each in installations if each.profile.exists),
        program=str(program.path) if program else None,
        release=program.release.label if program and program.release else None,
        looked_in=tuple(str(profile.state_dir) for profile in profiles),
        program_was_chosen=bool(settings.program),
        added_folders=settings.state_dirs,
        theme=settings.theme,
        geometry=settings.geometry,
    )


def choose_target(services: Services, profile_name: str | None, agent: str | None) -> Target:
    """Chooses a profile and an agent, by default those that OpenClaw itself would use."""
    settings = services.store.settings.load()
    profiles = find_profiles(services.environ, settings.state_dirs)
    named = [profile for profile in profiles if profile_name in (None, profile.name, str(profile.state_dir))]
    if not named:
        message = _("There is no profile “{name}”. There are: {names}.")
        raise Refused(
            message.format(name=profile_name, names=", ".join(profile.name for profile in profiles))
        )
    if not profile_name and not is_selected(services.environ):
        # Nothing points to the usual folder, so an empty one gives way to the set-up that there is.
        named.sort(key=lambda profile: not profile.exists)
    if agent:
        return Target(named[0].state_dir, agent.lower())
    return _entry(Installation(services.environ, named[0], settings.program)).agents[0].target


def add_state_dir(services: Services, folder: Path) -> None:
    # Hidden folders are hard to pick in a dialog, so the folder above one does too.
    for candidate in (real(folder) / ".openclaw", real(folder)):
        if profile_at(services.environ, candidate).exists:
            added = (*services.store.settings.load().state_dirs, str(candidate))
            services.store.settings.set(state_dirs=tuple(dict.fromkeys(added)))
            return
    message = _("{path} holds no OpenClaw set-up. Choose the folder that has openclaw.json in it.")
    raise Refused(message.format(path=folder))


def choose_program(services: Services, file: Path) -> None:
    if not is_program(Path(file)):
        raise Refused(_("{path} is not a program that can be started.", path=file))
    services.store.settings.set(program=str(file))


def token_name(target: Target) -> str:
    return f"gateway:{real(target.state_dir)}"
