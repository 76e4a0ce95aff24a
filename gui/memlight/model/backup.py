"""What a backup holds of one agent. The field names are stored in every backup."""

import re

from msgspec import Struct

from memlight.model.records import Tracked

MOST_FILES, LARGEST_FILE, LARGEST_AGENT = 200_000, 32 * 2**20, 256 * 2**20
# Each fits into one message to another machine.
PAGE_BYTES, PAGE_FILES = 4 * 2**20, 2000


class ExtraFolder(Struct, frozen=True):
    """A further folder or file that the agent searched."""

    path: str  # from the workspace if it is inside, else from `~` where possible
    pattern: str = ""
    stored_in: str = ""  # where the backup has its files, if it is outside the workspace


class BackedUpAgent(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    machine: str = ""  # empty for the computer that made the backup
    profile: str = ""
    release: str = ""
    untrusted: tuple[str, ...] = ()  # the files that OpenClaw had marked
    # For each startup file, the keys of the passages that are not OpenClaw's template, and of those sent.
    written: dict[str, tuple[str, ...]] = {}
    arrived: dict[str, tuple[str, ...]] = {}
    records: tuple[Tracked, ...] = ()
    budgets: tuple[int, int] = (0, 0)  # for each startup file, and for all
    extra_folders: tuple[ExtraFolder, ...] = ()
    finds_old_notes: bool = False  # they did not fade, or had undated copies
    has_loss: bool = False  # Memlight had seen a large loss that was still open

    @property
    def title(self) -> str:
        place = ": ".join(filter(None, (self.machine, self.profile if self.profile != "default" else "")))
        return f"{self.name} ({place})" if place else self.name


class AgentBackup(Struct, frozen=True):
    about: BackedUpAgent
    files: dict[str, bytes]


def is_safe_name(name: str) -> bool:
    """Whether a path stays inside its folder on any system, and is nothing hidden."""
    if re.search(r"(?:^|/)(?:[./]|$)|[\0-\x1f\\\ud800-\udfff]", name):
        return False
    return all(len(part) < 256 for part in name.encode().split(b"/"))
