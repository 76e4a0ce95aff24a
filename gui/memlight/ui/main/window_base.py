"""The parts of the main window that its commands, menus and watch may use."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMainWindow

from memlight.desk.link.child import Link
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.machines.all_agents import Boards
from memlight.ui.main.banners import Banners
from memlight.ui.main.sidebar import Sidebar
from memlight.ui.main.views import Views
from memlight.ui.state.agent import Agent
from memlight.ui.state.agent_list import Board


class WindowBase(QMainWindow):
    ended = Signal()
    sidebar: Sidebar
    page: AgentPage
    views: Views

    def __init__(self, link: Link, *, parent_window: "WindowBase | None" = None) -> None:
        super().__init__()
        self.parent_window = parent_window  # set on a practice window
        self.agent: Agent | None = None
        self.practice: WindowBase | None = None
        self.boards, self.banners = Boards(link, self), Banners()

    @property
    def board(self) -> Board:
        """That of the agent in view, on whichever machine it is."""
        return self.boards.of(self.agent)

    @property
    def is_practice(self) -> bool:
        return self.parent_window is not None

    def come_forward(self, agent: Agent | None = None) -> None:
        if self.practice and not agent:
            self.practice.come_forward()
            return
        if agent and agent in self.boards.agents:
            self.sidebar.choose(agent)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def current(self) -> Agent:
        assert self.agent, "whatever needs an agent is disabled while there is none"
        return self.agent

    def stop_check(self) -> None:
        self.board.stop(self.current())

    def ask_to_quit(self) -> None:
        raise NotImplementedError

    def quit(self) -> None:
        raise NotImplementedError
