import json
import os
import resource
import stat
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.repair.apply.attributes import get_attribute, set_attribute
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.plan.files import change, state_of
from memlight.engine.store.journal import EntryStatus
from memlight.engine.store.store import AgentStore
from memlight.model.steps import (
    CLEARING_TEXT,
    ApplySettings,
    ChangeFile,
    ChangeMode,
    ClearTrust,
    MoveAside,
    Regular,
    Symlink,
    SyncIndex,
)
from memlight.model.vocabulary import Action
from memlight.model.work import Cancelled, Job, Refused
from tests.support.crashes.killing import clear_like_openclaw, killed_at, tree

TEXT = b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n"
NOBODY = 65534


class Bench:
    def __init__(self, root):
        self.root = root
        self.folder = root / "workspace"
        self.folder.mkdir()
        self.memory = self.folder / "MEMORY.md"
        self.memory.write_bytes(TEXT)
        self.memory.chmod(0o640)
        self.before = tree(self.folder)
        self.agent = AgentStore(root / "agent")
        self.performed = []
        self.perform = clear_like_openclaw

    @property
    def executor(self):
        """A new one each time, as after a restart."""
        return Executor(self.agent, lambda step, job: (self.performed.append(step), self.perform(step, job)))

    def apply(self, *steps, job=None):
        return self.executor.apply(Action.CURATE_MEMORY, steps, job or Job())

    def undo(self, *extra):
        return self.executor.undo(self.executor.last(), Job(), extra)

    def curation(self):
        return change("note", self.folder / "memory/a/b.md", b"two\r\n"), change(
            "trim", self.memory, b"one\r\n"
        )

    def trust(self):
        return ClearTrust("trust", self.memory, state_of(self.memory))

    def unchanged(self):
        return tree(self.folder) == self.before


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path.resolve())


def refuse(_step, _job):
    raise Refused("OpenClaw said no.")


def test_apply_then_undo_restores_bytes_modes_and_folders(bench):
    settings, index = ApplySettings("settings"), SyncIndex("index")
    entry = bench.apply(*bench.curation(), settings, index)
    assert state_of(bench.memory) == Regular(b"one\r\n", 0o640)
    assert state_of(bench.folder / "memory/a/b.md") == Regular(b"two\r\n", 0o600)
    assert bench.executor.last() == entry
    assert bench.executor.undo_steps(entry)[2:] == (settings, index)
    assert bench.undo() == ()
    assert bench.unchanged()
    assert bench.performed == [settings, index] * 2
    assert bench.executor.last() is None
    assert [entry.status for entry in bench.executor.entries()] == [EntryStatus.APPLIED, EntryStatus.UNDONE]
    with pytest.raises(Refused, match="nothing to undo"):
        bench.executor.undo(entry, Job())
    assert all(path.stat().st_mode & 0o077 == 0 for path in bench.agent.folder.rglob("*"))


def test_undo_goes_back_repair_by_repair_past_those_that_changed_no_file(bench):
    bench.apply(change("first", bench.memory, b"1"))
    bench.apply(change("second", bench.memory, b"2"))
    bench.apply(SyncIndex("index"))
    bench.undo()
    assert bench.memory.read_bytes() == b"1"
    bench.undo()
    assert bench.unchanged()


def test_undo_leaves_a_made_folder_that_has_other_files_now(bench):
    bench.apply(*bench.curation())
    (bench.folder / "memory/new.md").write_text("new")
    bench.undo()
    assert set(tree(bench.folder)) == {"MEMORY.md", "memory", "memory/new.md"}


def test_undo_keeps_the_lines_that_were_written_since(bench):
    bench.apply(change("Reword", bench.memory, TEXT.replace(b"three", b"four")))
    bench.memory.write_bytes(bench.memory.read_bytes() + b"newer\r\n")
    bench.undo()
    assert bench.memory.read_bytes() == TEXT + b"newer\r\n"
    assert bench.memory.stat().st_mode & 0o777 == 0o640


