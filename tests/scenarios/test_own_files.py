"""Trouble with Memlight's own files gives lights and a notice, and loses nothing."""

import os
import resource
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from memlight.engine.agent.connection import command_line
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.handlers.agents import has_unfinished_work
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.repair import undo
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.plan.files import change
from memlight.engine.store.history import History
from memlight.model.steps import SyncIndex
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.crashes.killing import killed_at
from tests.support.homes import OWN_FOLDERS
from tests.support.openclaw import on_disk

NOBODY = 65534
DAMAGES = {
    "empty": lambda path: path.write_bytes(b""),
    "garbled": lambda path: path.write_bytes(b'{"format": 1, "\xff\x00' * 40),
    "pipe": os.mkfifo,
    "folder": lambda path: (path.mkdir(), (path / "inside").write_text("kept")),
}
DOCUMENTS = ("settings", "ids", "preferences", "habits", "seen", "leftovers", "losses", "forgotten")
damages = pytest.mark.parametrize("damage", DAMAGES)


def spoil(path, damage):
    path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    DAMAGES[damage](path)
    return path.stat().st_ino


def kept(agent):
    return agent.services.store.agent(agent.target)


def place_of(agent, name):
    store = agent.services.store
    folders = {"settings": store.config_dir, "ids": store.data_dir, "history": store.data_dir}
    return folders.get(name.partition(".")[0], kept(agent).folder) / name


def cut(folder):
    agent = on_disk.healthy(folder)
    recipes.truncated(agent)
    return agent


@pytest.fixture
def ada(home):
    return cut(home.folder)


def notices_of_a_check(agent):
    """Uses every file that a start of the command line or the window does."""
    has_unfinished_work(kept(agent))
    assert agent.check(Depth.FILES).diagnosis[Layer.BOOTSTRAP].state is State.BOOTSTRAP_TRUNCATED
    kept(agent).switches.load()
    kept(agent).losses.load()
    kept(agent).forgotten.load()
    return agent.take_notices()


def is_kept(agent, inode):
    return inode in {path.lstat().st_ino for path in agent.home.folder.rglob("*damaged*")}


@damages
@pytest.mark.parametrize("name", [*(f"{name}.json" for name in DOCUMENTS), "history.sqlite", "ledger.sqlite"])
def test_a_damaged_file_is_set_aside_and_told_once(ada, name, damage):
    inode = spoil(place_of(ada, name), damage)
    told = notices_of_a_check(ada)
    if name.endswith(".sqlite") and damage == "empty":  # as every database begins
        assert told == ()
    else:
        assert len(told) == 1 and f"{name} was damaged" in told[0]
        assert is_kept(ada, inode)
    assert notices_of_a_check(ada) == ()
    assert History(ada.services.store).timeline(ada.target)


@pytest.mark.parametrize("damage", ["pipe", "folder"])
@pytest.mark.parametrize(
    "name", ["ids.lock", "seen.lock", "history.lock", "history.sqlite-journal", "history.sqlite-wal"]
)
def test_something_else_in_the_place_of_a_helper_file_is_set_aside(ada, name, damage):
    inode = spoil(place_of(ada, name), damage)
    notices_of_a_check(ada)
    assert is_kept(ada, inode)
    assert kept(ada).seen.load().workspace and History(ada.services.store).timeline(ada.target)


@damages
def test_a_damaged_version_of_the_first_release_is_set_aside(ada, damage):
    inode = spoil(kept(ada).folder / f"versions/v1-0000000001-1798277053-{'0' * 32}", damage)
    assert "damaged" in notices_of_a_check(ada)[0] and is_kept(ada, inode)
    assert Ledger(kept(ada)).whole_copies("MEMORY.md")[0].content == ada.memory.read_bytes()


@pytest.mark.parametrize("content", [b"{", b'{"format": 2}'])
def test_lost_preferences_leave_write_unknown_until_the_owner_acts(ada, content):
    recipes.record_vanished(ada)
    path = kept(ada).preferences.path
    path.write_bytes(content)
    for _ in range(2):
        assert ada.check(Depth.FILES).diagnosis[Layer.WRITE].light == "unknown"
    assert "records that you tracked" in ada.take_notices()[0]
    (path if path.exists() else path.with_suffix(".damaged")).unlink()
    assert ada.check(Depth.FILES).diagnosis[Layer.WRITE].light == "not_applicable"


