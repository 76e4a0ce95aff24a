"""The agents of one other machine, and the connection that comes and goes."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject

from memlight.api.agents import AgentOverview
from memlight.api.events import Alarm, Event, Notice
from memlight.desk.link.child import EngineLink
from memlight.desk.link.remote import RemoteLink
from memlight.desk.machines.causes import FailureKind
from memlight.desk.machines.machine import Machine
from memlight.model.findings import rank
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Light
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.wording.findings import moment
from memlight.ui.wording.looks import Shape, Verdict

MOST_AGENTS = 200
_MOST_NOTICES = 20  # for each connection


class RemoteAgentList(AgentListModel):
    def __init__(self, machine: Machine, here: EngineLink, parent: QObject) -> None:
        self.link = RemoteLink(machine, here.vault, here.environ)
        super().__init__(self.link, parent)
        self.machine: Machine = machine
        self.is_connected = False  # and has listed its agents
        self.stand_in = AgentState(Target(Path(), ""), _("Its agents"), "", machine)  # while none is known
        self._told: set[str] = set()
        self._show_absence()

    @property
    def shown(self) -> list[AgentState]:
        return self.agents or [self.stand_in]

    def discover(self, first: AgentState | None = None) -> None:
        if not self.link.needs_owner:
            super().discover(first)

    def refresh(self, agent: AgentState, *, queued: bool = False) -> None:
        """Checks the agent if connected. Otherwise only the back-off decides when to try again."""
        if self.is_connected and agent is not self.stand_in:
            super().refresh(agent, queued=queued)

    def connect_now(self) -> None:
        self._restart.stop()
        self.begin_watch(None)

    def close(self) -> None:
        self._restart.stop()
        self.worker.close()

    def _show_absence(self) -> None:
        name, unknown = self.machine.name, rank(Light.UNKNOWN)
        verdict: Verdict | None = None
        if self.problem:
            title = _("{name} is not connected", name=name)
            if self.link.failure and self.link.failure.trouble is FailureKind.CHANGED_KEY:
                title = _("This may not be your machine")
            verdict = Verdict(Shape.UNKNOWN, _("Not connected"), title, self.problem, unknown)
        elif not self.is_connected:
            title = _("Connecting to {name}…", name=name)
            verdict = Verdict(Shape.WAITING, _("Connecting…"), title, "", rank(Light.UNKNOWN, calm=True))
        elif not self.agents:
            advice = _(
                "If OpenClaw runs in a container there, or as another user, add the machine again and name "
                "that. If its data is in an unusual place, name the folder. If it is new, look again."
            )
            title = _("No agent was found on {name}", name=name)
            verdict = Verdict(Shape.UNKNOWN, _("No agent found"), title, advice, unknown)
        for agent in (*self.agents, self.stand_in):
            agent.absence = verdict
        for agent in self.shown:
            self.changed.emit(agent)

    def _receive(self, event: Event) -> None:
        if isinstance(event, Alarm):  # agents on two machines often have one name
            title = _("{name}, {trouble}", name=self.machine.name, trouble=event.title)
            event = structs.replace(event, title=title)
        if not isinstance(event, Notice):
            super()._receive(event)
        elif event.sentence not in self._told and len(self._told) < _MOST_NOTICES:
            self._told.add(event.sentence)
            names = {"name": self.machine.name, "when": moment(datetime.now(UTC)), "news": event.sentence}
            self.noticed.emit(_("{name}, {when}: {news}").format_map(names))

    def _lose(self, cause: str) -> None:
        self.is_connected, self.problem = False, cause
        self._told.clear()
        self._put_lights_out(cause)
        if self.link.needs_owner:
            self._restart.stop()
        else:
            self._try_again_later()
        self._show_absence()

    def _not_listed(self, message: str) -> None:
        self.is_connected, self.problem = False, message
        self._show_absence()
        self.listed.emit()

    def _list(self, first: AgentState | None, found: AgentOverview) -> None:
        if len(found.profiles) + sum(len(profile.agents) for profile in found.profiles) > MOST_AGENTS:
            self._not_listed(_("It reports more than {most} agents.", most=MOST_AGENTS))
            return
        if not self.is_connected:
            self._restart.stop()
            for agent in self.agents:
                agent.problem = None
        self.is_connected = True
        super()._list(first, found)
        self._show_absence()
