"""What the owner should hear about Memlight's own files. None of it stops a diagnosis."""

import errno
import threading
from pathlib import Path

from memlight.model.language import _
from memlight.model.work import Refused


class UnusableFile(Refused):
    """One of Memlight's own files cannot be read or written."""


class Notices:
    def __init__(self) -> None:
        self._told: dict[str, bool] = {}
        self._lock = threading.Lock()

    def add(self, sentence: str) -> None:
        with self._lock:
            self._told.setdefault(sentence, False)

    def take(self) -> tuple[str, ...]:
        """Returns the new sentences. Each is given once, however often its cause is met."""
        with self._lock:
            pending = tuple(sentence for sentence, told in self._told.items() if not told)
            self._told = dict.fromkeys(self._told, True)
        return pending


def damaged(path: Path, kept: Path) -> str:
    return _("Memlight’s file {path} was damaged. It is kept as {kept}.", path=path, kept=kept.name)


def newer(path: Path) -> str:
    return _("{path} was written by a newer Memlight, and is left as it is.", path=path)


def unreadable(path: Path, error: OSError) -> str:
    return _("Memlight cannot read its file {path}: {cause}.", path=path, cause=error.strerror)


def unwritable(path: Path, error: OSError) -> str:
    """Says why a file cannot be written, in one sentence for a cause that stops every file."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _("The disk is full, so Memlight cannot save its own files.")
    if error.errno == errno.EROFS:
        return _("The disk is read-only, so Memlight cannot save its own files.")
    folder = Path(error.filename or path).parent
    return _("Memlight cannot save its own files in {path}: {cause}.", path=folder, cause=error.strerror)
