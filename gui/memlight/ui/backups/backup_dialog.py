"""Backs up all agents: once into a file, or every week into a folder."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from memlight.desk.backups.keeping import KEPT
from memlight.desk.backups.maker import Gathered, MadeBackup, make_backup
from memlight.desk.backups.schedule import note_backup
from memlight.model.language import _, listed
from memlight.model.work import Job, Refused
from memlight.ui.backups.backups import Backups
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.dialogs.sheet import Sheet, pick_path
from memlight.ui.widgets.basic import STRETCH, Button, column, label, named, panel, row
from memlight.ui.wording.looks import Shape


class BackupDialog(Sheet):
    def __init__(self, parent: QWidget, backups: Backups, restore: Callable[[], object]) -> None:
        super().__init__(parent, "backupDialog", _("Back up the memory"), width=620)
        self._backups, self._restore = backups, restore
        self.finished.connect(backups.reload)
        self.work(backups.worker, backups.gathering(seeks_secrets=True), self._offer, self._stop)
        self.fit(320)

    def _stop(self, message: str, *buttons: Button) -> None:
        self.say_stopped(_("No backup was made"), message, *buttons)
        self.fit()

    def _failed(self, message: str) -> None:
        again = Button(_("Try again…"), lambda: self._offer(self._gathered), kind="accent", name="again")
        self._stop(message, again)

    def _offer(self, gathered: Gathered) -> None:
        schedule, names = (
            self._backups.schedule,
            listed((x.about.name for _source, x in gathered.listings), 12),
        )
        intro = _("One zip file with the memory of {names}. It opens without Memlight.", names=names)
        self.set_heading(_("Back up the memory"), intro if names else _("There is no memory to back up."))
        self._weekly = named(QCheckBox(_("Back up every week")), "weeklyBackup")
        self._weekly.setChecked(bool(schedule.weekly_folder))
        self._weekly.clicked.connect(self._switch_weekly)
        where = _("Into {folder}, while Memlight is running. The last {count} are kept.")
        if not schedule.weekly_folder:
            where = _("Into a folder that you choose, best on another disk. The last {count} are kept.")
        detail = label(
            where.format(folder=schedule.weekly_folder, count=KEPT), muted=True, name="weeklyWhere"
        )
        weekly = column(row(self._weekly, STRETCH), row(31, detail, gap=0), gap=2, margins=(12, 12, 16, 14))
        last = _("{last}, in {path}.") if schedule.last_at else "{last}."
        self.set_page(
            terms_card(gathered.warnings),
            panel(weekly, "card"),
            label(
                last.format(last=self._backups.last_made, path=schedule.last_path),
                muted=True,
                name="lastBackup",
            ),
        )
        yes = Button(_("Back up now…"), self._pick_file, kind="accent", name="yes")
        yes.setEnabled(bool(names))
        restore = Button(_("Restore a backup…"), self._go_to_restore, name="restoreBackup")
        self.set_buttons(self.cancel_button(_("Close")), yes, left=restore)
        self._gathered = gathered
        self.fit()

    def _go_to_restore(self) -> None:
        self.accept()
        self._restore()

    def _pick_file(self) -> None:
        chooser = pick_path(self, _("Save the backup"), QFileDialog.FileMode.AnyFile, self._make_one)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix("zip")
        chooser.selectFile(_("Memlight backup {day}.zip", day=date.today()))
        chooser.open()

    def _make_one(self, path: Path) -> None:
        gathering = self._backups.gathering(seeks_secrets=False)  # anew: the dialog may have stood for hours

        def make(job: Job) -> MadeBackup:
            note_backup(made := make_backup(path, gathering(job), job))
            return made

        self.work(self._backups.worker, make, self._show_result, self._failed, changes_things=True)

    def _switch_weekly(self, is_on: bool) -> None:
        if is_on:
            self._weekly.setChecked(False)  # until a folder is chosen
            pick_path(self, _("Choose the folder"), QFileDialog.FileMode.Directory, self._start_weekly).open()
        else:
            self._set_weekly(None)

    def _start_weekly(self, folder: Path) -> None:
        """The folder is kept only once a first backup has gone into it."""
        work = self._backups.weekly_work(folder)
        self.work(self._backups.worker, work, self._set_weekly, self._failed, changes_things=True)

    def _set_weekly(self, first: MadeBackup | None) -> None:
        try:
            self._backups.set_weekly_folder(first.path.parent if first else None)
        except Refused as cause:
            self.say_stopped(_("The weekly backup was not changed"), str(cause))
            self.fit()
            return
        if first:
            self._show_result(first)
        else:
            self._offer(self._gathered)

    def _show_result(self, made: MadeBackup) -> None:
        title, shape = (
            (_("Backed up, but not all of it"), Shape.WARN) if made.gaps else (_("Backed up"), Shape.PASS)
        )
        self.set_heading(title, made.sentence, shape)
        self.set_page(*([terms_card(more)] if (more := (*made.gaps, *made.notices)) else []))
        self.set_buttons(Button(_("Done"), self.reject, kind="accent", name="cancel"))
        self.fit()
