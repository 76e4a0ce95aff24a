"""The boards of this computer and of every added machine, seen as one. None ever waits for another."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from memlight.api.events import Alarm
from memlight.desk.link.child import Link
from memlight.desk.machines.machine import Added, Machine, added_machines
from memlight.files.notices import Notices
from memlight.model.vocabulary import Layer, Reason
from memlight.ui.state.agent import Agent
from memlight.ui.state.agent_list import Board

if TYPE_CHECKING:
    from memlight.ui.machines.remote_agents import FarBoard


def _may_run_elsewhere(agent: Agent) -> bool:
    return not agent.report or agent.report.diagnosis[Layer.WORKSPACE].reason is Reason.RUNS_ELSEWHERE


class Boards(QObject):
    listed = Signal()
    changed = Signal(Agent)
    noticed = Signal(str)
    alarmed = Signal(Agent, Alarm)
    joined = Signal(Board)

    def __init__(self, link: Link, parent: QObject) -> None:
        super().__init__(parent)
        self.here = Board(link, self)
        self.far: list[FarBoard] = []
        self._by_key: dict[str, Board] = {}  # also those that were removed: a dialog may outlast one
        self._listed: list[Agent] = []
        self._notices = Notices()
        self._added = added_machines(self._notices)
        self._join(self.here)

    @property
    def agents(self) -> list[Agent]:
        """What only points to an added machine gives way to that machine's own agents."""
        pointers = {board.machine.instead_of for board in self.far}
        own = [
            agent
            for agent in self.here.agents
            if not (str(agent.target.state_dir) in pointers and _may_run_elsewhere(agent))
        ]
        return own + [agent for board in self.far for agent in board.shown]

    def of(self, agent: Agent | None) -> Board:
        return self._by_key[agent.machine.key] if agent and agent.machine else self.here

    def far_of(self, agent: Agent | None) -> "FarBoard | None":
        return next((board for board in self.far if board is self.of(agent)), None)

    def load(self) -> None:
        """Connects to none of them yet."""
        for machine in self._added.load().machines:
            if machine.name and machine.key not in self._by_key:
                self._join_far(self.board_for(machine))
        for sentence in self._notices.take():
            self.noticed.emit(sentence)

    def board_for(self, machine: Machine) -> "FarBoard":
        from memlight.ui.machines.remote_agents import FarBoard

        return FarBoard(machine, self.here.worker.link, self)

    def begin_watch(self, first: Agent | None) -> None:
        for board in (self.here, *self.far):
            board.begin_watch(first)

    def discover(self, first: Agent | None) -> None:
        for board in (self.here, *(board for board in self.far if board.is_connected)):
            board.discover(first)

    def add(self, board: "FarBoard") -> None:
        """Raises `Refused` where the list cannot be saved, as does `remove`."""
        self._save(board.machine, lambda others: (*others, board.machine))
        self._join_far(board)
        self._list()

    def remove(self, board: "FarBoard") -> None:
        self._save(board.machine, lambda others: others)
        self.far.remove(board)
        board.close()
        self._list()

    def close(self) -> None:
        """Other machines tidy up by themselves, so nothing waits for them."""
        self.here.worker.close()
        for board in self.far:
            board.close()

    def _save(self, machine: Machine, change: Callable[[tuple[Machine, ...]], tuple[Machine, ...]]) -> None:
        self._added.update(
            lambda old: Added(change(tuple(other for other in old.machines if other.key != machine.key)))
        )

    def _join_far(self, board: "FarBoard") -> None:
        self.far.append(board)
        self._by_key[board.machine.key] = board
        self._join(board)

    def _join(self, board: Board) -> None:
        board.listed.connect(self._list)
        board.changed.connect(self._follow)
        board.noticed.connect(self.noticed)
        board.alarmed.connect(self.alarmed)
        self.joined.emit(board)

    def _list(self) -> None:
        self._listed = self.agents
        self.listed.emit()

    def _follow(self, agent: Agent) -> None:
        if self.far and self.agents != self._listed:
            self._list()
        self.changed.emit(agent)
