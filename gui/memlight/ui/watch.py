"""Keeps the lights current without a click, and tells once of each new failure or loss."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from memlight.engine.check.report import Report
from memlight.engine.watch.safety_net import Loss, keep_version, loss
from memlight.engine.watch.watching import Alarms, Watcher
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Light, State
from memlight.model.work import Job
from memlight.ui.agent import Agent
from memlight.ui.looks import Shape
from memlight.ui.tray import Tray
from memlight.ui.widgets import Button
from memlight.ui.wording import moment

if TYPE_CHECKING:
    from memlight.ui.window import Window


def _failures(report: Report | None) -> set[State]:
    return {each.state for each in report.diagnosis.findings if each.light is Light.FAIL} if report else set()


class Watch(QObject):
    notified = Signal(str, str)
    _touched = Signal(Target)  # crosses over from the watcher's thread

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._board = window, window.board
        self._alarms = Alarms()
        self._noted: dict[Agent, Report] = {}
        self._losses: dict[Agent, Loss | None] = {}
        self._alarmed: tuple[Agent, set[State]] | None = None  # with the failures that were new
        self._loss_shown: tuple[Agent, Loss] | None = None
        self._told_of_tray = False
        self.tray = None if window.is_practice else Tray(window)
        if self.tray:
            self.tray.opened.connect(window.come_forward)
            self.tray.quit_wanted.connect(window.quit)
        self._touched.connect(self._recheck)
        self._watcher = Watcher(self._board.services, (), self._touched.emit)
        self._board.listed.connect(self._follow_list)
        self._board.changed.connect(self._note)
        self._follow_list()
        for agent in self._board.agents:
            self._note(agent)
        self._watcher.start()

    def close(self) -> None:
        self._watcher.stop()
        if self.tray:
            self.tray.hide()

    def goes_on_in_tray(self) -> bool:
        """Asked when the window is closed. With no tray there would be no way back to it."""
        if not (self.tray and self.tray.appear() and self._board.agents):
            return False
        if not self._told_of_tray:
            self._told_of_tray = True
            self.tray.notify(_("Memlight keeps watching"), _("Its icon opens the window again, or quits."))
        return True

    def _follow_list(self) -> None:
        agents = self._board.agents
        self._watcher.set_targets(Target(agent.target.state_dir, agent.target.agent) for agent in agents)
        if self._alarmed and self._alarmed[0] not in agents:
            self._window.banners.remove("alarm")
        self._show_loss()
        if self.tray:
            self.tray.show_agents(agents)
            self.tray.appear()

    def _recheck(self, target: Target) -> None:
        for agent in self._board.agents:
            if (agent.target.state_dir, agent.target.agent) == (target.state_dir, target.agent):
                self._board.note_change(agent)

    def _note(self, agent: Agent) -> None:
        if self.tray:
            self.tray.show_agents(self._board.agents)
        report = agent.report
        if report is None or report is self._noted.get(agent):
            return
        earlier, self._noted[agent] = self._noted.get(agent), report
        # What the operator has just asked for is no news to them.
        attended, agent.attended = agent.attended or agent.in_repair, False
        alarm = self._alarms.note(report)
        failing = _failures(report)
        if alarm and not attended:
            self._alarmed = agent, failing - _failures(earlier) or failing
            self._notify(alarm.title, alarm.body, agent)
            self._show_alarm(agent, alarm.title, report)
        elif self._alarmed and agent is self._alarmed[0] and not self._alarmed[1] <= failing:
            self._window.banners.remove("alarm")

        def guard(job: Job) -> Loss | None:
            lost = loss(self._board.services, report)
            keep_version(self._board.services, report)
            return lost

        told = partial(self._note_loss, agent, quietly=attended or alarm is not None)
        self._board.worker.start(guard, told, self._window.banners.notice, queued=True)

    def _notify(self, title: str, text: str, agent: Agent) -> None:
        if self.tray:
            self.tray.notify(title, text, agent)
            self.notified.emit(title, text)

    def _show_alarm(self, agent: Agent, title: str, report: Report) -> None:
        banners = self._window.banners

        def show() -> None:
            banners.remove("alarm")
            self._window.come_forward(agent)

        words = _("{trouble}. Noticed {when}.").format(
            trouble=title, when=moment(report.diagnosis.checked_at)
        )
        buttons = [Button(_("Show"), show, kind="link", name="showAlarm")] * (agent is not self._window.agent)
        banners.put("alarm", words, *buttons, banners.dismiss_button("alarm"), shape=Shape.FAIL)

    def _note_loss(self, agent: Agent, lost: Loss | None, *, quietly: bool) -> None:
        first_look, earlier = agent not in self._losses, self._losses.get(agent)
        self._losses[agent] = lost
        if lost and not (quietly or first_look or (earlier and earlier.version_id == lost.version_id)):
            self._notify(_("{agent}: memory was lost").format(agent=agent.name), lost.sentence, agent)
        self._show_loss()

    def _show_loss(self) -> None:
        """One at a time: the next follows when this one is dealt with."""
        found = next(
            ((agent, lost) for agent in self._board.agents if (lost := self._losses.get(agent))), None
        )
        if found == self._loss_shown:
            return
        self._loss_shown = found
        if found is None:
            self._window.banners.remove("loss")
            return
        agent, lost = found
        see = partial(self._window.commands.show_loss, agent, lost)
        words = _("{agent}: {trouble}").format(agent=agent.name, trouble=lost.sentence)
        button = Button(_("See what was lost…"), see, name="seeLoss")
        self._window.banners.put("loss", words, button, shape=Shape.WARN)