def test_undo_shows_a_conflict_and_changes_nothing(bench):
    entry = bench.apply(change("Reword", bench.memory, b"one\r\nours\r\n"))
    bench.memory.write_bytes(b"one\r\nnewer\r\n")
    now = tree(bench.folder)
    (conflict,) = bench.executor.conflicts(entry)
    assert conflict.path == bench.memory
    assert "+newer" in conflict.diff
    with pytest.raises(Refused, match=r"MEMORY\.md"):
        bench.undo()
    assert tree(bench.folder) == now


def test_a_conflict_in_a_settings_file_shows_no_text(bench):
    entry = bench.apply(change("config", bench.memory, b"a", show_diff=False))
    bench.memory.write_text("token")
    assert [conflict.diff for conflict in bench.executor.conflicts(entry)] == [""]


def test_undo_stands_when_the_index_cannot_follow(bench):
    bench.apply(*bench.curation(), SyncIndex("index"))
    bench.perform = refuse
    (notice,) = bench.undo()
    assert "OpenClaw said no." in notice
    assert bench.unchanged()


def test_undo_runs_extra_steps_on_the_restored_file_and_rolls_back_if_they_fail(bench):
    trust = bench.trust()
    bench.apply(*bench.curation())
    repaired = tree(bench.folder)
    bench.perform = refuse
    with pytest.raises(Refused):
        bench.undo(trust)
    assert tree(bench.folder) == repaired
    bench.perform = clear_like_openclaw
    bench.undo(trust)
    assert bench.unchanged()
    assert bench.performed == [trust, trust]


def test_a_write_after_the_preview_stops_before_anything_is_written(bench):
    steps = bench.curation()
    bench.memory.write_text("newer")
    with pytest.raises(Refused, match="changed since the preview"):
        bench.apply(*steps)
    assert set(tree(bench.folder)) == {"MEMORY.md"}
    assert bench.executor.entries() == ()


def test_a_write_between_two_steps_rolls_the_first_back(bench):
    job = Job(lambda label: label == "trim" and bench.memory.write_text("newer"))
    with pytest.raises(Refused, match="changed since the preview"):
        bench.apply(*bench.curation(), job=job)
    assert set(tree(bench.folder)) == {"MEMORY.md"}
    assert bench.memory.read_text() == "newer"


def test_a_folder_that_now_leads_elsewhere_is_not_written_to(bench):
    steps = bench.curation()
    (bench.root / "elsewhere").mkdir()
    (bench.folder / "memory").symlink_to(bench.root / "elsewhere")
    with pytest.raises(Refused, match="somewhere else"):
        bench.apply(*steps)
    assert tree(bench.root / "elsewhere") == {}


def test_a_name_that_is_taken_is_not_moved_onto(bench):
    (bench.folder / "old.md").write_text("old")
    with pytest.raises(Refused, match="already taken"):
        bench.apply(MoveAside("move", bench.memory, bench.folder / "old.md"))
    assert (bench.folder / "old.md").read_text() == "old"


@pytest.mark.parametrize("error", [Refused("no"), Cancelled(), KeyboardInterrupt()])
def test_a_failed_runtime_step_rolls_back_and_applies_the_old_settings(bench, error):
    seen = []

    def perform(step, _job):
        if isinstance(step, SyncIndex):
            raise error
        seen.append(bench.memory.read_bytes())

    bench.perform = perform
    with pytest.raises(type(error)):
        bench.apply(*bench.curation(), ApplySettings("settings"), SyncIndex("index"))
    assert bench.unchanged()
    assert seen == [b"one\r\n", TEXT]
    assert bench.executor.entries()[0].status is EntryStatus.ROLLED_BACK


def test_a_cancel_rolls_back(bench):
    job = Job(lambda _label: job.cancel())
    with pytest.raises(Cancelled):
        bench.apply(*bench.curation(), job=job)
    assert bench.unchanged()