def test_a_repair_does_not_replace_the_preferences_of_a_newer_memlight(ada):
    recipes.missing(ada)
    ada.check(Depth.FILES)
    kept(ada).preferences.path.write_text('{"format": 2}')
    with pytest.raises(Refused, match="newer Memlight"):
        ada.repair(Action.DECLARE_NO_MEMORY, Depth.FILES)


def as_an_ordinary_user(work):
    """Root ignores permissions. Modules load first, since that user may not be able to read them."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        agent = cut(Path(folder).resolve())
        notices_of_a_check(agent)
        agent.services = agent.home.services()
        if os.geteuid() == 0:
            for path in (agent.home.folder, *agent.home.folder.rglob("*")):
                os.lchown(path, NOBODY, NOBODY)

        def child():
            if os.geteuid() == 0:
                os.setgid(NOBODY)
                os.setuid(NOBODY)
            work(agent)

        return not killed_at(0, child)


@pytest.mark.parametrize(
    "name", [*(f"{name}.json" for name in DOCUMENTS), "history.sqlite", "ledger.sqlite", ""]
)
def test_what_cannot_be_read_is_told_and_left_alone(name):
    def work(agent):
        path = place_of(agent, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.chmod(0)
        told = notices_of_a_check(agent)
        assert told and all("Permission denied" in each for each in told), told
        assert path.stat().st_mode & 0o777 == 0

    assert as_an_ordinary_user(work)


def test_a_read_only_home_on_the_first_run():
    def work(agent):
        shutil.rmtree(agent.home.folder / OWN_FOLDERS[1].partition("/")[0])
        agent.home.folder.chmod(0o500)
        assert notices_of_a_check(agent) == (
            f"Memlight cannot save its own files in {agent.home.folder}: Permission denied.",
        )
        with (
            pytest.raises(CheckUnavailable, match="its own files"),
            command_line(AgentSnapshot(agent.services, agent.target), Job()),
        ):
            pass

    assert as_an_ordinary_user(work)


def test_a_full_disk_on_the_first_run(ada):
    def work():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        assert "The disk is full, so Memlight cannot save its own files." in notices_of_a_check(ada)
        assert ada.services.store.opaque_id("a") == ada.services.store.opaque_id("a")

    assert not killed_at(0, work)
    assert notices_of_a_check(ada) == ()


def repair(agent, name, perform=None):
    executor = Executor(kept(agent), perform or (lambda *_: None))
    steps = [change("Write", agent.workspace / name, b"text"), SyncIndex("Index")]
    return kept(agent).folder / "journal" / executor.apply(Action.ADOPT_NOTES, steps, Job()).id


@damages
@pytest.mark.parametrize("name", ["progress.json", "steps.json"])
def test_an_undo_never_passes_over_a_damaged_entry(ada, name, damage):
    repair(ada, "older.md")
    spoil((newest := repair(ada, "newer.md")) / name, damage)
    for _before_and_after_recovery in range(2):
        with pytest.raises(Refused, match=f"damaged.*{newest.name}"):
            undo.plan_undo(ada.services, ada.target)
        undo.recover(ada.services, ada.target, Job())

    repair(ada, "later.md")
    ada.undo()
    with pytest.raises(Refused, match="damaged"):
        ada.undo()
    assert sorted(path.name for path in ada.workspace.glob("*er.md")) == ["newer.md", "older.md"]


def test_nor_over_one_of_a_newer_memlight(ada):
    repair(ada, "older.md")
    (repair(ada, "newer.md") / "progress.json").write_text('{"format": 2}')
    with pytest.raises(Refused, match="newer Memlight"):
        ada.undo()


@damages
@pytest.mark.parametrize("name", ["progress.json", "steps.json"])
def test_a_repair_cut_short_is_told_also_when_its_entry_is_damaged(ada, name, damage):
    assert killed_at(0, lambda: repair(ada, "a.md", lambda *_: os.kill(os.getpid(), signal.SIGKILL)))
    spoil(next(kept(ada).folder.glob(f"journal/*/{name}")), damage)
    assert has_unfinished_work(kept(ada))
    (sentence,) = undo.recover(ada.services, ada.target, Job())
    assert "cut short" in sentence and "damaged" in sentence
    assert not has_unfinished_work(kept(ada))
