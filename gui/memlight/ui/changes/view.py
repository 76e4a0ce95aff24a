"""The Changes tab: a choice of what to list, the list, and its two switches."""

from enum import StrEnum
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from memlight.api.changes import SwitchReminder
from memlight.api.chats import SwitchChatReading
from memlight.api.request import Request
from memlight.model.language import _
from memlight.ui.changes.change_list import ChangeListView
from memlight.ui.changes.history import HistoryView
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import GUTTER, STRETCH, Button, Slot, column, named, panel, row, scrolling


class Listing(StrEnum):
    NEW = "new"
    ALL = "all"
    HISTORY = "history"


_TITLES = {
    Listing.NEW: _("New since you last looked"),
    Listing.ALL: _("All changes"),
    Listing.HISTORY: _("History of checks and repairs"),
}


class ChangesView(QWidget):
    moved = Signal(object)
    undo_wanted = Signal()

    def __init__(self, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__()
        self._agent_list, self._agent = agent_list, agent
        self._basis: object = None
        self._list: ChangeListView | None = None
        self._history: HistoryView | None = None
        self._chooser = named(QComboBox(), "listing", _("What to list"))
        for listing, title in _TITLES.items():
            self._chooser.addItem(title, listing.value)
        self._chooser.activated.connect(lambda: self.choose(Listing(self._chooser.currentData())))
        self._keep_all = Button(
            _("Keep all"),
            lambda: self._list.keep_all() if self._list else None,
            kind="accent",
            name="keepAll",
        )
        self._page, self._switches = Slot(), self._switch_row()
        top = row(self._chooser, STRETCH, self._keep_all, margins=(0, 0, GUTTER, 0))
        self.setLayout(column(top, self._page, self._switches))
        agent_list.recount_wanted.connect(self._load_if_mine)
        self.choose(Listing.NEW)

    def _switch_row(self) -> QWidget:
        self._reads_chats = named(QCheckBox(_("Read this agent’s chats")), "readChats")
        self._reads_chats.setToolTip(
            _("They tell who wrote what, and what was never saved. No word of them is kept.")
        )
        self._reminds = named(QCheckBox(_("Remind me weekly")), "remind")
        self._reads_chats.clicked.connect(lambda on: self._send(SwitchChatReading(self._agent.target, on=on)))
        self._reminds.clicked.connect(lambda on: self._send(SwitchReminder(self._agent.target, on)))
        return panel(row(self._reminds, self._reads_chats, STRETCH, gap=20))

    def _send(self, request: Request[Any]) -> None:
        if self._list:
            self._list.send(request)

    def choose(self, listing: Listing) -> None:
        self.stop()
        self._chooser.setCurrentIndex(list(Listing).index(listing))
        self._list = self._history = self._basis = None
        if listing is Listing.HISTORY:
            self._history = HistoryView(self._agent_list, self._agent)
            self._history.undo_wanted.connect(self.undo_wanted)
            self._page.put(self._history)
        else:
            self._list = ChangeListView(self._agent_list, self._agent, only_new=listing is Listing.NEW)
            self._list.moved.connect(self.moved)
            self._list.loaded.connect(self._show_state)
            self._page.put(scrolling(panel(column(self._list, STRETCH))))
        self._switches.setVisible(self._list is not None)
        self._show_state()
        self.follow()

    def follow(self) -> None:
        """Lists again after each new report."""
        if self._agent.report is not self._basis and not self._agent.in_repair:
            self._basis = self._agent.report
            self._load_if_mine(self._agent)

    def stop(self) -> None:
        if view := self._list or self._history:
            view.stop()

    def _load_if_mine(self, agent: AgentState) -> None:
        if agent is self._agent and (view := self._list or self._history):
            view.load()

    def _show_state(self) -> None:
        changes, unsaved = (self._list.changes, self._list.unsaved) if self._list else (None, None)
        self._keep_all.setVisible(bool(self._list and self._list.has_new))
        self._reminds.setEnabled(changes is not None)
        self._reminds.setChecked(bool(changes and changes.reminds))
        self._reads_chats.setEnabled(unsaved is not None)
        self._reads_chats.setChecked(bool(unsaved and unsaved.is_on))
