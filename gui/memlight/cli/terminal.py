"""One command's use of the engine, which runs in its own process unless the agent is elsewhere."""

import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from memlight.api.agents import FindAgent
from memlight.api.checks import Foresee, Outlook
from memlight.api.events import Event, Notice
from memlight.api.request import Door, Request
from memlight.cli.output import tell
from memlight.desk.link.in_process import open_door
from memlight.desk.machines.machine import Machine
from memlight.desk.vault import Vault
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Depth, SessionKind
from memlight.model.work import Job

R = TypeVar("R")


def _note(sentence: str) -> None:
    tell(one_line(sentence))


def _hear(event: Event) -> None:
    if isinstance(event, Notice):
        _note(event.sentence)


class Terminal:
    def __init__(self, options: Namespace) -> None:
        self.vault = Vault()
        self._job = Job(_note if sys.stderr and sys.stderr.isatty() else None)
        self.close: Callable[[], object] = lambda: None
        self._door: Door
        way = [getattr(options, step, None) or "" for step in ("host", "account", "container")]
        if any(way):
            from memlight.cli.remote import FarDoor

            self._door = far = FarDoor(Machine(*way), self.vault, _hear, self._job)
            self.close = far.close
        else:
            self._door = open_door(self.vault, _hear)
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda number, frame: self._job.cancel())

    def ask(self, request: Request[R]) -> R:
        return self._door.call(request, self._job)

    def target(self, options: Namespace) -> Target:
        kind = SessionKind(options.session_kind)
        return self.ask(FindAgent(options.profile, options.agent, kind, options.expect_workspace))

    def announce(self, target: Target, depth: Depth | None, action: Action | None = None) -> Outlook:
        outlook = self.ask(Foresee(target, depth, action))
        for sentence in outlook.forecast.sentences:
            _note(sentence)
        return outlook
