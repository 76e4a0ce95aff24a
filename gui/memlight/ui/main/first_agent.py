"""Has the window open on the agent that is in trouble."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from memlight.model.findings import rank
from memlight.model.vocabulary import Light
from memlight.ui.main.window_base import WindowBase
from memlight.ui.widgets.tabs import Tab


class TroubleFinder(QObject):
    """Waits for this computer's first reports. If the owner has begun to work by then, it does nothing."""

    def __init__(self, window: WindowBase) -> None:
        super().__init__(window)
        self._window, self._first = window, window.agent
        window.agent_lists.changed.connect(self._follow)

    def _follow(self) -> None:
        window = self._window
        agents = [agent for agent in window.agent_lists.agents if agent.machine is None]
        if not all(agent.report or agent.problem for agent in agents):
            return
        window.agent_lists.changed.disconnect(self._follow)
        self.deleteLater()
        is_untouched = window.page.tab is Tab.HEALTH and not (
            window.page.trace or QApplication.activeModalWidget()
        )
        if agents and is_untouched and window.agent is (self._first or agents[0]) and agents[0].step is None:
            worst = min(agents, key=lambda agent: agent.standing.rank)
            if worst.standing.rank <= rank(Light.WARN):
                window.sidebar.choose(worst)
