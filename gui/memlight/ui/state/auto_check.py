"""Tells the engine when an agent's time has come. Whether OpenClaw is asked then is the engine's to say."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer

from memlight.api.auto_check import RunAutoCheck
from memlight.api.report import CheckResult
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import Task

_LONGEST_SLEEP_SECONDS = 60  # a timer stands still while the computer sleeps, and the clock does not


class AutoCheckTimer(QObject):
    def __init__(self, agent_list: AgentListModel) -> None:
        super().__init__(agent_list)
        self._agent_list = agent_list
        self._due: dict[AgentState, tuple[CheckResult, float]] = {}
        self._under_way: tuple[AgentState, Task] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._ask)
        agent_list.changed.connect(self._follow)

    def _follow(self, agent: AgentState) -> None:
        report, known = agent.report, self._due.get(agent)
        if report is None or report.ask_in is None:
            self._due.pop(agent, None)
            if report and self._under_way and self._under_way[0] is agent:  # it was switched off
                self._under_way[1].cancel()
        elif not known or known[0] is not report:
            self._due[agent] = report, time.time() + report.ask_in
        self._wait()

    def _wait(self) -> None:
        if self._due and not self._under_way:
            left = min(due for _report, due in self._due.values()) - time.time()
            self._timer.start(int(1000 * min(max(left, 1), _LONGEST_SLEEP_SECONDS)))

    def _ask(self) -> None:
        """Runs one automatic check at a time, and none for an agent that the owner is working on."""
        self._due = {agent: due for agent, due in self._due.items() if agent in self._agent_list.agents}
        for agent, (_report, due) in self._due.items():
            is_busy = agent.step is not None or agent.in_repair or agent.is_confirming
            if due <= time.time() and not (is_busy or self._under_way):
                del self._due[agent]
                ended = partial(self._ended, agent)
                task = self._agent_list.worker.start(
                    RunAutoCheck(agent.private_target), ended, self._refused, cancelled=ended
                )
                self._under_way = agent, task
                return
        self._wait()

    def _ended(self, agent: AgentState, _nothing: None = None) -> None:
        self._under_way = None
        self._agent_list.refresh(agent, queued=True)
        self._wait()

    def _refused(self, cause: str) -> None:
        """Leaves a refused agent alone until after its next check."""
        self._under_way = None
        self._agent_list.noticed.emit(cause)
        self._wait()
