"""Runs blocking work off the GUI thread, and brings its steps and its end back."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from memlight.model.language import _
from memlight.model.work import Cancelled, Job, Refused

T = TypeVar("T")


class Task:
    def __init__(self, make_job: Callable[["Task"], Job]) -> None:
        self.wanted = True
        self.job = make_job(self)

    def cancel(self) -> None:
        """The work stops at its next step, tidies up, and still reports how it ended."""
        self.job.cancel()

    def abandon(self) -> None:
        """Cancels, and nothing more is heard of it."""
        self.wanted = False
        self.cancel()


class Worker(QObject):
    idle = Signal()
    crashed = Signal(BaseException)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: set[Task] = set()
        self._closing = False
        self._threads = ThreadPoolExecutor(32, "memlight")
        # Python runs one thread at a time: twenty checks at once would only starve the window.
        self._queue = ThreadPoolExecutor(1, "memlight-queue")
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        refused: Callable[[str], object],
        *,
        cancelled: Callable[[], object] = lambda: None,
        step: Callable[[str], object] = lambda label: None,
        queued: bool = False,
    ) -> Task:
        """Exactly one of `done`, `refused` and `cancelled` is called, on the GUI thread."""

        def tell(task: Task, call: Callable[[], object]) -> None:
            if task.wanted and not self._closing:
                call()

        def make_job(task: Task) -> Job:
            return Job(lambda label: self._posted.emit(partial(tell, task, partial(step, label))))

        def finish(ending: Callable[[], object]) -> None:
            try:
                tell(task, ending)
            finally:
                self._tasks.discard(task)
                if not self._tasks:
                    self.idle.emit()

        def run() -> None:
            ending: Callable[[], object]
            try:
                task.job.stop_if_cancelled()
                ending = partial(done, work(task.job))
            except Cancelled:
                ending = cancelled
            except Refused as refusal:
                ending = partial(refused, str(refusal))
            except Exception as error:
                self._posted.emit(partial(self.crashed.emit, error))
                ending = partial(
                    refused, _("Memlight itself failed here. Try again, and report it if it stays.")
                )
            self._posted.emit(partial(finish, ending))

        task = Task(make_job)
        if not self._closing:
            self._tasks.add(task)
            (self._queue if queued else self._threads).submit(run)
        return task

    def close(self) -> None:
        """Cancels everything. `idle` follows once the last task has tidied up."""
        self._closing = True
        for task in self._tasks:
            task.cancel()
        self._threads.shutdown(wait=False)
        self._queue.shutdown(wait=False)

    def _deliver(self, call: Callable[[], object]) -> None:
        call()
