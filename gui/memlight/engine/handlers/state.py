"""What an engine holds from one request to the next."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from memlight.api.events import Event
from memlight.api.request import Request
from memlight.engine.check.report import Report
from memlight.engine.services import Services
from memlight.engine.watch.alarms import Alarms
from memlight.engine.watch.watcher import Watcher
from memlight.model.backup import AgentBackup
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.target import Target
from memlight.model.work import Job, Refused

if TYPE_CHECKING:
    from memlight.engine.chats.chat_search import ChatSearch
    from memlight.engine.repair.procedure import SavedEdit
    from memlight.engine.repair.undo import UndoPlan
    from memlight.engine.trace.finder import Finder

T = TypeVar("T")
MOST_HANDLES, MOST_UNPROVED = 6, 30


class Handles(Generic[T]):
    """Keeps the last few values under random handles, so that one from an earlier engine fails."""

    def __init__(self, most: int = MOST_HANDLES) -> None:
        self._most = most
        self._held: dict[int, T] = {}
        self._lock = threading.Lock()

    def put(self, value: T) -> int:
        handle = int.from_bytes(os.urandom(6))
        with self._lock:
            self._held = dict([*self._held.items(), (handle, value)][-self._most :])
        return handle

    def get(self, handle: int, *, last_time: bool = False) -> T:
        with self._lock:
            if handle not in self._held:
                raise Refused(_("This preview is out of date, so nothing was changed. Start again."))
            value = self._held.pop(handle)
            if not last_time:
                self._held[handle] = value
            return value


class EngineState:
    def __init__(self, services: Services, emit: Callable[[Event], object]) -> None:
        self.services, self.emit = services, emit
        self.lock = threading.Lock()  # for all that follows; it is never held while the disk is read
        self.deep: dict[Target, Report] = {}  # the latest report, where it rests on OpenClaw's word
        self.program: str | None = None
        self.alarms = Alarms()
        self.settled: set[Target] = set()
        self.watcher: Watcher | None = None
        self.finder: Finder | None = None
        self.chat_search: tuple[Target, ChatSearch] | None = None
        self.plans: Handles[tuple[Report, Plan, bool]] = Handles()  # with whether the action was named
        self.edits: Handles[SavedEdit] = Handles(MOST_UNPROVED)
        self.uploads: Handles[AgentBackup] = Handles(1)
        self.undos: Handles[tuple[Target, UndoPlan]] = Handles()

    def current_finder(self, target: Target) -> "Finder | None":
        held = self.finder
        return held if held and held.target == target and held.is_current() else None


Handler = Callable[[EngineState, Any, Job], T]
HANDLERS: dict[type, Handler[Any]] = {}


def handles(kind: type[Request[T]]) -> Callable[[Handler[T]], Handler[T]]:
    return lambda handler: HANDLERS.setdefault(kind, handler)