def test_a_rollback_stops_at_newer_text_and_says_where_the_copy_is(bench):
    def perform(step, job):
        bench.memory.write_text("newer")
        refuse(step, job)

    bench.perform = perform
    with pytest.raises(Refused) as refusal:
        bench.apply(*bench.curation(), SyncIndex("index"))
    (copy,) = bench.agent.folder.glob("kept/*/*")
    assert copy.read_bytes() == TEXT
    assert str(copy) in str(refusal.value)
    assert bench.memory.read_text() == "newer"
    assert (bench.folder / "memory/a/b.md").exists()


@pytest.mark.parametrize("full_at", ["journal", "big"])
def test_a_full_disk_stops_with_the_cause(bench, full_at):
    def fill(label):
        if label == full_at:
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    def work():
        steps = (*bench.curation(), change("big", bench.folder / "new/big.md", b"x" * 100_000))
        fill("journal")
        with pytest.raises(Refused, match="no room"):
            bench.apply(*steps, job=Job(fill))

    killed_at(0, work)
    assert bench.unchanged()
    assert bench.executor.recover(Job()) == ()


def test_a_rollback_that_a_full_disk_prevents_is_finished_by_recovery(bench):
    def perform(step, job):
        clear_like_openclaw(step, job)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))

    def work():
        bench.perform = perform
        with pytest.raises(Refused, match="will try again"):
            bench.apply(bench.trust())

    killed_at(0, work)
    with pytest.raises(Refused, match="cut short"):
        bench.apply(SyncIndex("index"))
    assert bench.unchanged()


def as_an_ordinary_user(work):
    """Root ignores permissions, so the child gives root up."""
    import difflib  # noqa: F401  (Python's own files may be out of that user's reach)

    def child():
        if os.geteuid() == 0:
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        with tempfile.TemporaryDirectory(dir="/tmp") as root:
            work(Bench(Path(root).resolve()))

    return not killed_at(0, child)


def test_a_read_only_folder_stops_with_the_cause():
    def work(bench):
        (bench.folder / "shut").mkdir(mode=0o500)
        before = tree(bench.folder)
        with pytest.raises(Refused, match="read-only"):
            bench.apply(*bench.curation(), change("shut", bench.folder / "shut/a.md", b"a"))
        assert tree(bench.folder) == before

    assert as_an_ordinary_user(work)


def test_trust_is_not_cleared_where_the_file_could_not_be_put_back():
    def work(bench):
        bench.folder.chmod(0o500)
        with pytest.raises(Refused, match="read-only"):
            bench.apply(bench.trust())
        assert bench.performed == []

    assert as_an_ordinary_user(work)


def test_the_mode_of_an_unreadable_file_can_be_changed_and_undone():
    def work(bench):
        bench.memory.chmod(0)
        bench.apply(ChangeMode("open", bench.memory, 0, 0o600))
        assert bench.memory.read_bytes() == TEXT
        bench.undo()
        assert stat.S_IMODE(bench.memory.stat().st_mode) == 0

    assert as_an_ordinary_user(work)


@pytest.mark.parametrize("how", ["rewrite", "delete and undo", "clear trust"])
def test_owner_and_extended_attributes_are_kept(bench, how):
    owner = (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), bench.memory.stat().st_gid)
    os.chown(bench.memory, *owner)
    set_attribute(bench.memory, "user.tag", b"red")
    if how == "clear trust":
        bench.apply(bench.trust())
    else:
        bench.apply(change(how, bench.memory, b"new" if how == "rewrite" else None))
    if how == "delete and undo":
        bench.undo()
    assert (bench.memory.stat().st_uid, bench.memory.stat().st_gid) == owner
    assert get_attribute(bench.memory, "user.tag") == b"red"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_alias_becomes_a_file_of_its_own_and_its_target_stays(bench, link):
    alias = bench.folder / "alias.md"
    link(bench.memory, alias)
    before = tree(bench.folder)
    bench.apply(change("copy", alias, TEXT))
    assert not alias.samefile(bench.memory)
    assert alias.read_bytes() == bench.memory.read_bytes() == TEXT
    bench.undo()
    assert tree(bench.folder) == before


