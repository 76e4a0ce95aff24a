"""Reading files that may be anything: a pipe, a device, a placeholder, a huge thing."""

import errno
import hashlib
import os
import stat
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from memlight.model.language import _
from memlight.openclaw.limits import MAX_FILE_BYTES

# Reading a file with this macOS flag would start a download.
_DATALESS = 0x40000000


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Raises OSError for anything but a regular file within the limit, and never blocks on a pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, _("it is not a regular file"))
        if getattr(status, "st_flags", 0) & _DATALESS:
            raise OSError(errno.ENODATA, _("it is only in the cloud"))
        if status.st_size > limit:
            raise OSError(errno.EFBIG, _("it is larger than {size} MB").format(size=limit // 2**20))
        content = os.read(descriptor, status.st_size + 1)
        while len(content) < status.st_size and (more := os.read(descriptor, status.st_size)):
            content += more
        return content
    finally:
        os.close(descriptor)


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    """As OpenClaw decodes it: the BOM and CRs stay, and broken bytes become U+FFFD."""
    return read_bytes(path, limit).decode("utf-8", "replace")


def small_text(path: str | Path) -> str:
    """For optional helper files: empty when it cannot be read."""
    try:
        return read_text(path, 2**20)
    except (OSError, ValueError):
        return ""


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def content_hash(raw: bytes) -> str:
    """OpenClaw hashes the decoded text, not the bytes."""
    return hashlib.sha256(raw if raw.isascii() else raw.decode("utf-8", "replace").encode()).hexdigest()


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


class Kind(StrEnum):
    ABSENT = "absent"
    REGULAR = "regular"
    SYMLINK = "symlink"
    HARD_LINK = "hard_link"
    FINDER_ALIAS = "finder_alias"
    FOLDER = "folder"
    SPECIAL = "special"


class RootFile(Struct, frozen=True):
    """A file at the top of a workspace. `content` is None when `error` kept it from being read."""

    path: Path
    kind: Kind
    content: bytes | None = None
    error: OSError | None = None
    status: os.stat_result | None = None

    @property
    def text(self) -> str:
        return (self.content or b"").decode("utf-8", "replace")


def root_file(workspace: Path, name: str, listing: frozenset[str]) -> RootFile:
    """Goes by the listing, because OpenClaw matches the name exactly even where the disk ignores case."""
    path = workspace / name
    try:
        status = path.lstat() if name in listing else None
    except FileNotFoundError:
        status = None
    if status is None:
        return RootFile(path, Kind.ABSENT)
    if not stat.S_ISREG(status.st_mode):
        kinds = {stat.S_IFLNK: Kind.SYMLINK, stat.S_IFDIR: Kind.FOLDER}
        return RootFile(path, kinds.get(stat.S_IFMT(status.st_mode), Kind.SPECIAL), status=status)
    kind = Kind.HARD_LINK if status.st_nlink > 1 else Kind.REGULAR
    try:
        content = read_bytes(path)
    except OSError as error:
        return RootFile(path, kind, error=error, status=status)
    is_alias = content.startswith(b"book\0\0\0\0mark")
    return RootFile(path, Kind.FINDER_ALIAS if is_alias else kind, content, status=status)
