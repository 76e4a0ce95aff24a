"""Tells cheaply whether a file or folder has changed."""

import os
from pathlib import Path

from memlight.files.looking import look

Stamp = tuple[int, int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """Changes whenever the file does. The time of the last change comes last."""
    status = look(path)
    if not isinstance(status, os.stat_result):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
