"""Tells cheaply whether a file or folder has changed."""

import os
from pathlib import Path

from memlight.files.paths import MAX_FILE_BYTES, look, read_with_status

_MOST_HELD_BYTES = 16 * 2**20
Stamp = tuple[int, int, int, int] | None


def _of(status: os.stat_result | OSError | None) -> Stamp:
    if not isinstance(status, os.stat_result):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def stamp(path: str | Path) -> Stamp:
    """Changes whenever the file does. The time of the last change comes last."""
    return _of(look(path))


class FileCache:
    """Reads files once, as far as memory allows, and tells whether any has changed since."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._contents: dict[str, bytes] = {}
        self._room = _MOST_HELD_BYTES

    def note(self, path: str) -> None:
        """Notes a path's stamp without reading it. For a folder, call this before listing it."""
        if path not in self._stamps:
            self._stamps[path] = stamp(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if path in self._contents:
            return self._contents[path]
        try:
            content, status = read_with_status(path, limit)
        except OSError:
            self.note(path)
            raise
        self._stamps.setdefault(path, _of(status))
        if len(content) <= self._room:
            self._contents[path], self._room = content, self._room - len(content)
        return content

    def is_current(self) -> bool:
        return all(stamp(path) == seen for path, seen in self._stamps.items())
