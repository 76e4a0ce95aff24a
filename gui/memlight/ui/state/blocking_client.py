"""Lets work on a thread send requests through one of the window's engines."""

import queue
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from memlight.api.request import Request
from memlight.model.work import Cancelled, Job, Refused
from memlight.ui.state.worker import Worker

R = TypeVar("R")


class BlockingClient(QObject):
    """Make it on the GUI thread, and call it from any other."""

    _wanted = Signal(object)

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self._worker = worker
        self._wanted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def of(cls, worker: Worker) -> "BlockingClient":
        return worker.findChild(cls) or cls(worker)

    def _run(self, start: Callable[[], object]) -> None:
        start()

    def call(self, request: Request[R], job: Job) -> R:
        ends: queue.SimpleQueue[tuple[R] | Exception] = queue.SimpleQueue()
        self._wanted.emit(
            lambda: self._worker.start(
                request,
                lambda reply: ends.put((reply,)),
                lambda cause: ends.put(Refused(cause)),
                cancelled=lambda: ends.put(Cancelled()),
            )
        )
        while True:
            job.stop_if_cancelled()
            with suppress(queue.Empty):
                if isinstance(end := ends.get(timeout=0.1), Exception):
                    raise end
                return end[0]
