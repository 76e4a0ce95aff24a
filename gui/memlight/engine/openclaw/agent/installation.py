"""One set-up of OpenClaw, and the way to one agent's part of its config."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import structs

from memlight.engine.openclaw.agent.elsewhere import sign_in_lock, sign_of_elsewhere
from memlight.engine.openclaw.agent.roster import Member, Roster
from memlight.engine.openclaw.config.loader import Config, Key, as_text, dig, load_config
from memlight.engine.openclaw.discovery.profiles import Profile
from memlight.engine.openclaw.discovery.program import Program, find_programs
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.release import NEWEST, parse_release
from memlight.files.paths import is_absent
from memlight.model.language import _
from memlight.model.vocabulary import Reason


def misplaced_home(profile: Profile) -> str:
    return _(
        "OPENCLAW_HOME is set to {home}, so OpenClaw keeps a second set-up inside that folder. "
        "The variable should name the folder above it, or not be set.",
        home=profile.home,
    )


class Installation:
    """A profile with its program and config. An unusable config reads as empty, with a `problem`."""

    def __init__(
        self,
        environ: Mapping[str, str],
        profile: Profile,
        chosen_program: str | None = None,
        as_release: str | None = None,
    ) -> None:
        self.environ, self.profile = environ, profile
        self.programs = find_programs(environ, profile, chosen_program)
        self.program: Program | None = self.programs[0] if self.programs else None
        self.problem: CheckUnavailable | None = None
        try:
            self.config = load_config(profile)
        except CheckUnavailable as problem:
            self.config, self.problem = Config({}, {}, {}, profile.env), problem
        last_used = parse_release(self.config.get("meta", "lastTouchedVersion"))
        self.known_release = (self.program and self.program.release) or last_used
        self.release = self.known_release or NEWEST
        if other := parse_release(as_release):
            self.release = self.known_release = structs.replace(other, stored_by=self.release.number)
        self.roster = Roster(profile, self.config, self.release)
        workspaces = map(self.roster.workspace, self.roster.members)
        if sign := sign_of_elsewhere(profile, self.config, workspaces):
            self.problem = CheckUnavailable(Reason.RUNS_ELSEWHERE, sign)
        elif self.known_release and self.release.tested and (rejection := self.roster.rejection()):
            message = _("OpenClaw will refuse the settings in {path}. {why}")
            self.problem = CheckUnavailable(
                Reason.CONFIG_UNREADABLE, message.format(path=profile.config_path, why=rejection)
            )
        elif not profile.exists:
            message = _("There is no OpenClaw set-up in {path}.", path=profile.state_dir)
            if profile.without_own_home():
                message += " " + misplaced_home(profile)
            self.problem = CheckUnavailable(Reason.OPENCLAW_NOT_FOUND, message)

    def why_elsewhere(self) -> str | None:
        """Why it seems to run elsewhere. The lock is read anew, since a container may have started."""
        if self.problem and self.problem.reason is Reason.RUNS_ELSEWHERE:
            return str(self.problem)
        return sign_in_lock(self.profile)


class AgentSettings:
    def __init__(self, installation: Installation, agent_id: str) -> None:
        self.installation, self.id = installation, agent_id
        self.profile = installation.profile
        self.config = installation.config
        self.release = installation.release
        member = installation.roster.member(agent_id)
        self.problem = installation.problem
        if not member and not self.problem:
            self.problem = CheckUnavailable(Reason.AGENT_NOT_FOUND, agent_id)
        self.member = member or Member(agent_id, ("agents", "entries", agent_id), {})
        self.workspace = installation.roster.workspace(self.member)

    @property
    def name(self) -> str:
        return self.installation.roster.name_of(self.member)

    def require_here(self) -> None:
        if self.problem and self.problem.reason is Reason.RUNS_ELSEWHERE:
            raise self.problem

    def require_workspace(self) -> None:
        """Raises where the folder is no more than a guess, so that nothing is concluded from it."""
        self.require_here()
        unfilled = re.search(r"\$\{[^}/]*\}?", str(self.workspace))
        # Where the gateway lacks the variable too, it makes a folder of that very name.
        if unfilled and is_absent(self.workspace):
            message = _("The workspace setting uses {variable}, whose value Memlight cannot find.")
            raise CheckUnavailable(Reason.SETTING_NOT_UNDERSTOOD, message.format(variable=unfilled[0]))

    def workspace_for_service(self) -> tuple[Path, list[str]] | None:
        """Where the gateway's service works, and the variables that it lacks, if those make a difference."""
        written = f"{self.config.written.get('agents')} ${{OPENCLAW_WORKSPACE_DIR}}"
        lacking = sorted(self.profile.own_variables.intersection(re.findall(r"\$\{(\w+)\}", written)))
        if not lacking:
            return None
        env = {name: value for name, value in self.profile.env.items() if name not in lacking}
        profile = structs.replace(self.profile, env=env)
        roster = Roster(profile, load_config(profile), self.release)
        folder = roster.workspace(roster.member(self.id) or self.member)
        return None if folder == self.installation.roster.workspace(self.member) else (folder, lacking)

    def own(self, *keys: Key) -> Any:
        return dig(self.member.settings, *keys)

    def setting(self, *keys: Key) -> Any:
        own = self.own(*keys)
        return self.config.get("agents", "defaults", *keys) if own is None else own

    @property
    def model(self) -> str:
        model = self.setting("model")
        return as_text(model) or as_text(dig(model, "primary"))
