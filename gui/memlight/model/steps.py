"""The steps that a repair is made of: data that can be previewed, journalled, applied and reversed.

Tags and field names are stored in the journal: a change to one needs a migration there.
"""

from pathlib import Path

from msgspec import Struct


class Regular(Struct, frozen=True, tag="Regular"):
    content: bytes
    mode: int


class Symlink(Struct, frozen=True, tag="Link"):
    """A symbolic link itself, not what it points to."""

    target: str


FileState = Regular | Symlink | None  # None: nothing is there


class ChangeFile(Struct, frozen=True, tag="ChangeFile"):
    """Changes a file, only while `path` is still as `before`. Its folder has its links resolved."""

    label: str
    path: Path
    before: FileState
    after: FileState
    # Memlight's own files and config files are described by the label; a diff could show a secret.
    show_diff: bool = True
    # A rescued last copy: neither an undo nor a rollback takes it away again.
    lasting: bool = False
    # One of a pair that cancels out within the repair, which an undo need not repeat.
    passing: bool = False


class ChangeMode(Struct, frozen=True, tag="ChangeMode"):
    """Changes permissions alone, so it works on a file that cannot be read."""

    label: str
    path: Path
    before: int
    after: int


class MoveAside(Struct, frozen=True, tag="MoveAside"):
    """Renames anything, a folder too, to a name that must be free."""

    label: str
    path: Path
    destination: Path


# What OpenClaw's tool writes over the file on the way to deleting it.
CLEARING_TEXT = b"Memlight is about to put the reviewed text back.\n"


class ClearTrust(Struct, frozen=True, tag="ClearTrust"):
    """Has OpenClaw's tool delete the file, and with it its trust record; then puts `file` back."""

    label: str
    path: Path
    file: Regular
    was_trusted: bool = False  # the text from before the repair, which an undo brings back


class ApplySettings(Struct, frozen=True, tag="ApplySettings"):
    """Waits until a running gateway uses the config as it is on disk."""

    label: str
    restart: bool = False


class SyncCopies(Struct, frozen=True, tag="SyncCopies"):
    """Brings the undated copies in line with the daily notes, or removes them if none are wanted."""

    label: str
    # After an edit, any copies follow the notes, also those that were made for another agent in this folder.
    follows_an_edit: bool = False


class SyncIndex(Struct, frozen=True, tag="SyncIndex"):
    label: str
    rebuild: bool = False


class ChangeStore(Struct, frozen=True, tag="ChangeStore"):
    """Has a memory plugin's own tool add or delete a text. One that is deleted by its id cannot come back."""

    label: str
    plugin: str
    text: str = ""
    adds: bool = False
    memory_id: str = ""


FileStep = ChangeFile | ChangeMode | MoveAside
RuntimeStep = ClearTrust | ApplySettings | SyncCopies | SyncIndex | ChangeStore
Step = FileStep | RuntimeStep
