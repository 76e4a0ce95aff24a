"""The one walk of a folder tree."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path


def is_visible(folder: str) -> bool:
    """Whether a folder, given by its relative path, is neither hidden nor a project's libraries."""
    return not (name := folder.rpartition("/")[2]).startswith(".") and name != "node_modules"


def files_under(
    root: str | Path,
    enters: Callable[[str], bool] = is_visible,
    visited: Callable[[str, OSError | None], object] = lambda folder, error: None,
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All but the folders, each with its path from `root`: nearest the top first, and never through a link.

    `visited` hears of each folder, as "" or "a/b/", with the error if it could not be listed.
    """
    folders = deque([""])
    while folders:
        inner, entries, failure = folders.popleft(), [], None
        try:
            entries = sorted(os.scandir(os.path.join(root, inner)), key=lambda entry: entry.name)
        except OSError as error:
            failure = error
        visited(inner, failure)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield inner + entry.name, entry
            elif enters(inner + entry.name):
                folders.append(f"{inner}{entry.name}/")
