"""The procedure on real files, where no session is needed to see what happened."""

import os

import pytest

from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from memlight.model.work import Job, Refused
from memlight.repairs import procedure
from memlight.repairs.executor import Executor
from tests.support import recipes
from tests.support.homes import MEMORY
from tests.support.live import tree, trouble

FILES = Depth.FILES


def carry_out(agent, before, plan):
    return procedure.carry_out(agent.services, before, plan, Job())


def test_a_write_between_preview_and_apply_stops_the_repair(offline):
    recipes.truncated(offline)
    before, plan = offline.plan(Action.CURATE_MEMORY, FILES)
    offline.write("MEMORY.md", offline.memory.read_text() + "- Just learned.\n")
    meanwhile = tree(offline.workspace)
    with pytest.raises(Refused, match=r"MEMORY\.md"):
        carry_out(offline, before, plan)
    assert tree(offline.workspace) == meanwhile


def test_a_folder_that_became_a_link_is_not_written_through(offline):
    recipes.truncated(offline)
    before, plan = offline.plan(Action.CURATE_MEMORY, FILES)
    elsewhere = (offline.workspace / "memory").rename(offline.home.folder / "elsewhere")
    (offline.workspace / "memory").symlink_to(elsewhere)
    meanwhile = tree(offline.workspace), tree(elsewhere)
    with pytest.raises(Refused):
        carry_out(offline, before, plan)
    assert (tree(offline.workspace), tree(elsewhere)) == meanwhile


def test_line_ends_mark_and_permissions_survive_a_repair(offline):
    recipes.track(offline)
    offline.write("MEMORY.md", "\ufeff" + MEMORY.replace("\n", "\r\n")).chmod(0o640)
    assert offline.repair(Action.RESTORE_RECORD, FILES).outcome is Outcome.REPAIRED
    content = offline.memory.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf# Memory\r\n")
    assert b"A-42" in content
    assert content.count(b"\n") == content.count(b"\r\n")
    assert offline.memory.stat().st_mode & 0o777 == 0o640


def test_without_the_runtimes_word_a_repair_is_unverified(offline):
    recipes.misnamed(offline)
    assert offline.repair(Action.RESTORE_MEMORY, FILES).outcome is Outcome.UNVERIFIED


def test_only_the_first_failure_can_be_repaired(offline):
    recipes.missing(offline)
    assert trouble(offline.check(FILES)) == [State.MISSING_ON_DISK, State.SEARCH_STALE]
    with pytest.raises(Refused, match="not the next step"):
        offline.plan(Action.SYNC_INDEX, FILES)


def test_two_memlights_do_not_repair_one_agent_at_once(offline):
    recipes.missing(offline)
    before, plan = offline.plan(Action.CREATE_MEMORY, FILES)
    other = Executor(offline.services.store.agent(offline.target), None)
    with other.exclusive(), pytest.raises(Refused, match="Another Memlight"):
        carry_out(offline, before, plan)
    assert not offline.memory.exists()


def test_undo_shows_what_was_written_since_and_keeps_it(offline):
    recipes.missing(offline)
    offline.repair(Action.CREATE_MEMORY, FILES)
    offline.write("MEMORY.md", "# Memory\n- Learned since.\n")
    undo_plan = procedure.plan_undo(offline.services, offline.target)
    assert "+- Learned since." in undo_plan.conflicts[0].diff
    with pytest.raises(Refused):
        procedure.undo(offline.services, offline.target, undo_plan, Job())
    assert "Learned since" in offline.memory.read_text()


@pytest.mark.parametrize(
    ("recipe", "action", "layer", "light"),
    [
        (recipes.missing, Action.DECLARE_NO_MEMORY, Layer.FILE, "not_applicable"),
        (recipes.wrong_workspace, Action.CONFIRM_WORKSPACE, Layer.WORKSPACE, "pass"),
        (recipes.record_vanished, Action.RETIRE_RECORD, Layer.WRITE, "not_applicable"),
    ],
)
def test_what_the_operator_declares_changes_no_file_and_can_be_undone(offline, recipe, action, layer, light):
    recipe(offline)
    before = tree(offline.home.state)
    assert offline.repair(action, FILES).after.diagnosis[layer].light == light
    assert tree(offline.home.state) == before
    offline.undo()
    assert offline.check(FILES).diagnosis[layer].light == "fail"


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_what_is_no_file_is_set_aside_whole(offline, make):
    offline.memory.unlink()
    make(offline.memory)
    inode = offline.memory.stat().st_ino
    offline.repair(Action.REPLACE_ALIAS, FILES)
    assert offline.memory.is_file()
    offline.undo()
    assert offline.memory.stat().st_ino == inode


def test_a_tracked_record_cannot_be_curated_away(offline):
    recipes.track(offline, before=recipes.long_memory())
    _before, plan = offline.plan(Action.CURATE_MEMORY, FILES)
    everything = frozenset(option.key for option in plan.forms[0].sections.options)
    after = offline.repair(Action.CURATE_MEMORY, FILES, many=everything).after
    assert after.records[0].location.startswith("MEMORY.md")
    assert [finding.light for finding in after.records[0].findings[:2]] == ["pass", "pass"]


def test_a_moved_record_is_found_and_an_intact_copy_hides_no_edit(offline):
    text = recipes.track(offline).memory.read_text()
    offline.write("MEMORY.md", MEMORY)
    offline.write("memory/elsewhere.md", text)
    assert offline.check(FILES).records[0].location.startswith("memory/elsewhere.md")
    offline.write("MEMORY.md", text.replace("A-42", "B-17"))
    assert offline.check(FILES).diagnosis[Layer.WRITE].state is State.WRITE_MISMATCH
