"""Taking an agent's memory out for a backup, and handing a backup in for a restore."""

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.backup import AgentBackup, BackedUpAgent
from memlight.model.target import Target


class BackupListing(Struct, frozen=True):
    about: BackedUpAgent
    startup: dict[str, bytes]  # read together with their trust marks
    notes: dict[str, str]  # each name in the backup, with its name for `ReadForBackup`
    warnings: tuple[str, ...]
    left_out: tuple[str, ...]  # files that cannot be backed up
    workspaces: dict[str, str]  # every agent of the installation: its name by its folder's real path


class ListForBackup(Request[BackupListing], frozen=True):
    target: Target
    seeks_secrets: bool = False

    takes_long = True
    shows_secrets = True


class ReadForBackup(Request[tuple[bytes | None, ...]], frozen=True):
    """Reads as many of the files as fit into one reply, in order. None stands for one that cannot be read."""

    target: Target
    names: tuple[str, ...]

    shows_secrets = True


class SendBackup(Request[int], frozen=True):
    """Hands in some of an agent's files, joining those under `handle`. Replies with `Choices.upload`."""

    part: AgentBackup
    handle: int | None = None
