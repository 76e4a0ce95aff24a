"""A sheet with one of an agent's switches, where each change is saved as it is made."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from memlight.api.request import Request
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import Task

Reply = TypeVar("Reply")


class SwitchSheet(Sheet):
    def __init__(
        self,
        parent: QWidget,
        agent_list: AgentListModel,
        agent: AgentState,
        name: str,
        title: str,
        intro: str,
        *,
        width: int,
    ) -> None:
        super().__init__(parent, name, title, intro, width=width)
        self._agent_list, self._agent = agent_list, agent
        self._tasks: list[Task] = []
        self.finished.connect(self._stop_listening)

    def send(self, request: Request[Reply], show: Callable[[Reply], None], if_stopped: str) -> None:
        stopped = partial(self.say_stopped, if_stopped)
        self._tasks.append(self._agent_list.worker.start(request, show, stopped, queued=True))

    def _stop_listening(self) -> None:
        for task in self._tasks:
            task.wanted = False  # a switch that was just flipped is still saved
        self._agent_list.refresh(self._agent, queued=True)
