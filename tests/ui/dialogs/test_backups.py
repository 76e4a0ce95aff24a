"""Switching the weekly backup on and off in the window."""

from memlight.desk.backups.schedule import backup_schedule
from tests.support.window.driver import Driver


def test_a_weekly_folder_is_kept_only_once_a_backup_has_gone_into_it(qtbot, offline, monkeypatch):
    monkeypatch.setenv("HOME", str(offline.home.folder))
    (disk := offline.home.folder / "Backups").mkdir()
    with Driver(qtbot, offline.services) as app:
        app.click("backUp")
        for folder, words, kept, button in (
            (offline.workspace, "the agent could read the backup", None, "again"),
            (disk, "were read back", str(disk), "cancel"),
        ):
            assert not app.find("weeklyBackup").isChecked()
            app.click("weeklyBackup")
            app.pick_path(folder)
            assert words in app.words() and backup_schedule().load().weekly_folder == kept
            app.click(button)
        app.click("backUp")
        app.click("weeklyBackup")
        assert backup_schedule().load().weekly_folder is None
    assert len(list(disk.iterdir())) == 1
