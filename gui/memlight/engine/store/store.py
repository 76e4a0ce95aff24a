"""Where each thing that Memlight keeps is, and what it holds."""

import hashlib
import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from memlight.files.document import Document
from memlight.files.folders import user_folders
from memlight.files.looking import is_folder
from memlight.files.private import make_private_folder
from memlight.model.findings import OpaqueId
from memlight.model.records import Tracked
from memlight.model.target import Target


class Settings(Struct, frozen=True, kw_only=True):
    program: str | None = None
    state_dirs: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"
    geometry: bytes = b""


class Preferences(Struct, frozen=True, kw_only=True):
    """What the operator has said about one agent."""

    confirmed_workspace: str | None = None
    no_memory: bool = False
    dismissed_notes: tuple[str, ...] = ()
    records: tuple[Tracked, ...] = ()


class Habits(Struct, frozen=True, kw_only=True):
    """Switches for one agent. They are apart from `Preferences` so that no undo ever flips one."""

    canary_announced: bool = False
    keep_canary: bool = False
    keep_versions: bool = False


class Seen(Struct, frozen=True, kw_only=True):
    """What earlier checks saw of one agent."""

    workspace: str | None = None
    former_workspaces: tuple[str, ...] = ()
    release: str | None = None


class Leftovers(Struct, frozen=True, kw_only=True):
    """Noted before it is made, so that what a killed check left in OpenClaw is removed at the next start."""

    canary: str | None = None
    canary_folder_made: bool = False
    sessions: tuple[str, ...] = ()


class _Ids(Struct, frozen=True):
    numbers: dict[str, int] = {}


class AgentStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.preferences = Document(folder / "preferences.json", Preferences)
        self.habits = Document(folder / "habits.json", Habits)
        self.seen = Document(folder / "seen.json", Seen)
        self.leftovers = Document(folder / "leftovers.json", Leftovers)

    def has_unfinished_work(self) -> bool:
        left = self.leftovers.load()
        if left.canary or left.sessions:
            return True
        if not is_folder(self.folder / "journal"):
            return False
        from memlight.engine.store.journal import Journal, Status

        return any(Journal(self).entries(Status.RUNNING))


class Store:
    def __init__(self, config_dir: Path, data_dir: Path) -> None:
        self.config_dir = config_dir
        self.data_dir = data_dir
        self.settings = Document(config_dir / "settings.json", Settings)
        self._ids = Document(data_dir / "ids.json", _Ids)

    @classmethod
    def for_this_user(cls) -> "Store":
        return cls(*user_folders())

    def agent(self, target: Target) -> AgentStore:
        name = _digest(f"{target.state_dir.resolve()}\0{target.agent}")
        return AgentStore(self.data_dir / "agents" / name)

    def profile_folder(self, target: Target) -> Path:
        return make_private_folder(self.data_dir / "profiles" / _digest(str(target.state_dir.resolve())))

    def opaque_id(self, name: str) -> OpaqueId:
        """Random rather than a digest, so it cannot be guessed from the name, with or without a keyring."""
        key = _digest(name)
        numbers = self._ids.load().numbers
        if key not in numbers:
            fresh = int.from_bytes(os.urandom(8)) >> 1
            numbers = self._ids.update(lambda ids: _Ids({key: fresh, **ids.numbers})).numbers
        return OpaqueId(numbers[key])


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:24]
