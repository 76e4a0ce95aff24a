"""The Memory and Changes views, each made when it is first wanted."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from memlight.model.plan import Draft
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.tabs import Tab

if TYPE_CHECKING:
    from memlight.ui.changes.view import ChangesView
    from memlight.ui.memory.view import MemoryView


class Views(QObject):
    moved = Signal(object)
    trace_wanted = Signal(object)
    track_wanted = Signal(object)
    undo_wanted = Signal()

    def __init__(self, agent_lists: AgentLists, page: AgentPage) -> None:
        super().__init__(page)
        self._agent_lists, self._page = agent_lists, page
        self._agent: AgentState | None = None
        self._memories: dict[AgentState, MemoryView] = {}  # of the agent in view, and of those with a draft
        self.changes: ChangesView | None = None  # only while it is in view
        page.tab_wanted.connect(self.show)

    @property
    def with_draft(self) -> AgentState | None:
        return next((agent for agent, view in self._memories.items() if view.has_draft), None)

    @property
    def memory(self) -> "MemoryView | None":
        return self._memories.get(self._agent) if self._agent else None

    def prepare(self) -> None:
        """Loads the views' code at a quiet moment, so that opening one does not stall."""
        for turn, module in enumerate(("memory", "changes")):
            QTimer.singleShot(20 * turn, self, partial(import_module, f"memlight.ui.{module}.view"))

    def end_editing(self, agent: AgentState, saved: Draft) -> None:
        if view := self._memories.get(agent):
            view.end_editing(saved)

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
        elif self.changes:
            self.changes.follow()

    def _present(self, tab: Tab) -> None:
        agent, left, self.changes = self._agent, self.changes, None
        if tab is Tab.MEMORY and agent:
            view = self.memory or self._new_memory(agent)
            self._page.show_tab(tab, view)
            view.follow()
        elif tab is Tab.CHANGES and agent:
            from memlight.ui.changes.view import ChangesView

            self.changes = ChangesView(self._agent_lists.of(agent), agent)
            self.changes.moved.connect(self.moved)
            self.changes.undo_wanted.connect(self.undo_wanted)
            self._page.show_tab(tab, self.changes)
        else:
            self._page.show_tab(Tab.HEALTH, None)
        if left:
            left.stop()
            left.deleteLater()

    def _new_memory(self, agent: AgentState) -> "MemoryView":
        from memlight.ui.memory.view import MemoryView

        view = self._memories[agent] = MemoryView(self._agent_lists.of(agent), agent)
        view.moved.connect(self.moved)
        view.reader.trace_wanted.connect(self.trace_wanted)
        view.reader.track_wanted.connect(self.track_wanted)
        return view
