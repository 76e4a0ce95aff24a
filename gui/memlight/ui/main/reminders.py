"""The banners that tell of an update of OpenClaw, and of a backup that is overdue."""

from functools import partial

from PySide6.QtCore import QObject

from memlight.api.updates import DismissUpdate, ReleaseComparison, ReviewUpdate
from memlight.model.language import _
from memlight.ui.dialogs.update import SHAPES
from memlight.ui.main.commands import Commands
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.basic import Button
from memlight.ui.wording.looks import Shape


class Reminders(QObject):
    def __init__(self, window: WindowBase, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._commands, self._backups = window, commands, commands.backups
        self._updated: AgentState | None = None  # one agent at a time
        self._reviewed: object = None
        self._overdue = ""
        window.agent_lists.changed.connect(self._follow_updates)
        self._backups.changed.connect(self._follow_backups)
        self._follow_updates()
        self._backups.reload()

    def _follow_backups(self) -> None:
        backups, banners = self._backups, self._window.banners
        self._window.sidebar.show_backup(backups.last_made)
        words = (
            _("The weekly backup is overdue. {why}", why=backups.problem).strip()
            if backups.is_overdue
            else ""
        )
        if words == self._overdue:
            return
        self._overdue = words
        if words:
            button = Button(_("Back up…"), self._commands.back_up, kind="link", name="showBackups")
            banners.put("backup", words, button, banners.dismiss_button("backup"), shape=Shape.WARN)
        else:
            banners.remove("backup")

    def _follow_updates(self) -> None:
        lists = self._window.agent_lists
        self._updated = agent = next((x for x in lists.agents if x.report and x.report.was_updated), None)
        if not (agent and agent.report):
            self._reviewed = None
            self._window.banners.remove("update")
        elif self._reviewed != (
            basis := (agent, agent.report.diagnosis.snapshot, agent.report.diagnosis.verdict)
        ):
            self._reviewed = basis
            review = ReviewUpdate(agent.private_target)
            lists.of(agent).worker.start(review, partial(self._tell, agent), lambda cause: None, queued=True)

    def _tell(self, agent: AgentState, found: ReleaseComparison) -> None:
        def dismiss() -> None:
            agent_list = self._window.agent_lists.of(agent)
            request = DismissUpdate(agent.private_target)
            agent_list.worker.start(
                request, lambda nothing: agent_list.refresh(agent), self._window.banners.notice
            )

        def show() -> None:
            self._window.come_forward(agent)
            self._commands.review_update(agent)
            # It stays while there is something to mend, so that each repair can be reached.
            if not found.repairs:
                dismiss()

        if agent is self._updated:
            self._window.banners.put(
                "update",
                f"{found.title}.",
                Button(_("Show"), show, kind="link", name="showUpdate"),
                Button(_("Dismiss"), dismiss, kind="link", name="dismiss-update"),
                shape=SHAPES[found.is_harmless],
            )