def test_names_that_are_not_text_survive_the_journal(bench):
    # macOS allows such bytes only in a link's target.
    odd = os.fsdecode(b"caf\xe9")
    path = bench.folder / ("link" if sys.platform == "darwin" else odd)
    path.symlink_to(odd + "-target")
    bench.apply(change(odd, path, b"text"))
    bench.undo()
    assert state_of(path) == Symlink(odd + "-target")


@pytest.mark.parametrize("left", [None, CLEARING_TEXT, CLEARING_TEXT[:5], TEXT])
def test_the_file_comes_back_when_clearing_trust_fails(bench, left):
    def perform(step, job):
        step.path.unlink() if left is None else step.path.write_bytes(left)
        refuse(step, job)

    bench.perform = perform
    with pytest.raises(Refused, match="said no"):
        bench.apply(bench.trust())
    assert bench.unchanged()


@pytest.mark.parametrize("written", [b"newer\n", CLEARING_TEXT + b"newer\n", TEXT + b"newer\n"])
def test_a_write_while_trust_is_cleared_loses_neither_text(bench, written):
    bench.perform = lambda step, _job: step.path.write_bytes(written)
    with pytest.raises(Refused, match="during the repair"):
        bench.apply(bench.trust())
    assert bench.memory.read_bytes() == TEXT + b"newer\n"


def test_two_memlights_do_not_work_on_one_agent(bench):
    with bench.executor.exclusive(), pytest.raises(Refused, match="Another"), bench.executor.exclusive():
        pass
    with pytest.raises(BlockingIOError), bench.executor.exclusive():
        raise BlockingIOError


def test_old_entries_expire_but_the_newest_ten_stay(bench):
    ids = [bench.apply(change("edit", bench.memory, b"%d" % number)).id for number in range(12)]
    bench.executor.expire(datetime.now(UTC) + timedelta(days=89))
    assert len(bench.executor.entries()) == 12
    bench.executor.expire(datetime.now(UTC) + timedelta(days=91))
    assert sorted(os.listdir(bench.agent.folder / "journal")) == ids[2:]


def test_a_damaged_entry_is_set_aside_and_a_newer_one_left_alone(bench):
    damaged, newer = (bench.agent.folder / "journal" / bench.apply(SyncIndex("index")).id for _ in range(2))
    (damaged / "progress.json").write_text("{")
    (newer / "progress.json").write_text(json.dumps({"format": 2}))
    (sentence,) = bench.executor.recover(Job())
    assert "damaged" in sentence
    assert list(bench.agent.folder.glob("kept/*/steps.json"))
    assert (newer / "steps.json").exists()
    assert bench.executor.entries() == ()


states = (
    st.none()
    | st.builds(Symlink, st.just("nowhere"))
    | st.builds(Regular, st.binary(max_size=2), st.just(0o640))
)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "d/b", "d/e/c"]), states), min_size=1, max_size=6), st.booleans()
)
def test_any_sequence_of_changes_is_reversible(changes, fails):
    with tempfile.TemporaryDirectory() as root:
        bench, now, steps = Bench(Path(root).resolve()), {}, []
        for name, state in changes:
            steps.append(ChangeFile(name, bench.folder / name, now.get(name), state))
            now[name] = state
        if fails:
            bench.perform = refuse
            with pytest.raises(Refused, match=r"said no\.$"):
                bench.apply(*steps, SyncIndex("index"))
        else:
            bench.apply(*steps)
            assert {name: state_of(bench.folder / name) for name in now} == now
            bench.undo()
        assert bench.unchanged()
