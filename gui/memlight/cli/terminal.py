"""One command's use of the engine, which runs in its own process unless the agent is elsewhere."""

import signal
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from typing import TypeVar

from memlight.api.agents import FindAgent
from memlight.api.checks import CheckEstimate, EstimateCheck
from memlight.api.events import Event, Notice
from memlight.api.request import EngineClient, Request
from memlight.cli.output import tell
from memlight.desk.link.in_process import open_client
from memlight.desk.machines.machine import Machine
from memlight.desk.vault import Vault
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Depth, SessionKind
from memlight.model.work import Job

R = TypeVar("R")


def _note(sentence: str) -> None:
    tell(one_line(sentence))


def _receive(event: Event) -> None:
    if isinstance(event, Notice):
        _note(event.sentence)


class Terminal:
    def __init__(self, options: Namespace) -> None:
        self.vault = Vault()
        self.job = Job(_note if sys.stderr and sys.stderr.isatty() else None)
        self._held = ExitStack()
        self.close = self._held.close
        way = [getattr(options, step, None) or "" for step in ("host", "account", "container")]
        self.machine = Machine(*way) if any(way) else None
        self.client = self.connect(self.machine) if self.machine else open_client(self.vault, _receive)
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda number, frame: self.job.cancel())

    def connect(self, machine: Machine) -> EngineClient:
        from memlight.cli.remote import RemoteClient

        return self._held.enter_context(closing(RemoteClient(machine, self.vault, _receive, self.job)))

    def ask(self, request: Request[R]) -> R:
        return self.client.call(request, self.job)

    def target(self, options: Namespace) -> Target:
        kind = SessionKind(options.session_kind)
        return self.ask(FindAgent(options.profile, options.agent, kind, options.expect_workspace))

    def announce(self, target: Target, depth: Depth | None, action: Action | None = None) -> CheckEstimate:
        estimate = self.ask(EstimateCheck(target, depth, action))
        for sentence in estimate.forecast.sentences:
            _note(sentence)
        return estimate
