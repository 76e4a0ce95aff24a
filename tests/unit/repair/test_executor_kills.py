"""SIGKILL at every change that apply, undo and recovery make to the disk."""

import itertools

import pytest

from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.plan.files import change, state_of
from memlight.engine.store.journal import EntryStatus
from memlight.engine.store.store import AgentStore
from memlight.model.steps import (
    ApplySettings,
    ChangeFile,
    ChangeMode,
    ClearTrust,
    MoveAside,
    Regular,
    SyncIndex,
)
from memlight.model.vocabulary import Action
from memlight.model.work import Job
from tests.support.crashes.killing import clear_like_openclaw, kill_at_every_step, killed_at, tree


def curation(folder):
    memory = folder / "MEMORY.md"
    memory.write_bytes(b"keep\r\nmove\r\n")
    trim = change("trim", memory, b"keep\r\n")
    note = change("note", folder / "memory" / "moved.md", b"move\r\n")
    return note, trim, ClearTrust("trust", memory, trim.after), SyncIndex("index")


def folder_in_the_way(folder):
    memory = folder / "MEMORY.md"
    memory.mkdir()
    (memory / "inside.md").write_text("inside")
    return (
        MoveAside("move", memory, folder / "old" / "MEMORY"),
        ChangeFile("create", memory, None, Regular(b"new", 0o600)),
        ChangeMode("share", memory, 0o600, 0o640),
    )


def link_to_folder(folder):
    (folder / "real").mkdir()
    (folder / "memory").symlink_to("real")
    return (
        change("unlink", folder / "memory", None),
        ChangeFile("copy", folder / "memory" / "a.md", None, Regular(b"a", 0o600)),
        ApplySettings("settings"),
    )


@pytest.mark.parametrize("make_steps", [curation, folder_in_the_way, link_to_folder])
def test_a_kill_leaves_all_or_nothing(make_steps):
    assert kill_at_every_step(make_steps) > 50


def trial(root, number):
    folder = root / str(number) / "user"
    folder.mkdir(parents=True)
    steps = curation(folder)
    before = tree(folder)
    executor = Executor(AgentStore(folder.parent / "memlight"), clear_like_openclaw)
    killed = killed_at(number, lambda: executor.apply(Action.CURATE_MEMORY, steps, Job()))
    return killed, folder, before, executor


def test_what_the_agent_writes_after_a_kill_survives_with_every_old_line(tmp_path):
    for number in itertools.count(1):
        killed, folder, _before, executor = trial(tmp_path, number)
        if not killed:
            break
        with (folder / "MEMORY.md").open("ab") as memory:
            memory.write(b"newer\n")
        executor.recover(Job())
        lines = {line for path in folder.rglob("*.md") for line in path.read_bytes().splitlines()}
        assert lines == {b"keep", b"move", b"newer"}, number
        assert all(entry.status is not EntryStatus.RUNNING for entry in executor.entries())
        assert not list(folder.rglob("*.tmp"))
    assert number > 20


def test_recovery_can_be_killed_while_it_puts_a_deleted_file_back(tmp_path):
    gone = next(n for n in itertools.count(1) if not state_of(trial(tmp_path, n)[1] / "MEMORY.md"))
    for number in itertools.count(1):
        _killed, folder, before, executor = trial(tmp_path / f"again{number}", gone)
        killed = killed_at(number, lambda executor=executor: executor.recover(Job()))
        executor.recover(Job())
        assert tree(folder) == before
        if not killed:
            break
    assert number > 10
