"""What leads from this computer to other machines, and what Memlight takes along when it leaves one."""

from msgspec import Struct

from memlight.api.request import Request


class MachineHint(Struct, frozen=True):
    """Where OpenClaw's own settings say that its agents run."""

    host: str = ""
    identity: str = ""
    container: str = ""
    tunnel_port: int | None = None  # a port here that ssh carries to them, from a host that is not named


class FindMachineHints(Request[tuple[MachineHint, ...]], frozen=True):
    pass


class LeaveMachine(Request[None], frozen=True, kw_only=True):
    """Removes Memlight's files from another machine. It is the last request to that engine."""

    program: bool  # removes the files that were sent there
    history: bool  # removes the history, the versions and the means to undo
