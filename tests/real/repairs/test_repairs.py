"""Every row of the repair table: from a real fault, through the repair, to what OpenClaw then really does."""

import re
from datetime import date, timedelta

import pytest

from memlight.engine.agent import tracked_records
from memlight.engine.repair import procedure, undo
from memlight.model.steps import ClearTrust
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import plan_of
from tests.support.live import offered, rpc, told, tree, trouble
from tests.support.openclaw.provider import embed

FACT = "The studio opens at nine"


def everything(agent):
    return tree(agent.workspace.parent), agent.home.config_path.read_bytes()


def repaired(agent, action, state, depth=None, **choices):
    """Repairs, and returns the way to undo and to compare the bytes."""
    original = everything(agent)
    result = agent.repair(action, depth, **choices)
    assert state in [finding.state for finding in result.before.diagnosis.findings], told(result.before)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    assert state not in [finding.state for finding in result.after.diagnosis.findings]

    def undone():
        with pytest.MonkeyPatch.context() as patch:
            # The bytes are the point here, and each rebuild after an undo would start OpenClaw again.
            patch.setattr(
                "memlight.engine.openclaw.runtime.runtime.Runtime.sync", lambda *arguments, rebuild: None
            )
            if result.can_undo:
                agent.undo()
        return everything(agent) == original

    return undone


@pytest.mark.parametrize(
    ("recipe", "state", "action", "text"),
    [
        (recipes.misnamed, State.MISSING_ON_DISK, Action.RESTORE_MEMORY, FACT),
        (recipes.missing, State.MISSING_ON_DISK, Action.CREATE_MEMORY, "MEMORY.md\n# Memory"),
        (recipes.symlink, State.UNSUPPORTED_FILE_TYPE, Action.REPLACE_ALIAS, FACT),
        (recipes.hard_link, State.UNSUPPORTED_FILE_TYPE, Action.REPLACE_ALIAS, FACT),
        (recipes.windows_1252, State.UNREADABLE_TEXT, Action.CONVERT_TEXT, "café’s key"),
        (recipes.record_vanished, State.WRITE_MISSING, Action.RESTORE_RECORD, "A-42"),
        (recipes.injection_off, State.BOOTSTRAP_LOAD_FAILURE, Action.ENABLE_BOOTSTRAP, FACT),
        (recipes.truncated, State.BOOTSTRAP_TRUNCATED, Action.RAISE_BUDGET, "t07l25"),
        (recipes.truncated_by_total, State.BOOTSTRAP_TRUNCATED, Action.RAISE_BUDGET, "t00l25"),
    ],
)
def test_a_fresh_session_gets_what_it_lacked(agent, recipe, state, action, text):
    recipe(agent)
    agent.configure(memory={"search": {"enabled": False}})
    assert text not in agent.prompt()
    undone = repaired(agent, action, state)
    assert text in agent.prompt()
    assert undone()


@pytest.mark.thorough
def test_pointing_the_agent_back_keeps_what_it_wrote_in_the_wrong_folder(agent):
    recipes.wrong_workspace(agent.index())
    write(agent.workspace.with_name("workspce") / "memory/kayak.md", "The kayak is red.\n")
    undone = repaired(agent, Action.POINT_WORKSPACE, State.WRONG_WORKSPACE)
    assert FACT in agent.prompt()
    assert (agent.search("kayak")[0], agent.search("ferry pier")[0]) == (
        "memory/kayak.md",
        "memory/harbour.md",
    )
    assert undone()


def test_vanished_files_come_back_from_the_index(agent):
    original = tree(agent.index().workspace)
    agent.memory.unlink()
    (agent.workspace / "memory/harbour.md").unlink()
    report = agent.check()
    assert "vanished" in told(report)
    assert offered(report)[0] is Action.RESTORE_MEMORY
    assert Action.SYNC_INDEX not in offered(report)
    assert agent.repair(Action.RESTORE_MEMORY).outcome is Outcome.REPAIRED
    restored = tree(agent.workspace)
    assert {name: text and text.rstrip() for name, text in restored.items()} == {
        name: text and text.rstrip() for name, text in original.items()
    }


def test_a_changed_record_is_restored_or_accepted(agent):
    recipes.record_changed(agent)
    agent.configure(memory={"search": {"enabled": False}})
    assert "+  - Unlock condition: B-17" in agent.check(Depth.FILES).records[0].diff
    undone = repaired(agent, Action.RESTORE_RECORD, State.WRITE_MISMATCH)
    assert "A-42" in agent.prompt()
    assert undone()
    repaired(agent, Action.ACCEPT_RECORD, State.WRITE_MISMATCH)
    assert agent.check(Depth.FILES).records[0].tracked.decision.condition == "B-17"


