"""When the last backup was made, and the weekly one."""

from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct, structs

from memlight.desk.backups.keeping import thin_out, weekly_name
from memlight.desk.backups.maker import Gathered, MadeBackup, make_backup
from memlight.files.document import Document
from memlight.files.environment import user_folders
from memlight.files.notices import Notices
from memlight.model.language import _
from memlight.model.work import Job

EVERY, _GRACE = timedelta(days=7), timedelta(days=1)


class BackupSchedule(Struct, frozen=True):
    weekly_folder: str | None = None
    last_at: datetime | None = None
    last_whole_at: datetime | None = None  # of one from which nothing was left out
    last_path: str = ""

    def is_due(self, now: datetime) -> bool:
        """One that left something out is tried again the next day. A future date counts for nothing."""
        waits = ((self.last_whole_at, EVERY), (self.last_at, _GRACE))
        return bool(self.weekly_folder) and not any(
            at and timedelta() <= now - at < wait for at, wait in waits
        )

    def is_overdue(self, now: datetime) -> bool:
        is_recent = self.last_whole_at and now - self.last_whole_at < EVERY + _GRACE
        return bool(self.weekly_folder) and not is_recent


def backup_schedule(told: Notices | None = None) -> Document[BackupSchedule]:
    loss = _("No weekly backup is made until you switch it on again.")
    return Document(user_folders()[0] / "backups.json", BackupSchedule, told, loss=loss)


def note_backup(made: MadeBackup) -> None:
    """For a backup of all agents."""
    at = made.manifest.made_at
    backup_schedule().update_if_possible(
        lambda old: BackupSchedule(
            old.weekly_folder, at, old.last_whole_at if made.gaps else at, str(made.path)
        )
    )


def make_weekly(folder: Path, gathered: Gathered, now: datetime, job: Job) -> MadeBackup:
    note_backup(made := make_backup(folder / weekly_name(now), gathered, job))
    return structs.replace(made, notices=(*made.notices, *thin_out(made.path, job)))
