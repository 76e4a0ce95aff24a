"""Shows what the watch finds: the tray's light, and each new failure, once."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from memlight.api.events import Alarm
from memlight.api.report import CheckResult
from memlight.api.stored_data import SwitchSafetyNet
from memlight.model.language import _
from memlight.model.vocabulary import SessionKind
from memlight.ui.main.tray import Tray
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.basic import Button
from memlight.ui.widgets.tabs import Tab
from memlight.ui.wording.findings import moment
from memlight.ui.wording.looks import Shape


class Alerts(QObject):
    notified = Signal(str, str)

    def __init__(self, window: WindowBase) -> None:
        super().__init__(window)
        self._window, self._agent_lists = window, window.agent_lists
        # With the report from before it.
        self._alarmed: tuple[AgentState, Alarm, CheckResult | None] | None = None
        self._asked: AgentState | None = None
        self._told_of_tray = False
        self.tray = None if window.is_practice else Tray(window)
        if self.tray:
            self.tray.opened.connect(window.come_forward)
            self.tray.quit_wanted.connect(window.ask_to_quit)
        self._agent_lists.listed.connect(self._follow_list)
        self._agent_lists.changed.connect(self._follow)
        self._agent_lists.alarmed.connect(self._raise)
        self._agent_lists.reminder_due.connect(self._notify)
        self._follow_list()

    def close(self) -> None:
        if self.tray:
            self.tray.hide()

    def goes_on_in_tray(self) -> bool:
        """Whether to stay in the tray when the window closes. With no tray there is no way back."""
        if not (self.tray and self.tray.appear() and self._agent_lists.agents):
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
            self.tray.show_agents(self._agent_lists.agents)
        if self._alarmed and self._is_over(*self._alarmed):
            self._alarmed = None
            self._window.banners.remove("alarm")
        self._ask_about_versions()

    def _is_over(self, agent: AgentState, alarm: Alarm, earlier: CheckResult | None) -> bool:
        report = agent.report
        if report is None or report is earlier:
            return agent not in self._agent_lists.agents
        states = {finding.state for finding in (report.private or report.diagnosis).findings}
        return agent not in self._agent_lists.agents or not alarm.failures <= states

    def _notify(self, agent: AgentState, title: str, text: str) -> None:
        if self.tray:
            self.tray.notify(title, text, agent)
            self.notified.emit(title, text)

    def _raise(self, agent: AgentState, alarm: Alarm) -> None:
        self._notify(agent, alarm.title, alarm.body)
        self._alarmed = agent, alarm, agent.report
        banners, is_private = self._window.banners, agent.target.session_kind is SessionKind.MAIN

        def show() -> None:
            banners.remove("alarm")
            self._window.come_forward(agent)
            self._window.views.show(Tab.HEALTH)
            if not is_private and agent.step is None:
                self._agent_lists.of(agent).choose_session_kind(agent, SessionKind.MAIN)

        words = _("{trouble}. Noticed {when}.", trouble=alarm.title, when=moment(alarm.at))
        button = Button(_("Show"), show, kind="link", name="showAlarm")
        banners.put("alarm", words, button, banners.dismiss_button("alarm"), shape=Shape.FAIL)

    def _ask_about_versions(self) -> None:
        """Asks whether to keep copies, for one agent at a time."""
        agents = self._agent_lists.agents
        agent = next((each for each in agents if each.report and each.report.asks_about_versions), None)
        if agent is self._asked:
            return
        self._asked, agent_list, banners = agent, self._agent_lists.of(agent), self._window.banners
        if agent is None:
            banners.remove("versions")
            return

        def answer(keep: bool) -> None:
            request = SwitchSafetyNet(agent.target, on=keep)
            agent_list.worker.start(request, lambda net: agent_list.refresh(agent), banners.notice)

        words = _("Keep versions of {name}’s memory, so that a loss can be undone?", name=agent.name)
        yes = Button(_("Keep versions"), partial(answer, True), name="versionsYes")
        banners.put(
            "versions", words, yes, Button(_("No"), partial(answer, False), kind="link", name="versionsNo")
        )
