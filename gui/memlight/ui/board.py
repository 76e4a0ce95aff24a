"""Every agent's latest report, and the checks that keep them current. The screens only show it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from memlight.engine.check import runner
from memlight.engine.check.overview import Overview, overview
from memlight.engine.check.report import Report
from memlight.engine.services import Services
from memlight.engine.store.store import Settings
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, SessionKind
from memlight.model.work import Job, Refused
from memlight.ui.agent import Agent
from memlight.ui.first_look import FirstLook
from memlight.ui.work import Task, Worker


class Board(QObject):
    listed = Signal()
    changed = Signal(Agent)
    noticed = Signal(str)

    def __init__(self, services: Services, parent: QObject) -> None:
        super().__init__(parent)
        self.services = services
        self.worker = Worker(self)
        self.settings = Settings()
        with suppress(Refused):  # the search for agents meets the same refusal, and reports it
            self.settings = services.store.settings.load()
        self.overview: Overview | None = None
        self.agents: list[Agent] = []
        self._checks: dict[Agent, Task] = {}
        self._tidied: set[Agent] = set()
        self._outdated: set[Agent] = set()
        self._discovery: Task | None = None

    def discover(self, first: Agent | None = None) -> None:
        """Looks for agents again, and gives each the free check, beginning with `first`."""
        if self._discovery:
            self._discovery.abandon()
        self._discovery = self.worker.start(
            lambda job: (self.services.store.settings.load(), overview(self.services)),
            lambda found: self._list(first, *found),
            self._not_listed,
        )

    def begin_with(self, look: FirstLook) -> None:
        """Shows what was learned during the launch. `discover` must follow."""
        self.overview = look.overview
        self._match_agents(look.overview)
        self.agents[0].report = look.report
        self.listed.emit()

    def refresh(self, agent: Agent, *, queued: bool = False) -> None:
        """The free check. It never interrupts deeper work."""
        if agent.step is not None or agent.in_repair:
            return
        earlier, target = agent.report, agent.target

        def look(job: Job) -> Report:
            if earlier:
                return runner.refresh(self.services, earlier, job)
            return runner.check(self.services, target, Depth.FILES, job)

        self._start(agent, look, queued=queued)

    def note_change(self, agent: Agent) -> None:
        """A check under way is left to finish, or a stream of changes would never let one end."""
        if agent in self._checks:
            self._outdated.add(agent)
        else:
            self.refresh(agent, queued=True)

    def _catch_up(self, agent: Agent) -> None:
        if agent in self._outdated:
            self._outdated.discard(agent)
            self.refresh(agent, queued=True)

    def check(self, agent: Agent, depth: Depth) -> None:
        if agent.step is not None:
            return
        target = agent.target
        self._start(agent, lambda job: runner.check(self.services, target, depth, job))
        agent.step, agent.attended = _("Starting"), True
        self.changed.emit(agent)

    def stop(self, agent: Agent) -> None:
        if task := self._checks.get(agent):
            task.cancel()
            self._stepped(agent, _("Stopping and tidying up"))

    def choose_session_kind(self, agent: Agent, kind: SessionKind) -> None:
        agent.target = structs.replace(agent.target, session_kind=kind)
        self.adopt(agent, None)
        self.refresh(agent)

    def adopt(self, agent: Agent, report: Report | None) -> None:
        """Takes a report as the latest. A check that began earlier must not replace it."""
        if task := self._checks.pop(agent, None):
            task.abandon()
        agent.report, agent.problem, agent.step = report, None, None
        self.changed.emit(agent)
        self._catch_up(agent)

    def _start(self, agent: Agent, look: Callable[[Job], Report], *, queued: bool = False) -> None:
        if task := self._checks.get(agent):
            task.abandon()
        self._checks[agent] = self.worker.start(
            look,
            partial(self.adopt, agent),
            partial(self._refused, agent),
            cancelled=partial(self._cancelled, agent),
            step=partial(self._stepped, agent),
            queued=queued,
        )

    def _stepped(self, agent: Agent, label: str) -> None:
        if agent.step is not None:
            agent.step = label
            self.changed.emit(agent)

    def _refused(self, agent: Agent, message: str) -> None:
        # The old lights go: they would claim what could not be confirmed.
        self._checks.pop(agent, None)
        agent.report, agent.problem, agent.step = None, message, None
        self.changed.emit(agent)
        self._catch_up(agent)

    def _cancelled(self, agent: Agent) -> None:
        self.adopt(agent, agent.report)
        self.refresh(agent)

    def _not_listed(self, message: str) -> None:
        self.noticed.emit(message)
        self.listed.emit()

    def _match_agents(self, found: Overview) -> None:
        known = {(agent.target.state_dir, agent.target.agent): agent for agent in self.agents}
        self.agents = []
        for profile in found.profiles:
            for entry in profile.agents:
                agent = known.get((entry.target.state_dir, entry.target.agent))
                if agent is None:
                    agent = Agent(entry.target, entry.name, profile.name)
                agent.name = entry.name
                self.agents.append(agent)

    def _list(self, first: Agent | None, settings: Settings, found: Overview) -> None:
        self._match_agents(found)
        new = [agent.target for agent in self.agents if agent not in self._tidied]
        self._tidied = set(self.agents)
        if self.overview and found.program != self.overview.program:
            for agent in self.agents:  # what another program said, or failed to say, no longer counts
                if agent.step is None:
                    self.adopt(agent, None)
        unchanged = (settings, found) == (self.settings, self.overview)
        self.settings, self.overview = settings, found
        for agent in sorted(self.agents, key=lambda agent: agent is not first):
            self.refresh(agent, queued=True)
        if not unchanged:
            self.listed.emit()
        if new:
            # An empty task at the end of the queue marks the moment when the first lights are on.
            self.worker.start(lambda job: new, self._recover, self.noticed.emit, queued=True)

    def _recover(self, targets: list[Target]) -> None:
        def recover_all(job: Job) -> list[str]:
            from memlight.engine.repair.procedure import recover

            sentences: list[str] = []
            for target in targets:
                try:
                    sentences += recover(self.services, target, job)
                except Refused as refusal:
                    sentences.append(str(refusal))
            return sentences

        self.worker.start(recover_all, self._recovered, self.noticed.emit)

    def _recovered(self, sentences: list[str]) -> None:
        if sentences:
            self.noticed.emit("\n".join(dict.fromkeys(sentences)))
            self.discover()
