"""Has the engine or a thread do the work, and brings its steps and its end back to the GUI thread."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from memlight.api import wire
from memlight.api.request import Request
from memlight.desk.link.child import EngineLink, EngineLost, News
from memlight.files import crash_log
from memlight.model.language import _
from memlight.model.work import Cancelled, Job, Refused

T = TypeVar("T")
# For the engine, or for this process: the keyring, and files that the owner picked.
Work = Request[T] | Callable[[Job], T]


class Task:
    def __init__(
        self, cancel: Callable[[], object], receive: Callable[[wire.Answer | wire.Progress], None]
    ) -> None:
        self.wanted = True
        self.cancel = cancel  # the work stops at its next step, tidies up, and still reports how it ended
        self.receive = receive

    def abandon(self) -> None:
        """Cancels, and nothing more is heard of it."""
        self.wanted = False
        self.cancel()


NO_TASK = Task(lambda: None, lambda news: None)  # stands in until there is one: stopping it does nothing


class Worker(QObject):
    idle = Signal()
    crashed = Signal()
    told = Signal(object)  # an event of the engine's
    lost = Signal(str)
    _woken = Signal()

    def __init__(self, link: EngineLink, parent: QObject) -> None:
        super().__init__(parent)
        self.link = link
        self._tasks: dict[int, Task] = {}  # the engine's have its numbers, and a thread's count down from 0
        self._threads = 0
        self._closing = False
        self._woken.connect(self._take_news, Qt.ConnectionType.QueuedConnection)
        link.wake = self._wake

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(
        self,
        work: Work[T],
        done: Callable[[T], object],
        refused: Callable[[str], object],
        *,
        cancelled: Callable[[], object] = lambda: None,
        step: Callable[[str], object] = lambda label: None,
        queued: bool = False,
    ) -> Task:
        """Starts work. Exactly one of `done`, `refused` and `cancelled` is called, on the GUI thread."""

        def receive(news: wire.Answer | wire.Progress) -> None:
            match news:
                case wire.Progress():
                    step(news.label)
                case wire.Replied():
                    done(news.reply)
                case wire.Declined():
                    refused(news.cause)
                case wire.Stopped():
                    cancelled()
                case wire.Crashed():
                    refused(_("Memlight itself failed here. Try again, and report it if it stays."))

        if self._closing:
            return Task(lambda: None, receive)
        cancel: Callable[[], object]
        if isinstance(work, Request):
            number = self.link.send(work, queued=queued)
            cancel = partial(self.link.cancel, number)
        else:
            self._threads = number = self._threads - 1
            job = Job(lambda label: self._post(wire.Progress(number, label)))
            cancel = job.cancel
            threading.Thread(target=self._run, args=(number, work, job), daemon=True).start()
        task = self._tasks[number] = Task(cancel, receive)
        return task

    def wait_briefly(self, until: Callable[[], object], seconds: float) -> None:
        """Blocks for a reply before the window is shown, so that its first page is a finished one."""
        deadline = time.monotonic() + seconds
        with suppress(queue.Empty):
            while not until():
                self._receive(self.link.news.get(timeout=max(0, deadline - time.monotonic())))

    def close(self) -> None:
        """Cancels everything. `idle` follows once the last task has tidied up."""
        self._closing = True
        for task in self._tasks.values():
            task.abandon()
        self.link.close()

    def _run(self, number: int, work: Callable[[Job], Any], job: Job) -> None:
        try:
            self._post(wire.Replied(number, work(job)))
        except Cancelled:
            self._post(wire.Stopped(number))
        except Refused as refusal:
            self._post(wire.Declined(number, str(refusal)))
        except Exception as error:
            crash_log.note(error)
            self._post(wire.Crashed(number))

    def _post(self, news: News) -> None:
        self.link.news.put(news)
        self._wake()

    def _wake(self) -> None:
        with suppress(RuntimeError):  # an engine's last words can come after its window is gone
            self._woken.emit()

    def _take_news(self) -> None:
        """Handles one piece of news. Each has its own wake-up, unless `wait_briefly` took it."""
        if not self.link.news.empty():
            self._receive(self.link.news.get())

    def _receive(self, news: News) -> None:
        if isinstance(news, EngineLost):
            if not self._closing:
                self.lost.emit(news.cause)
            for number in news.calls:
                self._receive(wire.Declined(number, news.cause))
        elif not isinstance(news, wire.Answer | wire.Progress):
            if not self._closing:
                self.told.emit(news)
        elif task := self._tasks.get(news.number):
            try:
                if isinstance(news, wire.Crashed):
                    self.crashed.emit()
                if task.wanted:
                    task.receive(news)
            finally:
                if not isinstance(news, wire.Progress):
                    del self._tasks[news.number]
                    if not self._tasks:
                        self.idle.emit()
