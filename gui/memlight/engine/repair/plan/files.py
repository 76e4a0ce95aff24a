"""What is at a path now, and the step that changes it."""

import os
import stat
from pathlib import Path

from memlight.files.paths import read_bytes
from memlight.model.language import _
from memlight.model.steps import ChangeFile, FileState, Regular, Symlink
from memlight.model.work import Refused

MAX_BYTES = 64 * 1024 * 1024
NEW_FILE_MODE = 0o600


def state_of(path: Path) -> FileState:
    """What is at a path. Never follows a link at `path` itself."""
    try:
        found = path.lstat()
        if stat.S_ISLNK(found.st_mode):
            return Symlink(os.readlink(path))
        _require_ordinary(path, found)
        # The flags and the second look cover a link or pipe that has taken the file's place meanwhile.
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            found = os.fstat(file.fileno())
            _require_ordinary(path, found)
            return Regular(file.read(), stat.S_IMODE(found.st_mode))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unreadable(path, error) from error


def content_of(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: os.PathLike[str] | str, error: OSError) -> Refused:
    return Refused(_("Memlight cannot read {path}: {cause}.", path=path, cause=error.strerror))


def _require_ordinary(path: Path, found: os.stat_result) -> None:
    if stat.S_ISDIR(found.st_mode):
        raise Refused(_("{path} is a folder, not a file.", path=path))
    if not stat.S_ISREG(found.st_mode):
        raise Refused(_("{path} is not an ordinary file.", path=path))
    if found.st_size > MAX_BYTES:
        raise Refused(_("{path} is larger than 64 MB, which is more than Memlight changes.", path=path))


def settled(path: Path) -> Path:
    """The same name, in its folder with all links resolved."""
    return Path(os.path.realpath(path.parent), path.name)


def change(label: str, path: Path, content: bytes | None, *, show_diff: bool = True) -> ChangeFile:
    """The step from what is there now to `content`; None deletes. A link is replaced, not written through."""
    path = settled(path)
    before = state_of(path)
    if content is not None and len(content) > MAX_BYTES:
        raise Refused(_("{path} would grow beyond 64 MB, which is more than Memlight changes.", path=path))
    mode = before.mode if isinstance(before, Regular) else NEW_FILE_MODE
    return ChangeFile(label, path, before, None if content is None else Regular(content, mode), show_diff)
