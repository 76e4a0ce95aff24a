"""The memory files in the workspace's own git history. No program is started, so no hook can run."""

import stat
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.files.paths import is_file

_MOST_COMMITS = 200
_MOST_BYTES = 64 * 2**20


def _files(store: Any, tree: bytes, prefix: str, seen: set[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    for name, mode, id in store[tree].iteritems():
        path = prefix + name.decode("utf-8", "replace")
        if (path, id) not in seen and name not in (b".", b"..") and b"/" not in name:
            seen.add((path, id))
            if stat.S_ISDIR(mode) and (prefix or path == NOTES_FOLDER):
                yield from _files(store, id, f"{path}/", seen)
            elif stat.S_ISREG(mode) and path.endswith(".md"):
                yield path, id


def committed(workspace: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, datetime, bytes]]:
    """Yields each committed text once, newest first, for as long as the repository is readable."""
    if not is_file(workspace / ".git" / "HEAD"):
        return
    from dulwich import errors
    from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

    seen: set[tuple[str, bytes]] = set()
    room = _MOST_BYTES
    unreadable = (
        errors.NotGitRepository,
        errors.FileFormatException,
        errors.MissingCommitError,
        errors.ChecksumMismatch,
        UnsupportedExtension,
        UnsupportedVersion,
    )
    try:
        with Repo(str(workspace)) as repository:
            store: Any = repository.object_store
            for entry in repository.get_walker(max_entries=_MOST_COMMITS):
                at = datetime.fromtimestamp(entry.commit.commit_time, UTC)
                for path, id in _files(store, entry.commit.tree, "", seen):
                    if wanted(path):
                        content = store[id].as_raw_string()
                        if (room := room - len(content)) < 0:
                            return
                        yield path, at, content
    except (*unreadable, OSError, LookupError, ValueError, AssertionError, zlib.error):
        return