def test_an_untrusted_file_comes_back_after_the_review_and_not_without_it(agent):
    recipes.untrusted(agent)
    agent.configure(memory={"search": {"enabled": False}})
    original = everything(agent)
    before, plan = plan_of(agent, Action.REVIEW_AND_TRUST)
    assert plan.reviews[0].text == agent.memory.read_text()
    with pytest.raises(Refused, match="say that it is yours"):
        procedure.carry_out(agent.services, before, plan, Job())
    assert FACT not in agent.prompt()

    agent.provider.chats.clear()
    assert procedure.carry_out(agent.services, before, plan, Job(), vouched=True).outcome is Outcome.REPAIRED
    assert agent.provider.chats == []
    assert everything(agent) == original
    agent.agent_writes(agent.memory.read_text() + "- And once more.\n")
    assert "And once more" in agent.prompt()


def test_curating_a_file_that_the_agent_wrote_keeps_it_trusted(agent):
    agent.agent_writes(recipes.long_memory())
    agent.index()
    before, plan = plan_of(agent, Action.CURATE_MEMORY)
    assert any(isinstance(step, ClearTrust) for step in plan.steps)
    result = procedure.carry_out(agent.services, before, plan, Job(), vouched=True)
    assert (result.outcome, trouble(result.after)) == (Outcome.REPAIRED, [])

    moved = (agent.workspace / "memory/moved-from-memory.md").read_text()
    prompt = agent.prompt()
    facts = [line for line in recipes.long_memory().split("\n") if "Fact" in line]
    assert all((line in moved) != (line in prompt) for line in facts)
    assert "memory/moved-from-memory.md" in agent.search(
        next(line for line in facts if line in moved).split()[1]
    )

    agent.agent_writes(agent.memory.read_text() + "- Written after the curation.\n")
    assert "Written after the curation" in agent.prompt()
    assert undo.plan_undo(agent.services, agent.target).conflicts == ()


def test_a_move_is_proved_although_a_serial_number_looks_like_its_mark(agent):
    # To a real embedding model too, one string of digits and letters is much like another.
    agent.provider.embed = lambda text: embed(re.sub(r"\b[0-9a-f]{10}\b", "code", text))
    agent.write("MEMORY.md", recipes.long_memory())
    agent.write("memory/router.md", "Serial 5feceb66ff\n")
    result = agent.index().repair(Action.CURATE_MEMORY)
    assert (result.outcome, trouble(result.after)) == (Outcome.REPAIRED, [])
    mark = re.search(r"mark (\w+)", (agent.workspace / "memory/moved-from-memory.md").read_text())[1]
    assert agent.search(mark) == ["memory/router.md"]


@pytest.mark.parametrize(
    ("recipe", "state", "action", "query", "path"),
    [
        (recipes.stale, State.SEARCH_STALE, Action.SYNC_INDEX, "lighthouse keeper", "memory/lighthouse.md"),
        (
            recipes.other_embedding_model,
            State.INDEX_INVALID,
            Action.REBUILD_INDEX,
            "ferry pier",
            "memory/harbour.md",
        ),
        (
            recipes.provider_down,
            State.SEARCH_UNAVAILABLE,
            Action.USE_KEYWORD_SEARCH,
            "ferry pier",
            "memory/harbour.md",
        ),
        (
            recipes.search_off,
            State.SEARCH_UNAVAILABLE,
            Action.ENABLE_SEARCH,
            "ferry pier",
            "memory/harbour.md",
        ),
    ],
)
def test_search_finds_what_it_missed(agent, recipe, state, action, query, path):
    recipe(agent)
    undone = repaired(agent, action, state)
    assert agent.search(query)[0] == path
    agent.provider.embeddings_status = 200
    assert undone()


