"""Looking at paths that may be anything: absent, out of reach, a pipe, a placeholder, a huge thing."""

import errno
import os
import stat
from collections.abc import Callable
from pathlib import Path

from memlight.model.language import _

MAX_FILE_BYTES = 64 * 2**20


def look(path: str | Path, *, follow: bool = True) -> os.stat_result | OSError | None:
    """Stats a path. None only where nothing is there; the error where that cannot be told."""
    try:
        return os.stat(path, follow_symlinks=follow)
    except (FileNotFoundError, NotADirectoryError, ValueError):  # no file has a NUL in its name
        return None
    except OSError as error:
        return error


def is_absent(path: str | Path) -> bool:
    """Whether the path is known not to exist. A broken link exists, and so may what is unreadable."""
    return look(path, follow=False) is None


def _is(kind: Callable[[int], bool], found: os.stat_result | OSError | None) -> bool:
    return isinstance(found, os.stat_result) and kind(found.st_mode)


# Each of these is true only of what was seen to be so. Its opposite does not mean "absent".


def is_file(path: str | Path) -> bool:
    return _is(stat.S_ISREG, look(path))


def is_folder(path: str | Path) -> bool:
    return _is(stat.S_ISDIR, look(path))


def is_link(path: str | Path) -> bool:
    return _is(stat.S_ISLNK, look(path, follow=False))


def is_pipe(path: str | Path) -> bool:
    return _is(stat.S_ISFIFO, look(path))


def require_reachable(path: str | Path) -> None:
    """Raises the OSError that keeps it from being told whether anything is there."""
    if isinstance(found := look(path), OSError):
        raise found


def listing(folder: str | Path) -> list[str]:
    """The names in a folder, or none if it is absent. Raises OSError if it cannot be read."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


# Reading a file with this macOS flag would start a download.
_DATALESS = 0x40000000


def read_with_status(path: str | Path, limit: int = MAX_FILE_BYTES) -> tuple[bytes, os.stat_result]:
    """Raises OSError for anything but a regular file within the limit, and never blocks on a pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, _("it is not a regular file"))
        if getattr(status, "st_flags", 0) & _DATALESS:
            raise OSError(errno.ENODATA, _("it is only in the cloud"))
        if status.st_size > limit:
            raise OSError(errno.EFBIG, _("it is larger than {size} MB", size=limit // 2**20))
        content = os.read(descriptor, status.st_size + 1)
        # The files under /proc claim to be empty.
        while len(content) < (status.st_size or limit) and (more := os.read(descriptor, 2**20)):
            content += more
        return content, status
    finally:
        os.close(descriptor)


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    return read_with_status(path, limit)[0]


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    """Reads text as OpenClaw does: the BOM and CRs stay, and broken bytes become U+FFFD."""
    return read_bytes(path, limit).decode("utf-8", "replace")


def small_text(path: str | Path) -> str:
    """Reads an optional helper file. Empty when it cannot be read."""
    try:
        return read_text(path, 2**20)
    except (OSError, ValueError):
        return ""


def names_in(folder: Path) -> list[str]:
    """The names in a folder that is only worth a try. Empty when it cannot be read."""
    try:
        return listing(folder)
    except OSError:
        return []


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
