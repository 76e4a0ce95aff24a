"""The window's knowledge of backups: when the last was made, and the weekly one."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from memlight.desk.backups.maker import BackupSource, Gathered, MadeBackup, gather, left_out, sources_of
from memlight.desk.backups.schedule import backup_schedule, make_weekly
from memlight.files.notices import Notices
from memlight.model.language import _, ngettext
from memlight.model.work import Job
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.blocking_client import BlockingClient

# The first wait lets other machines connect.
_FIRST_MS, _EVERY_MS = 60_000, 3_600_000


class Backups(QObject):
    changed = Signal()

    def __init__(self, agent_lists: AgentLists, parent: QObject) -> None:
        super().__init__(parent)
        self._agent_lists, self._notices = agent_lists, Notices()
        self.worker = agent_lists.here.worker
        self._document = backup_schedule(self._notices)
        self.schedule = self._document.load()
        self.problem = ""  # why the last weekly one failed, or what it left out
        self.is_busy = False
        self._timer = QTimer(self, interval=_FIRST_MS)
        self._timer.timeout.connect(self.make_if_due)
        self._timer.start()

    @property
    def last_made(self) -> str:
        at = self.schedule.last_at
        if not at:
            return _("No backup yet")
        days = (date.today() - at.astimezone().date()).days
        return (
            ngettext("Backed up yesterday", "Backed up {n:,} days ago", days)
            if days > 0
            else _("Backed up today")
        )

    @property
    def is_overdue(self) -> bool:
        """Not before the window has had its own try."""
        return (
            self.schedule.is_overdue(datetime.now(UTC))
            and self._timer.interval() == _EVERY_MS
            and not self.is_busy
        )

    def reload(self) -> None:
        self.schedule = self._document.load()
        for sentence in self._notices.take():
            self._agent_lists.noticed.emit(sentence)
        self.changed.emit()

    def set_weekly_folder(self, folder: Path | None) -> None:
        """Raises `Refused` where that cannot be saved."""
        self._document.set(weekly_folder=folder and str(folder))
        self.problem = ""
        self.reload()

    def gathering(self, *, seeks_secrets: bool) -> Callable[[Job], Gathered]:
        """The work, for a thread, that lists the files of every agent on every machine."""
        lists, sources, gaps = self._agent_lists, list[BackupSource](), list[str]()
        pointers = {each.machine.instead_of for each in lists.remote}
        every: tuple[AgentListModel, ...] = (lists.here, *lists.remote)
        for each in every:
            name = each.machine.name if each.machine else ""
            if each.overview and not each.problem:
                client = BlockingClient.of(each.worker)
                theirs, unknown = sources_of(client, each.overview, name, set() if name else pointers)
                sources, gaps = sources + theirs, gaps + unknown
            else:
                gaps.append(left_out(name or _("This computer"), each.problem or _("It is not connected.")))
        return lambda job: gather(sources, gaps, job, seeks_secrets=seeks_secrets)

    def weekly_work(self, folder: Path) -> Callable[[Job], MadeBackup]:
        gathering = self.gathering(seeks_secrets=False)
        return lambda job: make_weekly(folder, gathering(job), datetime.now(UTC), job)

    def make_if_due(self) -> None:
        self._timer.setInterval(_EVERY_MS)
        self.schedule = schedule = self._document.load()
        if schedule.weekly_folder and schedule.is_due(datetime.now(UTC)) and not self.is_busy:
            self.is_busy = True
            self.worker.start(self.weekly_work(Path(schedule.weekly_folder)), self._made, self._ended)
        self.changed.emit()

    def _made(self, made: MadeBackup) -> None:
        for sentence in made.notices:
            self._agent_lists.noticed.emit(sentence)
        self._ended(" ".join(made.gaps))

    def _ended(self, problem: str) -> None:
        self.problem, self.is_busy = problem, False
        self.reload()