@pytest.mark.parametrize(
    ("recipe", "state", "action", "query", "path"),
    [
        (
            recipes.ignored_notes,
            State.NOTES_IGNORED,
            Action.ADOPT_NOTES,
            "dinghy quay",
            "memory/adopted/boat.md",
        ),
        (
            recipes.notes_not_a_source,
            State.RETRIEVAL_MISS,
            Action.TUNE_SEARCH,
            "ferry pier",
            "memory/harbour.md",
        ),
        (
            recipes.older_note_first,
            State.WRONG_ANCHOR,
            Action.MARK_SUPERSEDED,
            "decision-7f3b",
            "memory/decisions.md",
        ),
        pytest.param(
            recipes.transcript_first,
            State.WRONG_ANCHOR,
            Action.TUNE_SEARCH,
            "decision-7f3b",
            "memory/decisions.md",
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_search_goes_right_although_the_index_was_current(agent, recipe, state, action, query, path):
    recipe(agent)
    assert agent.index().search(query)[:1] != [path]
    undone = repaired(agent, action, state)
    assert agent.search(query)[0] == path
    assert undone()


def test_a_faded_fact_is_kept_in_an_undated_note(agent):
    old = f"memory/{date.today() - timedelta(days=700)}.md"
    agent.write(old, "The kiln warranty ends in June.\n")
    for days in range(8):
        agent.write(f"memory/{date.today() - timedelta(days=days)}.md", f"Kiln warranty question {days}.\n")
    tracked_records.track_passage(agent.services, agent.target, old, 1, 1, "kiln warranty ends")
    assert old not in agent.index().search("kiln warranty ends")
    undone = repaired(agent, Action.KEEP_PASSAGE, State.RETRIEVAL_MISS)
    assert "memory/kept.md" in agent.search("kiln warranty ends")
    assert undone()


def test_text_that_only_the_index_holds_is_saved_before_a_sync(agent):
    agent.write("memory/long.md", recipes.FILLER * 4)
    agent.index().write("memory/long.md", "Three\nshort\nlines\n")
    assert agent.check(Depth.FILES).diagnosis.verdict is State.MEMORY_LOST
    agent.repair(Action.DISMISS_LOSS, Depth.FILES)
    before, plan = plan_of(agent, Action.SYNC_INDEX)
    assert "memory/long.md" in " ".join(plan.notes)
    assert procedure.carry_out(agent.services, before, plan, Job()).outcome is Outcome.REPAIRED
    assert plan.steps[0].path.read_text().rstrip() == (recipes.FILLER * 4).rstrip()
    assert not plan.steps[0].path.is_relative_to(agent.workspace)


@pytest.mark.thorough
def test_lifting_a_shared_denial_leaves_the_other_agents_denied(agent):
    agent.home.configure({"tools": {"deny": ["memory_search"]}})
    agent.configure(name="Denied").index()
    undone = repaired(agent, Action.ENABLE_SEARCH, State.SEARCH_UNAVAILABLE)
    for name, works in ((agent.name, True), ("bystander", False)):
        assert (
            rpc(agent.home, "tools.invoke", name="memory_search", agentId=name, args={"query": "x"})["ok"]
            is works
        )
    assert undone()


def test_a_record_that_sessions_never_saw_is_moved_to_where_they_do(agent, no_shared_session):
    recipes.record_filtered_out(agent)
    undone = repaired(agent.index(), Action.MOVE_RECORD, State.CONTINUITY_FAILED)
    assert "A-42" in agent.prompt()
    assert undone()


def test_an_expired_decision_is_renewed(agent, no_shared_session):
    recipes.expired(agent)
    began = date.today()
    undone = repaired(agent.index(), Action.RENEW_RECORD, State.APPROVAL_EXPIRED, Depth.SESSION)
    prompt = agent.prompt()
    assert any(str(day + timedelta(days=90)) in prompt for day in (began, date.today()))
    assert undone()


def test_a_new_decision_goes_to_a_note_when_an_edit_would_endanger_memory(agent, no_shared_session):
    agent.agent_writes(MEMORY + "- The agent wrote this.\n")
    written = agent.memory.read_bytes()
    result = agent.index().repair(Action.SAVE_RECORD, decision=recipes.DECISION)
    assert (result.outcome, agent.memory.read_bytes()) == (Outcome.REPAIRED, written)
    (row,) = agent.check(Depth.SESSION).records
    assert row.tracked.path == "memory/decisions.md"
    assert [finding.light for finding in row.findings] == ["pass", "not_applicable", "pass", "pass", "pass"]


def test_a_setting_that_openclaw_rejects_changes_nothing(agent, monkeypatch):
    recipes.truncated(agent)
    original = everything(agent)
    monkeypatch.setattr("memlight.engine.repair.actions.startup._thousands", lambda number: -5)
    with pytest.raises(Refused, match=r"did not accept.*bootstrapMaxChars"):
        agent.repair(Action.RAISE_BUDGET)
    assert everything(agent) == original
    assert agent.check(Depth.FILES).diagnosis[Layer.BOOTSTRAP].state is State.BOOTSTRAP_TRUNCATED
