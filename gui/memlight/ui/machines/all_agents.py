"""The agent lists of this computer and of every added machine. None ever waits for another."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from memlight.api.events import Alarm
from memlight.desk.link.child import EngineLink
from memlight.desk.machines.machine import Machine, SavedMachines, added_machines
from memlight.files.notices import Notices
from memlight.model.vocabulary import Layer, Reason
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.auto_check import AutoCheckTimer
from memlight.ui.state.change_counter import ChangeCounter

if TYPE_CHECKING:
    from memlight.ui.machines.remote_agents import RemoteAgentList


def _may_run_elsewhere(agent: AgentState) -> bool:
    return not agent.report or agent.report.diagnosis[Layer.WORKSPACE].reason is Reason.RUNS_ELSEWHERE


class AgentLists(QObject):
    listed = Signal()
    changed = Signal(AgentState)
    noticed = Signal(str)
    alarmed = Signal(AgentState, Alarm)
    reminder_due = Signal(AgentState, str, str)

    def __init__(self, link: EngineLink, parent: QObject) -> None:
        super().__init__(parent)
        self.here = AgentListModel(link, self)
        self.remote: list[RemoteAgentList] = []
        self._by_key: dict[str, AgentListModel] = {}  # also those that were removed: a dialog may outlast one
        self._listed: list[AgentState] = []
        self._notices = Notices()
        self._added = added_machines(self._notices)
        self._join(self.here)

    @property
    def agents(self) -> list[AgentState]:
        """All agents. One that only points to an added machine gives way to that machine's own."""
        pointers = {agent_list.machine.instead_of for agent_list in self.remote}
        own = [
            agent
            for agent in self.here.agents
            if not (str(agent.target.state_dir) in pointers and _may_run_elsewhere(agent))
        ]
        return own + [agent for agent_list in self.remote for agent in agent_list.shown]

    def of(self, agent: AgentState | None) -> AgentListModel:
        return self._by_key[agent.machine.key] if agent and agent.machine else self.here

    def remote_of(self, agent: AgentState | None) -> "RemoteAgentList | None":
        return next((agent_list for agent_list in self.remote if agent_list is self.of(agent)), None)

    def load(self) -> None:
        """Connects to none of them yet."""
        for machine in self._added.load().machines:
            if machine.name and machine.key not in self._by_key:
                self._join_remote(self.agent_list_for(machine))
        for sentence in self._notices.take():
            self.noticed.emit(sentence)

    def agent_list_for(self, machine: Machine) -> "RemoteAgentList":
        from memlight.ui.machines.remote_agents import RemoteAgentList

        return RemoteAgentList(machine, self.here.worker.link, self)

    def begin_watch(self, first: AgentState | None) -> None:
        for agent_list in (self.here, *self.remote):
            agent_list.begin_watch(first)

    def discover(self, first: AgentState | None) -> None:
        for agent_list in (self.here, *(agent_list for agent_list in self.remote if agent_list.is_connected)):
            agent_list.discover(first)

    def add(self, agent_list: "RemoteAgentList") -> None:
        """Raises `Refused` where the list cannot be saved, as does `remove`."""
        self._save(agent_list.machine, lambda others: (*others, agent_list.machine))
        self._join_remote(agent_list)
        self._list()

    def remove(self, agent_list: "RemoteAgentList") -> None:
        self._save(agent_list.machine, lambda others: others)
        self.remote.remove(agent_list)
        agent_list.close()
        self._list()

    def close(self) -> None:
        """Closes every link. Other machines tidy up by themselves, so nothing waits for them."""
        self.here.worker.close()
        for agent_list in self.remote:
            agent_list.close()

    def _save(self, machine: Machine, change: Callable[[tuple[Machine, ...]], tuple[Machine, ...]]) -> None:
        self._added.update(
            lambda old: SavedMachines(
                change(tuple(other for other in old.machines if other.key != machine.key))
            )
        )

    def _join_remote(self, agent_list: "RemoteAgentList") -> None:
        self.remote.append(agent_list)
        self._by_key[agent_list.machine.key] = agent_list
        self._join(agent_list)

    def _join(self, agent_list: AgentListModel) -> None:
        agent_list.listed.connect(self._list)
        agent_list.changed.connect(self._follow)
        agent_list.noticed.connect(self.noticed)
        agent_list.alarmed.connect(self.alarmed)
        AutoCheckTimer(agent_list)
        ChangeCounter(agent_list).reminder_due.connect(self.reminder_due)

    def _list(self) -> None:
        self._listed = self.agents
        self.listed.emit()

    def _follow(self, agent: AgentState) -> None:
        if self.remote and self.agents != self._listed:
            self._list()
        self.changed.emit(agent)
