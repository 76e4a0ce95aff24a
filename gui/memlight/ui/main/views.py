"""The Memory and History views, each made when it is first wanted."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from memlight.ui.health.agent_page import AgentPage
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.tabs import Tab

if TYPE_CHECKING:
    from memlight.ui.history.view import HistoryView
    from memlight.ui.memory.view import MemoryView


class Views(QObject):
    moved = Signal(object)
    trace_wanted = Signal(object)
    track_wanted = Signal(object)

    def __init__(self, agent_lists: AgentLists, page: AgentPage) -> None:
        super().__init__(page)
        self._agent_lists, self._page = agent_lists, page
        self._agent: AgentState | None = None
        self._memories: dict[AgentState, MemoryView] = {}  # of the agent in view, and of those with a draft
        self._history: HistoryView | None = None
        page.tab_wanted.connect(self.show)

    @property
    def with_draft(self) -> AgentState | None:
        return next((agent for agent, view in self._memories.items() if view.has_draft), None)

    @property
    def memory(self) -> "MemoryView | None":
        return self._memories.get(self._agent) if self._agent else None

    def prepare(self) -> None:
        """Loads the Memory view's code at a quiet moment, so that opening it does not stall."""
        import memlight.ui.memory.view  # noqa: F401

    def show(self, tab: Tab) -> None:
        self._page.words.clear()
        self._present(tab)

    def follow(self, agent: AgentState | None) -> None:
        earlier, self._agent = self._agent, agent
        if agent is not earlier:
            self._present(self._page.tab if agent else Tab.HEALTH)
            if earlier in self._memories and not self._memories[earlier].has_draft:
                self._memories.pop(earlier).discard()
        elif self._page.tab is Tab.MEMORY and self.memory:
            self.memory.follow()
        elif self._page.tab is Tab.HISTORY and self._history and agent:
            self._history.follow(agent)

    def _present(self, tab: Tab) -> None:
        agent = self._agent
        if tab is Tab.MEMORY and agent:
            view = self.memory or self._new_memory(agent)
            self._page.show_tab(tab, view)
            view.follow()
        elif tab is Tab.HISTORY and agent:
            from memlight.ui.history.view import HistoryView

            self._history = self._history or HistoryView(self._agent_lists)
            self._page.show_tab(tab, self._history)
            self._history.follow(agent)
        else:
            self._page.show_tab(Tab.HEALTH, None)

    def _new_memory(self, agent: AgentState) -> "MemoryView":
        from memlight.ui.memory.view import MemoryView

        view = self._memories[agent] = MemoryView(self._agent_lists.of(agent), agent)
        view.moved.connect(self.moved)
        view.reader.trace_wanted.connect(self.trace_wanted)
        view.reader.track_wanted.connect(self.track_wanted)
        return view
