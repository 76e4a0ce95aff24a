"""Health, Memory and Changes, side by side at the top of an agent's page."""

from enum import StrEnum

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.model.language import _
from memlight.ui.widgets.basic import Button, row
from memlight.ui.wording.findings import short_count


class Tab(StrEnum):
    HEALTH = "health"
    MEMORY = "memory"
    CHANGES = "changes"


TABS = {Tab.HEALTH: _("Health"), Tab.MEMORY: _("Memory"), Tab.CHANGES: _("Changes")}


class Tabs(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._buttons = {tab: self._button(tab) for tab in Tab}
        self.setLayout(row(*self._buttons.values(), gap=2))
        self.show_tab(Tab.HEALTH)

    def _button(self, tab: Tab) -> Button:
        button = Button(TABS[tab], lambda: self.chosen.emit(tab), name=tab.value)
        button.setProperty("kind", "tab")
        button.setCheckable(True)
        return button

    def show_count(self, changes: int) -> None:
        title = TABS[Tab.CHANGES]
        self._buttons[Tab.CHANGES].setText(f"{title} ({short_count(changes)})" if changes else title)

    def show_tab(self, shown: Tab) -> None:
        for tab, button in self._buttons.items():
            button.setChecked(tab is shown)
