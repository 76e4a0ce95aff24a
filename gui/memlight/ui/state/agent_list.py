"""Every agent's latest report, and the checks that keep them current. The screens only show it."""

import time
from functools import partial

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal

from memlight.api.agents import AgentOverview, ListAgents, WatchAgents
from memlight.api.auto_check import RunAutoCheck
from memlight.api.checks import Check
from memlight.api.events import Alarm, Event, Notice
from memlight.api.report import CheckResult
from memlight.desk.link.child import EngineLink
from memlight.desk.machines.machine import Machine
from memlight.desk.vault import Vault
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Depth, SessionKind
from memlight.ui.state.agent import AgentState
from memlight.ui.state.worker import NO_TASK, Task, Worker

# An engine that keeps failing is started again ever more slowly.
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 500, 60_000
_STEADY_SECONDS = 300


class AgentListModel(QObject):
    listed = Signal()
    changed = Signal(AgentState)
    recount_wanted = Signal(AgentState)  # changes were kept or dismissed
    noticed = Signal(str)
    alarmed = Signal(AgentState, Alarm)

    def __init__(self, link: EngineLink, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(link, self)
        self.worker.told.connect(self._receive)
        self.worker.lost.connect(self._lose)
        self.vault: Vault = link.vault
        self.machine: Machine | None = None  # None for this computer
        self.overview: AgentOverview | None = None
        self.problem: str | None = None  # why there is no overview
        self.agents: list[AgentState] = []
        self._checks: dict[AgentState, Task] = {}
        self._outdated: set[AgentState] = set()
        self._discovery = NO_TASK
        self.watches = False
        self._watched: tuple[Target, ...] = ()
        self._lost_at: float | None = None
        self._restart = QTimer(self, singleShot=True)
        self._restart.timeout.connect(self.discover)

    def discover(self, first: AgentState | None = None) -> None:
        """Looks for agents again, and gives each the free check, beginning with `first`."""
        self._discovery.abandon()
        self._discovery = self.worker.start(ListAgents(), partial(self._list, first), self._not_listed)

    def begin_watch(self, first: AgentState | None) -> None:
        """Starts to watch all agents. Until then only the first is checked, for a quick launch."""
        self.watches = True
        if not self._restart.isActive():
            self.discover(first)

    def refresh(self, agent: AgentState, *, queued: bool = False) -> None:
        """Checks the agent's files, unless deeper work is under way."""
        if agent.step is None and not agent.in_repair:
            self._start(agent, Check(agent.target, attended=agent.attended, lasting=True), queued=queued)

    def _note_change(self, agent: AgentState) -> None:
        """Checks again, after any check under way, or a stream of changes would let none end."""
        if agent in self._checks:
            self._outdated.add(agent)
        else:
            self.refresh(agent, queued=True)

    def check(self, agent: AgentState, depth: Depth) -> None:
        if agent.step is not None:
            return
        self._start(agent, Check(agent.target, depth, lasting=True, asks_questions=depth is Depth.SESSION))
        agent.step = _("Starting")
        self.changed.emit(agent)

    def ask_now(self, agent: AgentState) -> None:
        """Runs the first automatic check, which the owner watches."""

        def ended(_nothing: None = None) -> None:
            agent.step, agent.attended = None, True
            self.refresh(agent)

        if agent.step is not None:
            return
        self._checks.get(agent, NO_TASK).abandon()
        self._checks[agent] = self.worker.start(
            RunAutoCheck(agent.private_target),
            ended,
            partial(self.adopt, agent, None),
            cancelled=ended,
            step=partial(self._stepped, agent),
        )
        agent.step = _("Starting")
        self.changed.emit(agent)

    def stop(self, agent: AgentState) -> None:
        if task := self._checks.get(agent):
            task.cancel()
            self._stepped(agent, _("Stopping and tidying up"))

    def choose_session_kind(self, agent: AgentState, kind: SessionKind) -> None:
        agent.target = structs.replace(agent.target, session_kind=kind)
        self.adopt(agent, None)
        self.refresh(agent)

    def adopt(self, agent: AgentState, report: CheckResult | None, problem: str | None = None) -> None:
        """Takes a report as the latest. A check that began earlier must not replace it."""
        self._checks.pop(agent, NO_TASK).abandon()
        agent.report, agent.problem, agent.step, agent.attended = report, problem, None, False
        self.changed.emit(agent)
        if agent in self._outdated:
            self._outdated.discard(agent)
            self.refresh(agent, queued=True)

    def _start(self, agent: AgentState, check: Check, *, queued: bool = False) -> None:
        self._checks.get(agent, NO_TASK).abandon()
        self._checks[agent] = self.worker.start(
            check,
            partial(self.adopt, agent),
            # The old lights go: they would claim what could not be confirmed.
            partial(self.adopt, agent, None),
            cancelled=partial(self._cancelled, agent),
            step=partial(self._stepped, agent),
            queued=queued,
        )

    def _stepped(self, agent: AgentState, label: str) -> None:
        if agent.step is not None:
            agent.step = label
            self.changed.emit(agent)

    def _cancelled(self, agent: AgentState) -> None:
        self.adopt(agent, agent.report)
        self.refresh(agent)

    def _receive(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.noticed.emit(event.sentence)
        elif agent := next((each for each in self.agents if each.private_target == event.target), None):
            if isinstance(event, Alarm):
                self.alarmed.emit(agent, event)
            else:
                self._note_change(agent)

    def _lose(self, cause: str) -> None:
        self._put_lights_out(cause)
        self.noticed.emit(_("{cause} Memlight starts it again.", cause=cause))
        self._try_again_later()

    def _put_lights_out(self, cause: str) -> None:
        """Turns every light to unknown, since nothing is watching any more."""
        self._watched = ()
        self._outdated.clear()
        for agent in self.agents:
            self.adopt(agent, None, cause)

    def _try_again_later(self) -> None:
        lately = self._lost_at is not None and time.monotonic() - self._lost_at < _STEADY_SECONDS
        self._lost_at = time.monotonic()
        self._restart.start(
            min(2 * self._restart.interval(), _LONGEST_PAUSE_MS) if lately else _FIRST_PAUSE_MS
        )

    def _not_listed(self, message: str) -> None:
        self.problem = message
        if not self.agents:
            self.listed.emit()
        elif not self._restart.isActive():
            self.noticed.emit(message)

    def _list(self, first: AgentState | None, found: AgentOverview) -> None:
        known = {agent.private_target: agent for agent in self.agents}
        self.agents = []
        for profile in found.profiles:
            for entry in profile.agents:
                agent = known.get(entry.target) or AgentState(
                    entry.target, entry.name, profile.name, self.machine
                )
                agent.name = one_line(entry.name)
                self.agents.append(agent)
        targets = tuple(agent.private_target for agent in self.agents)
        if self.watches and targets != self._watched:
            self._watched = targets
            self.worker.start(WatchAgents(targets), lambda nothing: None, lambda cause: None)
        in_order = sorted(self.agents, key=lambda agent: agent is not first)
        for agent in in_order if self.watches else in_order[:1]:
            self.refresh(agent, queued=True)
        unchanged = found == self.overview and not self.problem
        self.overview, self.problem = found, None
        if not unchanged:
            self.listed.emit()
