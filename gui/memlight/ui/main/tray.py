"""The tray or menu-bar icon: the worst light of all agents, and the way back to the window."""

import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from memlight.desk import notifications
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.basic import no_mnemonic
from memlight.ui.widgets.shapes import tray_icon
from memlight.ui.wording.looks import Shape

_MOST_LISTED = 8
# Some desktops read a notification or a tray's tip as markup, and others would show an escape as it is.
_NO_MARKUP = str.maketrans("<>&", "‹›＆")


class Tray(QSystemTrayIcon):
    opened = Signal(object)  # with the agent to show, or None
    quit_wanted = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.shape: Shape | None = None
        self._listed: list[tuple[AgentState, str]] | None = None
        self._notified_of: AgentState | None = None
        self._menu = QMenu(window)
        self.setContextMenu(self._menu)
        self.activated.connect(self._clicked)
        self.messageClicked.connect(lambda: self.opened.emit(self._notified_of))
        self.show_agents(())

    def appear(self) -> bool:
        """Shows the icon. False on a desktop with no tray, which may still come later."""
        available = self.isSystemTrayAvailable()
        if available:
            self.show()
        return available

    def show_agents(self, agents: Sequence[AgentState]) -> None:
        verdicts = sorted(((agent, agent.standing) for agent in agents), key=lambda pair: pair[1].rank)
        shape = verdicts[0][1].shape if verdicts else Shape.WAITING
        if shape is not self.shape:
            self.shape = shape
            self.setIcon(tray_icon(shape))
        listed = [
            (a, _("{name}: {state}", name=a.full_name, state=verdict.word))
            for a, verdict in verdicts[:_MOST_LISTED]
        ]
        if listed == self._listed:
            return
        self._listed = listed
        self.setToolTip("\n".join(["Memlight", *(text for _agent, text in listed[:1])]).translate(_NO_MARKUP))
        self._menu.clear()
        self._menu.addAction(_("Open Memlight"), partial(self.opened.emit, None))
        self._menu.addSeparator()
        for agent, text in listed:
            self._menu.addAction(no_mnemonic(text), partial(self.opened.emit, agent))
        self._menu.addSeparator()
        self._menu.addAction(_("Quit Memlight"), self.quit_wanted.emit)

    def notify(self, title: str, text: str, about: AgentState | None = None) -> None:
        self._notified_of = about
        title, text = (one_line(words).translate(_NO_MARKUP) for words in (title, text))
        if self.appear():
            self.showMessage(title, text, self.icon())
        elif sys.platform == "linux":
            notifications.notify(title, text, _("Open Memlight"), partial(self.opened.emit, about))

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS the same click opens the menu.
        if reason is QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.opened.emit(None)
