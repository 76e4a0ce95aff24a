"""Whatever a check at depth `files` meets, it ends, names the cause and disturbs nothing."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memlight.engine.openclaw.memory import notes
from memlight.files.paths import MAX_FILE_BYTES
from memlight.model.vocabulary import Action, Layer, Reason, State
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import snapshot_of
from tests.support.live import told, tree
from tests.support.openclaw import on_disk
from tests.support.openclaw.on_disk import index_path, look, states

AUDITED = """
import os, sys
STARTS = ("subprocess.", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "socket.connect")
sys.addaudithook(lambda event, arguments: event.startswith(STARTS) and os.write(2, event.encode()))
from memlight.cli import main
sys.exit(main())
"""


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


@pytest.mark.parametrize(
    ("recipe", "code"), [(recipes.track, 0), (recipes.wrong_workspace, 2), (recipes.truncated, 2)]
)
def test_a_check_starts_no_process_and_changes_no_file(ada, recipe, code):
    def snapshot():
        files = ada.home.state.rglob("*")
        return tree(ada.home.state), {path: path.lstat().st_mtime_ns for path in files}

    recipe(ada)
    on_disk.index(ada)
    before = snapshot()
    done = subprocess.run(
        [sys.executable, "-c", AUDITED, "check"], env=ada.home.env, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (code, b"")
    assert snapshot() == before


def device(path):
    path.symlink_to("/dev/zero")


def loop(path):
    path.symlink_to(path.name)


def huge(path):
    os.truncate(write(path, ""), MAX_FILE_BYTES + 1)


@pytest.mark.parametrize("make", [os.mkfifo, device, loop, huge])
@pytest.mark.parametrize(
    ("name", "layer", "expected"),
    [
        ("workspace/MEMORY.md", "bootstrap", {Reason.EARLIER_LAYER, State.BOOTSTRAP_LOAD_FAILURE}),
        ("workspace/AGENTS.md", "bootstrap", {State.BOOTSTRAP_PARTIAL}),
        ("workspace/memory/odd.md", "index", {None, Reason.FILE_UNREADABLE, Reason.OVER_LIMIT}),
        ("openclaw.json", "workspace", {Reason.CONFIG_UNREADABLE}),
        (".env", "workspace", {None}),
        ("state/openclaw.sqlite", "bootstrap", {Reason.TRUST_UNREADABLE}),
        ("agents/main/agent/openclaw-agent.sqlite", "index", {Reason.INDEX_UNREADABLE, State.INDEX_INVALID}),
    ],
)
def test_a_pipe_device_loop_or_huge_file_never_hangs_a_check(ada, make, name, layer, expected):
    path = write(ada.home.state / name, "")
    path.unlink()
    make(path)
    found = states(look(ada))
    assert found.get(layer) in expected
    assert Reason.CHECK_CRASHED not in found.values()


def test_a_link_back_to_a_parent_is_not_followed(ada):
    (ada.workspace / "memory/up").symlink_to(ada.workspace)
    assert set(snapshot_of(ada).notes) == {"MEMORY.md", "memory/harbour.md"}


def test_a_workspace_that_is_a_link_loop_is_unknown(ada):
    ada.workspace.rename(ada.home.folder / "away")
    loop(ada.workspace)
    report = look(ada)
    assert states(report)["file"] is Reason.FILE_UNREADABLE
    assert "symbolic links" in told(report)


def test_too_many_files_are_refused_and_the_other_layers_go_on(ada, monkeypatch):
    monkeypatch.setattr(notes, "MAX_FILES", 20)
    for number in range(20):
        ada.write(f"memory/{number % 3}/{number}.md", "x")
    report = look(ada)
    assert states(report) == {"index": Reason.OVER_LIMIT}
    assert "more than 20 files" in told(report)


@pytest.mark.parametrize(("size", "state"), [(2**21, None), (2**21 + 1, State.BOOTSTRAP_LOAD_FAILURE)])
def test_openclaw_loads_no_file_above_two_megabytes(ada, size, state):
    ada.write("MEMORY.md", MEMORY.ljust(size))
    assert states(look(ada)).get("bootstrap") is state


@pytest.mark.parametrize("forget", [os.unlink, lambda path: os.truncate(path, 0)], ids=["missing", "empty"])
def test_an_index_that_was_never_built_is_stale_and_looking_does_not_build_it(ada, forget):
    forget(index_path(ada.home))
    before = tree(ada.home.state)
    report = look(ada)
    assert states(report) == {"index": State.SEARCH_STALE}
    assert report.details[Layer.INDEX].actions[0] is Action.SYNC_INDEX
    assert tree(ada.home.state) == before


def test_a_locked_index_is_unknown_until_it_is_free(ada):
    with closing(sqlite3.connect(index_path(ada.home))) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        report = look(ada)
    assert states(report) == {"write": Reason.CHATS_UNREAD, "index": Reason.INDEX_UNREADABLE}
    assert "locked" in told(report)
    assert states(look(ada)) == {}


@pytest.mark.parametrize(
    "damage", [lambda raw: b"junk" * 2000, lambda raw: raw[:4096] + b"\xff" * (len(raw) - 4096)]
)
def test_a_damaged_index_is_invalid_and_is_left_to_openclaw(ada, damage):
    write(index_path(ada.home), damage(index_path(ada.home).read_bytes()))
    report = look(ada)
    assert states(report)["index"] is State.INDEX_INVALID
    assert "damaged" in told(report)
    assert report.details[Layer.INDEX].actions == ()


@pytest.mark.parametrize(
    "change",
    ["ALTER TABLE memory_index_sources RENAME hash TO digest", "UPDATE memory_index_meta SET value = NULL"],
)
def test_an_index_of_an_unknown_shape_is_not_guessed_at(ada, change):
    with closing(sqlite3.connect(index_path(ada.home))) as database, database:
        database.execute(change)
    assert states(look(ada)) == {"index": Reason.VERSION_NOT_UNDERSTOOD}
