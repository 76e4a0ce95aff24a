"""Shows what the watch finds: the tray's light, and each new failure, once."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from memlight.api.events import Alarm
from memlight.api.report import Checkup
from memlight.api.stored_data import SwitchSafetyNet
from memlight.model.language import _
from memlight.model.vocabulary import SessionKind
from memlight.ui.main.tray import Tray
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import Agent
from memlight.ui.state.auto_check import Asking
from memlight.ui.widgets.basic import Button
from memlight.ui.wording.findings import moment
from memlight.ui.wording.looks import Shape


class Watch(QObject):
    notified = Signal(str, str)

    def __init__(self, window: WindowBase) -> None:
        super().__init__(window)
        self._window, self._boards = window, window.boards
        self._alarmed: tuple[Agent, Alarm, Checkup | None] | None = None  # with the report from before it
        self._asked: Agent | None = None
        self._told_of_tray = False
        self.tray = None if window.is_practice else Tray(window)
        if self.tray:
            self.tray.opened.connect(window.come_forward)
            self.tray.quit_wanted.connect(window.ask_to_quit)
        for board in (self._boards.here, *self._boards.far):
            Asking(board)
        self._boards.joined.connect(lambda board: Asking(board))
        self._boards.listed.connect(self._follow_list)
        self._boards.changed.connect(self._follow)
        self._boards.alarmed.connect(self._raise)
        self._follow_list()

    def close(self) -> None:
        if self.tray:
            self.tray.hide()

    def goes_on_in_tray(self) -> bool:
        """Asked when the window is closed. With no tray there would be no way back to it."""
        if not (self.tray and self.tray.appear() and self._boards.agents):
            return False
        if not self._told_of_tray:
            self._told_of_tray = True
            self.tray.notify(_("Memlight keeps watching"), _("Its icon opens the window again, or quits."))
        return True

    def _follow_list(self) -> None:
        self._follow()
        if self.tray:
            self.tray.appear()

    def _follow(self) -> None:
        if self.tray:
            self.tray.show_agents(self._boards.agents)
        if self._alarmed and self._is_over(*self._alarmed):
            self._alarmed = None
            self._window.banners.remove("alarm")
        self._ask_about_versions()

    def _is_over(self, agent: Agent, alarm: Alarm, earlier: Checkup | None) -> bool:
        report = agent.report
        if report is None or report is earlier:
            return agent not in self._boards.agents
        states = {finding.state for finding in (report.private or report.diagnosis).findings}
        return agent not in self._boards.agents or not alarm.failures <= states

    def _raise(self, agent: Agent, alarm: Alarm) -> None:
        if self.tray:
            self.tray.notify(alarm.title, alarm.body, agent)
            self.notified.emit(alarm.title, alarm.body)
        self._alarmed = agent, alarm, agent.report
        banners, is_private = self._window.banners, agent.target.session_kind is SessionKind.MAIN

        def show() -> None:
            banners.remove("alarm")
            self._window.come_forward(agent)
            if not is_private and agent.step is None:
                self._boards.of(agent).choose_session_kind(agent, SessionKind.MAIN)

        words = _("{trouble}. Noticed {when}.").format(trouble=alarm.title, when=moment(alarm.at))
        in_view = is_private and agent is self._window.agent
        buttons = [] if in_view else [Button(_("Show"), show, kind="link", name="showAlarm")]
        banners.put("alarm", words, *buttons, banners.dismiss_button("alarm"), shape=Shape.FAIL)

    def _ask_about_versions(self) -> None:
        """One agent at a time: the next follows when this one is answered."""
        agents = self._boards.agents
        agent = next((each for each in agents if each.report and each.report.asks_about_versions), None)
        if agent is self._asked:
            return
        self._asked, board, banners = agent, self._boards.of(agent), self._window.banners
        if agent is None:
            banners.remove("versions")
            return

        def answer(keep: bool) -> None:
            request = SwitchSafetyNet(agent.target, on=keep)
            board.worker.start(request, lambda net: board.refresh(agent), banners.notice)

        words = _("Keep versions of {name}’s memory, so that a loss can be undone?").format(name=agent.name)
        yes = Button(_("Keep versions"), partial(answer, True), name="versionsYes")
        banners.put(
            "versions", words, yes, Button(_("No"), partial(answer, False), kind="link", name="versionsNo")
        )
