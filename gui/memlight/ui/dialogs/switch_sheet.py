"""A sheet with one of an agent's switches, where each change is saved as it is made."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from memlight.api.request import Request
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent import Agent
from memlight.ui.state.agent_list import Board
from memlight.ui.state.worker import Task

Reply = TypeVar("Reply")


class SwitchSheet(Sheet):
    def __init__(
        self, parent: QWidget, board: Board, agent: Agent, name: str, title: str, intro: str, *, width: int
    ) -> None:
        super().__init__(parent, name, title, intro, width=width)
        self._board, self._agent = board, agent
        self._tasks: list[Task] = []
        self.finished.connect(self._stop_listening)

    def send(self, request: Request[Reply], show: Callable[[Reply], None], if_stopped: str) -> None:
        stopped = partial(self.say_stopped, if_stopped)
        self._tasks.append(self._board.worker.start(request, show, stopped, queued=True))

    def _stop_listening(self) -> None:
        for task in self._tasks:
            task.wanted = False  # a switch that was just flipped is still saved
        self._board.refresh(self._agent, queued=True)
