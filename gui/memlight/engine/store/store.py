"""Where each thing that Memlight keeps is, and what it holds."""

import hashlib
import os
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from memlight.files.document import Document
from memlight.files.environment import user_folders
from memlight.files.notices import Notices, damaged
from memlight.files.paths import names_in
from memlight.files.private import make_private_folder
from memlight.model.findings import OpaqueId
from memlight.model.language import _
from memlight.model.plan import Fingerprints
from memlight.model.records import Tracked
from memlight.model.target import Target


class Settings(Struct, frozen=True, kw_only=True):
    program: str | None = None
    state_dirs: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"
    geometry: bytes = b""


class Preferences(Struct, frozen=True, kw_only=True):
    """What the owner has said about one agent."""

    confirmed_workspace: str | None = None
    no_memory: bool = False
    dismissed_notes: tuple[str, ...] = ()
    records: tuple[Tracked, ...] = ()
    dismissed_saves: tuple[str, ...] = ()  # opaque ids of messages
    trusted_groups: tuple[str, ...] = ()
    dropped_paths: tuple[str, ...] = ()  # keys of the searched paths that were meant to go
    old_notes: Literal["copied", "fading"] | None = None  # None until the owner has chosen
    copied_untrusted: tuple[str, ...] = ()  # the hashes of the untrusted notes that the owner has ticked


class Allowance(Struct, frozen=True):
    """The cost that the owner saw, and agreed to each week."""

    model: str
    tokens: int


class AgentSwitches(Struct, frozen=True, kw_only=True):
    """Switches for one agent. They are apart from `Preferences` so that no undo ever flips one."""

    canary_announced: bool = False
    keep_canary: bool = False
    read_chats: bool = True
    keep_versions: bool = True
    versions_chosen: bool = False  # the first release stored “off” without anyone having said so
    asks_by_itself: bool | None = None  # None until the owner has answered
    weekly_reminder: bool = True
    weekly_questions: Allowance | None = None


class LastAnswers(Struct, frozen=True):
    """What the agent's model said to the owner's questions."""

    tried_at: datetime | None = None
    problem: str = ""  # why not all were asked
    by_record: dict[str, tuple[datetime, str]] = {}


class SearchedPath(Struct, frozen=True):
    """A folder or file that is, or was, in the agent's `extraPaths`."""

    path: str
    pattern: str = ""
    listed: bool = False
    returns: int = 0  # how often it was listed again

    @property
    def key(self) -> str:
        """An id that changes after each return, so that the owner's answer holds for one drop only."""
        return f"{self.returns} {self.path}"


class CopiedNotes(Struct, frozen=True):
    """The daily notes as they were when their copies were last brought up to date."""

    days: dict[str, date] = {}  # by the start of each note's hash
    count: int = 0  # of the copies
    first_day: date | None = None  # set where there was no room for the notes before it


class LastSeen(Struct, frozen=True, kw_only=True):
    """What earlier checks saw of one agent."""

    workspace: str | None = None
    former_workspaces: tuple[str, ...] = ()
    release: str | None = None  # the last one seen in order, unless a fault has begun under it
    searched_paths: tuple[SearchedPath, ...] = ()
    reminded_at: float = 0  # of the changes that wait
    refused_sync: str = ""  # `AgentSnapshot.unindexed_digest` when the provider last refused to index


class ReleaseBaseline(Struct, frozen=True, kw_only=True):
    """How an agent stood under one release of OpenClaw, to compare with after an update."""

    release: str
    workspace: str
    budgets: tuple[int, int]  # for each file, and for all
    whole: tuple[str, ...]  # the startup files that arrived uncut
    sizes: dict[str, int]  # of the startup files, in characters
    notes: int
    searches: bool
    failing: tuple[str, ...]  # the layers


class ReleaseHistory(Struct, frozen=True):
    now: ReleaseBaseline | None = None
    before_update: ReleaseBaseline | None = None
    is_told: bool = True


class Leftovers(Struct, frozen=True, kw_only=True):
    """What a check has put into OpenClaw, noted beforehand so that it is removed after a kill."""

    canary: str | None = None
    canary_folder_made: bool = False
    sessions: tuple[str, ...] = ()


class SettledLosses(Struct, frozen=True):
    """The losses that the owner has dealt with."""

    versions: tuple[str, ...] = ()


