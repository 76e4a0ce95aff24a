"""Reading files that may be anything: a pipe, a device, a placeholder, a huge thing."""

import hashlib
import os
import stat
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from memlight.files.paths import read_bytes

MAX_FILES = 200_000
MAX_CONFIG_BYTES = 8 * 2**20
MAX_INCLUDE_DEPTH = 10
MAX_INCLUDED_FILES = 500
MAX_OUTPUT_BYTES = 32 * 2**20


def content_hash(raw: bytes) -> str:
    """Hashes as OpenClaw does: the decoded text, not the bytes."""
    return hashlib.sha256(raw if raw.isascii() else raw.decode("utf-8", "replace").encode()).hexdigest()


class FileKind(StrEnum):
    ABSENT = "absent"
    REGULAR = "regular"
    SYMLINK = "symlink"
    HARD_LINK = "hard_link"
    FINDER_ALIAS = "finder_alias"
    FOLDER = "folder"
    SPECIAL = "special"


class RootFile(Struct, frozen=True):
    """A startup file. `content` is None when `error` kept it from being read."""

    path: Path
    kind: FileKind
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
    except (FileNotFoundError, NotADirectoryError):
        status = None
    if status is None:
        return RootFile(path, FileKind.ABSENT)
    if not stat.S_ISREG(status.st_mode):
        kinds = {stat.S_IFLNK: FileKind.SYMLINK, stat.S_IFDIR: FileKind.FOLDER}
        return RootFile(path, kinds.get(stat.S_IFMT(status.st_mode), FileKind.SPECIAL), status=status)
    kind = FileKind.HARD_LINK if status.st_nlink > 1 else FileKind.REGULAR
    try:
        content = read_bytes(path)
    except OSError as error:
        return RootFile(path, kind, error=error, status=status)
    is_alias = content.startswith(b"book\0\0\0\0mark")
    return RootFile(path, FileKind.FINDER_ALIAS if is_alias else kind, content, status=status)
