"""Files and folders that only their owner can read."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from memlight.files.paths import is_absent, is_folder, look, read_bytes

# A journal entry holds files of up to 64 MB twice over.
_MOST_BYTES = 2**30


class DamagedFile(Exception):
    """A file is not what Memlight wrote."""


def make_private_folder(folder: Path) -> Path:
    if not is_folder(folder):
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def is_odd(path: Path) -> bool:
    """Whether a folder, pipe or device is in the place of a file."""
    found = look(path)
    return isinstance(found, os.stat_result) and not stat.S_ISREG(found.st_mode)


def read_private(path: Path) -> bytes | None:
    """Returns the content, or None if absent. Raises `DamagedFile` for what is not a regular file."""
    if is_odd(path):
        raise DamagedFile
    try:
        return read_bytes(path, _MOST_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None


def aside_name(path: Path, number: int = 1) -> Path:
    return path.with_suffix(".damaged" if number == 1 else f".damaged-{number}")


def set_aside(path: Path) -> Path:
    """Renames a damaged file to a name that is free, and returns that."""
    return path.rename(next(name for number in count(1) if is_absent(name := aside_name(path, number))))


def write_private(path: Path, content: bytes) -> None:
    """Replaces the file atomically, and has it on the disk before returning."""
    draft = make_private_folder(path.parent) / f".{path.name}.{os.urandom(6).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Excludes other threads and processes until its holder ends. If not `wait`, raises BlockingIOError."""
    make_private_folder(path.parent)
    if is_odd(path):
        path.rename(path.with_name(f"{path.name}.damaged-{os.urandom(3).hex()}"))
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)