class OpenLosses(Struct, frozen=True):
    """The characters of each open loss by its id, kept apart so that a damaged ledger drops none."""

    characters: dict[str, int] = {}


class _Ids(Struct, frozen=True):
    numbers: dict[str, int] = {}


_WITHOUT_SETTINGS = _("Memlight uses its default settings, and may need to be shown where OpenClaw is.")
_WITHOUT_IDS = _("New receipts use other ids than earlier ones.")
_WITHOUT_PREFERENCES = _("The records that you tracked and the workspace that you confirmed are not checked.")
_WITHOUT_SWITCHES = _("This agent’s switches, such as keeping versions, are at their defaults.")
_WITHOUT_SEEN = _("Memlight cannot tell whether the workspace has moved since the last check.")
_WITHOUT_LEFTOVERS = _("A test note or test chat of an earlier check may have stayed behind.")
_WITHOUT_FORGOTTEN = _("What you had Memlight forget may be offered back from git or a chat.")
_WITHOUT_LOSSES = _("A loss of text that you have dealt with may be told again.")
_WITHOUT_OPEN_LOSSES = _("Memlight writes it anew at the next check.")


class AgentStore:
    def __init__(self, folder: Path, notices: Notices | None = None) -> None:
        self.folder = folder
        self.notices = told = notices or Notices()
        self.preferences = Document(folder / "preferences.json", Preferences, told, loss=_WITHOUT_PREFERENCES)
        self.switches = Document(folder / "habits.json", AgentSwitches, told, loss=_WITHOUT_SWITCHES)
        self.copied = Document(folder / "copied.json", CopiedNotes, told)
        self.answers = Document(folder / "answers.json", LastAnswers, told)
        self.seen = Document(folder / "seen.json", LastSeen, told, loss=_WITHOUT_SEEN)
        self.releases = Document(folder / "releases.json", ReleaseHistory, told)
        self.leftovers = Document(folder / "leftovers.json", Leftovers, told, loss=_WITHOUT_LEFTOVERS)
        self.forgotten = Document(folder / "forgotten.json", Fingerprints, told, loss=_WITHOUT_FORGOTTEN)
        self.losses = Document(folder / "losses.json", SettledLosses, told, loss=_WITHOUT_LOSSES)
        self.open_losses = Document(folder / "open-losses.json", OpenLosses, told, loss=_WITHOUT_OPEN_LOSSES)


class Store:
    def __init__(self, config_dir: Path, data_dir: Path) -> None:
        self.config_dir = config_dir
        self.data_dir = data_dir
        self.notices = Notices()
        self.settings = Document(config_dir / "settings.json", Settings, self.notices, loss=_WITHOUT_SETTINGS)
        self._ids = Document(data_dir / "ids.json", _Ids, self.notices, loss=_WITHOUT_IDS)
        self._unsaved_ids: dict[str, int] = {}

    @classmethod
    def for_this_user(cls) -> "Store":
        return cls(*user_folders())

    def take_notices(self) -> tuple[str, ...]:
        """What has gone wrong with Memlight's own files. Each sentence is given once."""
        with suppress(OSError):
            # Earlier releases leave this mark for damage that they found and did not tell.
            (self.data_dir / "history.notice").unlink()
            self.notices.add(damaged(self.data_dir / "history.sqlite", self.data_dir / "history.damaged"))
        return self.notices.take()

    def agent(self, target: Target) -> AgentStore:
        name = _digest(f"{target.state_dir.resolve()}\0{target.agent}")
        return AgentStore(self.data_dir / "agents" / name, self.notices)

    def all_agents(self) -> list[AgentStore]:
        folder = self.data_dir / "agents"
        return [AgentStore(folder / name, self.notices) for name in names_in(folder)]

    def profile_folder(self, target: Target) -> Path:
        return make_private_folder(self.data_dir / "profiles" / _digest(str(target.state_dir.resolve())))

    def opaque_id(self, name: str) -> OpaqueId:
        """A stored random id for a name, which unlike a digest cannot be guessed from the name."""
        key = _digest(name)
        numbers = self._ids.load().numbers
        if key not in numbers:
            fresh = self._unsaved_ids.setdefault(key, int.from_bytes(os.urandom(8)) >> 1)
            numbers = self._ids.update_if_possible(lambda ids: _Ids({key: fresh, **ids.numbers})).numbers
        return OpaqueId(numbers[key])


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:24]
