"""Which agents there are, where to look for them, and watching them."""

from pathlib import Path

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.target import Target
from memlight.model.vocabulary import SessionKind


class AgentEntry(Struct, frozen=True):
    target: Target
    name: str


class ProfileEntry(Struct, frozen=True):
    name: str
    state_dir: Path
    problem: str | None
    agents: tuple[AgentEntry, ...]  # the default agent first
    token_name: str  # under which the desk keeps this profile's gateway token


class AgentOverview(Struct, frozen=True, kw_only=True):
    profiles: tuple[ProfileEntry, ...]
    program: str | None
    release: str | None
    looked_in: tuple[str, ...]
    program_was_chosen: bool
    added_folders: tuple[str, ...]
    theme: str
    geometry: bytes


class ListAgents(Request[AgentOverview], frozen=True):
    pass


class FindAgent(Request[Target], frozen=True):
    """Finds an agent, by default OpenClaw's default one, and recovers its interrupted work."""

    profile: str | None = None
    agent: str | None = None
    session_kind: SessionKind = SessionKind.MAIN
    expected_workspace: Path | None = None

    takes_long = True


class WatchAgents(Request[None], frozen=True):
    """Sets the agents that send `AgentChanged`, and recovers their interrupted work."""

    targets: tuple[Target, ...]

    takes_long = True


class ChangeSettings(Request[None], frozen=True, kw_only=True):
    """Changes the given settings, and leaves the others."""

    theme: str | None = None
    geometry: bytes | None = None
    program: Path | None = None
    forget_program: bool = False
    add_folder: Path | None = None
    forget_folder: str | None = None


class StartPractice(Request[None], frozen=True):
    """Makes the sample agents anew, for an engine that is started for practice, or removes them."""

    begin: bool
