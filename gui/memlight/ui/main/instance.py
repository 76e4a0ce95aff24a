"""One window per user: a second launch raises the first and ends."""

import fcntl
import os
import socket
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memlight.files.private import make_private_folder

if TYPE_CHECKING:
    from PySide6.QtCore import QSocketNotifier

# Used from inside its folder, since a socket's whole path may hold only 104 bytes.
_SOCKET = "window.socket"


class Instance:
    """The one window of this user. Make it before any thread: it briefly changes the working folder."""

    def __init__(self, folder: Path) -> None:
        self.is_first = True
        self._lock: int | None = None
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._notifier: QSocketNotifier | None = None
        # Where the folder cannot hold a lock or a socket, two windows are better than none.
        with suppress(OSError):
            self._claim(make_private_folder(folder))

    def _claim(self, folder: Path) -> None:
        self._lock = os.open(folder / "window.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.is_first = False
        with chdir(folder):
            if self.is_first:
                Path(_SOCKET).unlink(missing_ok=True)
                self._socket.bind(_SOCKET)
            else:
                self._socket.sendto(b"!", _SOCKET)

    def on_second_launch(self, react: Callable[[], object]) -> None:
        from PySide6.QtCore import QSocketNotifier

        def knocked() -> None:
            with suppress(BlockingIOError):
                self._socket.recv(1)
                react()

        self._notifier = QSocketNotifier(self._socket.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(knocked)

    def close(self) -> None:
        if self._notifier:
            self._notifier.setEnabled(False)
        self._socket.close()
        if self._lock is not None:
            os.close(self._lock)
