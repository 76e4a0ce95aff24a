"""How long work tells of its steps, is cancelled, and stops with a cause."""

import threading
from collections.abc import Callable


class Cancelled(Exception):
    """The owner stopped the work."""


class Refused(Exception):
    """Memlight will not go on. The message names the cause in words for the owner."""


class NothingToDo(Refused):
    """What was asked for turned out not to be needed."""


class Unreachable(Refused):
    """The engine on another machine could not be reached, or was lost."""


class Job:
    def __init__(self, on_step: Callable[[str], None] | None = None) -> None:
        self._on_step = on_step
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Cancels the work. Safe to call from any thread."""
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def step(self, label: str) -> None:
        self.stop_if_cancelled()
        if self._on_step:
            self._on_step(label)

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.stop_if_cancelled()

    def uncancellable(self) -> "Job":
        """A job that cannot be cancelled, for tidying up."""
        return Job(self._on_step)
