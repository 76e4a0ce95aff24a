"""The procedure on real files, where no session is needed to see what happened."""

import os

import pytest
from msgspec import structs

from memlight.engine.agent import tracked_records
from memlight.engine.repair import procedure, undo
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.plan import trust_steps
from memlight.model.steps import ChangeFile, ClearTrust, Regular
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import plan_of
from tests.support.live import tree, trouble

FILES = Depth.FILES


def carry_out(agent, before, plan):
    return procedure.carry_out(agent.services, before, plan, Job())


def test_a_write_between_preview_and_apply_stops_the_repair(offline):
    recipes.truncated(offline)
    before, plan = plan_of(offline, Action.CURATE_MEMORY, FILES)
    offline.write("MEMORY.md", offline.memory.read_text() + "- Just learned.\n")
    meanwhile = tree(offline.workspace)
    with pytest.raises(Refused, match=r"MEMORY\.md"):
        carry_out(offline, before, plan)
    assert tree(offline.workspace) == meanwhile


def test_a_folder_that_became_a_link_is_not_written_through(offline):
    recipes.truncated(offline)
    before, plan = plan_of(offline, Action.CURATE_MEMORY, FILES)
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
        offline.preview(Action.SYNC_INDEX, FILES)


def test_two_memlights_do_not_repair_one_agent_at_once(offline):
    recipes.missing(offline)
    before, plan = plan_of(offline, Action.CREATE_MEMORY, FILES)
    other = Executor(offline.services.store.agent(offline.target), None)
    with other.exclusive(), pytest.raises(Refused, match="Another Memlight"):
        carry_out(offline, before, plan)
    assert not offline.memory.exists()


def test_undo_keeps_what_was_written_since_and_refuses_only_a_clash(offline):
    recipes.missing(offline)
    offline.repair(Action.CREATE_MEMORY, FILES)
    offline.write("MEMORY.md", "# The agent’s own title\n")
    undo_plan = undo.plan_undo(offline.services, offline.target)
    assert "+# The agent’s own title" in undo_plan.conflicts[0].diff
    with pytest.raises(Refused):
        undo.undo(offline.services, offline.target, undo_plan, Job())

    offline.write("MEMORY.md", "# Memory\n- Learned since.\n")
    undo_plan = undo.plan_undo(offline.services, offline.target)
    assert "written since the repair stays" in undo_plan.plan.notes[0]
    offline.write("MEMORY.md", "# Memory\n- Learned since.\n- And after the preview.\n")
    with pytest.raises(Refused, match="since the preview"):
        undo.undo(offline.services, offline.target, undo_plan, Job())
    offline.undo()
    assert offline.memory.read_text() == "- Learned since.\n- And after the preview.\n"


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
    _before, plan = plan_of(offline, Action.CURATE_MEMORY, FILES)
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


@pytest.mark.parametrize("action", [Action.RENEW_RECORD, Action.RETIRE_RECORD])
def test_rewriting_a_record_keeps_the_lines_that_a_person_added(offline, action):
    recipes.track(offline, after="  - Why: the proofs are late\n")
    offline.write(
        "MEMORY.md", offline.memory.read_text().replace("decision-7f3b", "decision-7f3b (catalogue)")
    )
    assert offline.repair(action, FILES, record_id="decision-7f3b").outcome is Outcome.REPAIRED
    text = offline.memory.read_text()
    assert "  - Why: the proofs are late\n" in text
    assert "decision-7f3b (catalogue)" in text
    assert text.count("State:") == text.count("Owner:") == 1


def test_restoring_a_passage_does_not_overwrite_a_similar_fact(offline):
    facts = ["- The cat is allergic to peanuts.\n", "- The dog is allergic to penicillin.\n"]
    offline.write("MEMORY.md", "".join(facts))
    tracked_records.track_passage(offline.services, offline.target, "MEMORY.md", 1, 1)
    offline.write("MEMORY.md", facts[1])
    offline.repair(Action.RESTORE_RECORD, FILES)
    assert sorted(offline.memory.read_text().splitlines(keepends=True)) == facts


def test_the_record_to_retire_is_the_broken_one(offline):
    healthy = recipes.track(offline).memory.read_text()
    recipes.track(offline, structs.replace(recipes.DECISION, id="decision-0b0b"), before=healthy)
    offline.write("MEMORY.md", healthy)
    after = offline.repair(Action.RETIRE_RECORD, FILES).after
    assert [row.tracked.id for row in after.records] == ["decision-7f3b"]
    assert offline.memory.read_text() == healthy


def test_naming_a_record_opens_no_other_repair(offline):
    with pytest.raises(Refused, match="not the next step"):
        offline.preview(Action.REPLACE_ALIAS, FILES, record_id="anything")


def test_a_merge_sees_a_conflict_behind_a_linked_folder(offline):
    offline.write("memory/projects/atlas.md", "Old.\n")
    recipes.wrong_workspace(offline)
    vault = write(offline.home.folder / "vault/atlas.md", "In the vault.\n")
    (offline.workspace.with_name("workspce") / "memory").mkdir()
    (offline.workspace.with_name("workspce") / "memory/projects").symlink_to(vault.parent)
    offline.repair(Action.MIGRATE_WORKSPACE, FILES)
    assert vault.read_text() == "In the vault.\n"


def test_a_link_to_nothing_can_be_replaced(offline):
    offline.memory.unlink()
    offline.memory.symlink_to("gone.md")
    assert offline.repair(Action.REPLACE_ALIAS, FILES).after.diagnosis[Layer.FILE].light == "pass"


def test_tracking_something_since_neither_blocks_an_undo_nor_is_lost(offline):
    offline.repair(Action.SAVE_RECORD, FILES, decision=recipes.DECISION)
    passage = tracked_records.track_passage(offline.services, offline.target, "memory/harbour.md", 3, 3)
    offline.undo()
    assert [row.tracked for row in offline.check(FILES).records] == [passage]
    assert offline.memory.read_text() == MEMORY


@pytest.mark.parametrize(("was_trusted", "reviews"), [(True, []), (False, ["planted"])])
def test_an_undo_does_not_make_unreviewed_text_trusted(offline, was_trusted, reviews):
    clean, planted = Regular(b"clean", 0o600), Regular(b"planted", 0o600)
    done = [
        ChangeFile("", offline.memory, planted, clean),
        ClearTrust("", offline.memory, clean, was_trusted),
    ]
    undoing = [ChangeFile("", offline.memory, clean, planted)]
    assert [review.text for review in trust_steps.unreviewed(done, undoing)] == reviews


def test_a_file_that_holds_no_text_is_replaced_by_a_copy(offline):
    offline.write("MEMORY.md.bak", MEMORY)
    offline.write("MEMORY.md", bytes(range(256)) * 8)
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert offline.memory.read_text() == MEMORY
