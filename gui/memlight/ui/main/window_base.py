"""The parts of the main window that its commands, menus and watch may use."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMainWindow

from memlight.desk.link.child import EngineLink
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.main.banners import Banners
from memlight.ui.main.sidebar import Sidebar
from memlight.ui.main.views import Views
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel


class WindowBase(QMainWindow):
    ended = Signal()
    sidebar: Sidebar
    page: AgentPage
    views: Views

    def __init__(self, link: EngineLink, *, parent_window: "WindowBase | None" = None) -> None:
        super().__init__()
        self.parent_window = parent_window  # set on a practice window
        self.agent: AgentState | None = None
        self.practice: WindowBase | None = None
        self.agent_lists, self.banners = AgentLists(link, self), Banners()

    @property
    def agent_list(self) -> AgentListModel:
        """The list that holds the agent in view, on whichever machine it is."""
        return self.agent_lists.of(self.agent)

    @property
    def is_practice(self) -> bool:
        return self.parent_window is not None

    def come_forward(self, agent: AgentState | None = None) -> None:
        if self.practice and not agent:
            self.practice.come_forward()
            return
        if agent and agent in self.agent_lists.agents:
            self.sidebar.choose(agent)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def current(self) -> AgentState:
        assert self.agent, "whatever needs an agent is disabled while there is none"
        return self.agent

    def stop_check(self) -> None:
        self.agent_list.stop(self.current())

    def ask_to_quit(self) -> None:
        raise NotImplementedError

    def quit(self) -> None:
        raise NotImplementedError
