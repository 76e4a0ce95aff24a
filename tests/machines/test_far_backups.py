"""Backups of an agent behind ssh, and a restore onto it."""

from zipfile import ZipFile

import pytest

from memlight.desk.machines.machine import Machine, SavedMachines, added_machines
from memlight.files.notices import Notices
from memlight.model.backup import PAGE_BYTES
from tests.support import recipes
from tests.support.backups import noted
from tests.support.homes import MEMORY, Home, write
from tests.support.live import tree
from tests.support.machines.remote import HOST

pytestmark = pytest.mark.slow


def test_added_machines_are_in_the_backup_and_it_goes_back_in_several_messages(server, offline, monkeypatch):
    server.install_memlight()
    recipes.search_off(offline)
    for year in range(3):
        offline.write(
            f"memory/quotes-{year}.md", "".join(f"- {noted(n)}\n" for n in range(PAGE_BYTES // 150))
        )
    write(Home(server.desk).workspace / "MEMORY.md", "- This one is at the desk.\n")
    monkeypatch.setenv("HOME", str(server.desk))
    added_machines(Notices()).update(lambda old: SavedMachines((Machine(HOST), Machine(container="asleep"))))
    done = server.memlight("backup", path := server.desk / "all.zip")
    assert done.returncode == 1 and "asleep is not in the backup" in done.stderr, done.stderr
    with ZipFile(path) as archive:
        assert archive.read("agents/main.2/MEMORY.md").decode() == MEMORY
        assert b"at the desk" in archive.read("agents/main/MEMORY.md")
    before = tree(offline.workspace)
    for note in offline.workspace.glob("memory/quotes*"):
        note.unlink()
    done = server.memlight("restore", path, "--host", HOST, "--yes")
    assert tree(offline.workspace) == before, done.stderr
