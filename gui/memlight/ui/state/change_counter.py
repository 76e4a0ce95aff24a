"""Keeps each agent's count of new changes current."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from memlight.api.changes import ChangeCount, CountChanges
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK, Task

# A promise that goes unsaved changes no file, so time alone calls for a new count too.
_FRESH_SECONDS, _HOUR_MS = 60, 3_600_000


class ChangeCounter(QObject):
    reminder_due = Signal(AgentState, str, str)

    def __init__(self, agent_list: AgentListModel) -> None:
        super().__init__(agent_list)
        self._agent_list = agent_list
        self._counted: dict[AgentState, tuple[object, float]] = {}
        self._tasks: dict[AgentState, Task] = {}
        agent_list.changed.connect(self._follow)
        agent_list.recount_wanted.connect(self._count)
        self._hourly = QTimer(self, interval=_HOUR_MS)
        self._hourly.timeout.connect(self._count_all)
        self._hourly.start()

    def _count_all(self) -> None:
        for agent in self._agent_list.agents:
            self._follow(agent)

    def _follow(self, agent: AgentState) -> None:
        if not (agent.report and self._agent_list.watches) or agent.step:
            return
        diagnosis, (known, at) = agent.report.diagnosis, self._counted.get(agent, (None, 0))
        basis = diagnosis.snapshot, [each.state for each in diagnosis.findings], agent.repairs
        if basis != known or time.monotonic() - at > _FRESH_SECONDS:
            self._counted[agent] = basis, time.monotonic()
            self._count(agent)

    def _count(self, agent: AgentState) -> None:
        self._tasks.get(agent, NO_TASK).cancel()  # its reply still counts: it may carry the week's reminder
        # Whatever keeps this from being answered is on the lights too.
        self._tasks[agent] = self._agent_list.worker.start(
            CountChanges(agent.private_target), partial(self._take, agent), lambda cause: None, queued=True
        )

    def _take(self, agent: AgentState, found: ChangeCount) -> None:
        if found.reminder:
            self.reminder_due.emit(agent, *found.reminder)
        if found.count != agent.new_changes:
            agent.new_changes = found.count
            self._agent_list.changed.emit(agent)
