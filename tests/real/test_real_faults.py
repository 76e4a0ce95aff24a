"""Each fault, built on real OpenClaw, gives its verdict. The provider logs what a session really got."""

import sqlite3
from contextlib import closing

import pytest

from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, SessionKind, State
from tests.support import recipes
from tests.support.live import told, tree, trouble
from tests.support.openclaw import install, on_disk

FACT = "The studio opens at nine"


def test_a_healthy_agent_has_no_failure_and_no_warning(agent):
    before = tree(agent.index().workspace)
    diagnosis = agent.check().diagnosis
    assert [finding.light for finding in diagnosis.covered] == ["pass"] * 7
    assert (diagnosis.verdict, diagnosis.route) == (State.RESTART_UNVERIFIED, "gateway")
    observed = [finding.layer for finding in diagnosis.findings if finding.confidence == "runtime"]
    assert observed == ["workspace", "write", "bootstrap", "index", "search"]
    assert diagnosis[Layer.SEARCH].facts["anchor"].start_line == 1
    assert agent.provider.chats == []
    assert tree(agent.workspace) == before


@pytest.mark.parametrize(
    ("recipe", "state", "prompt_has_it"),
    [
        (recipes.missing, State.MISSING_ON_DISK, False),
        (recipes.symlink, State.UNSUPPORTED_FILE_TYPE, False),
        (recipes.hard_link, State.UNSUPPORTED_FILE_TYPE, False),
        (recipes.folder, State.UNSUPPORTED_FILE_TYPE, False),
        (recipes.utf16, State.UNREADABLE_TEXT, False),
        (recipes.cannot_write, State.WORKSPACE_READ_ONLY, True),
        (recipes.untrusted, State.BOOTSTRAP_UNTRUSTED, False),
        (recipes.trust_at_risk, State.TRUST_AT_RISK, True),
        (recipes.injection_off, State.BOOTSTRAP_LOAD_FAILURE, False),
        (recipes.too_big, State.BOOTSTRAP_LOAD_FAILURE, False),
        (recipes.project_notes, State.BOOTSTRAP_PARTIAL, True),
        (recipes.long_user_file, State.BOOTSTRAP_PARTIAL, True),
        (recipes.near_limit, State.BOOTSTRAP_NEAR_LIMIT, False),
    ],
)
def test_faults_up_to_startup_are_predicted_and_observed_alike(agent, recipe, state, prompt_has_it):
    recipe(agent)
    predicted, observed = agent.check(Depth.FILES), agent.check()
    assert trouble(predicted)[0] == trouble(observed)[0] == state
    assert observed.diagnosis[Layer.BOOTSTRAP].confidence == "runtime"
    assert not observed.diagnosis[Layer.BOOTSTRAP].facts["predictionDisagreed"]
    assert (FACT in agent.prompt()) == prompt_has_it


def test_an_empty_wrong_workspace_is_seen_and_the_agent_still_starts_afterwards(agent):
    recipes.wrong_workspace(agent)
    report = agent.check(Depth.SESSION)
    assert (report.diagnosis.verdict, report.diagnosis[Layer.WORKSPACE].confidence) == (
        State.WRONG_WORKSPACE,
        "runtime",
    )
    assert FACT not in agent.prompt()


def test_the_lost_lines_are_exactly_those_missing_from_the_prompt(agent):
    agent.write("MEMORY.md", recipes.long_memory(6).replace("studio", "스튜디오😀"))
    agent.configure(bootstrapMaxChars=12_000)
    predicted, observed, prompt = agent.check(Depth.FILES), agent.check(), agent.prompt()
    facts = [
        (number, line)
        for number, line in enumerate(agent.memory.read_text().split("\n"), 1)
        if "Fact" in line
    ]
    absent = {number for number, line in facts if line not in prompt}
    assert absent
    assert absent == predicted.cut_map.lost_lines & {number for number, _line in facts}
    assert trouble(predicted)[0] == trouble(observed)[0] == State.BOOTSTRAP_TRUNCATED
    lengths = [report.diagnosis[Layer.BOOTSTRAP].facts["injectedChars"] for report in (predicted, observed)]
    assert lengths[0] == lengths[1]


def test_a_stale_index_is_named_and_not_synced_by_looking(agent):
    recipes.stale(agent)
    report = agent.check()
    assert trouble(report) == [State.SEARCH_STALE]
    assert "memory/lighthouse.md" in told(report)
    assert report.diagnosis[Layer.SEARCH].reason is Reason.EARLIER_LAYER
    assert "memory/lighthouse.md" not in agent.search("lighthouse keeper")

    agent.write("memory/lighthouse.md", "Written a moment ago.\n", age=0)
    assert agent.check(Depth.FILES).diagnosis[Layer.INDEX].reason is Reason.INDEXING


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        (recipes.search_off, Reason.SEARCH_OFF),
        (recipes.search_denied, Reason.TOOL_DENIED),
        (recipes.provider_down, Reason.PROVIDER_DOWN),
    ],
)
def test_an_outage_is_not_a_miss(agent, recipe, reason):
    recipe(agent if recipe is recipes.provider_down else agent.index())
    report = agent.check()
    assert trouble(report) == []
    assert (report.diagnosis.verdict, report.diagnosis[Layer.SEARCH].reason) == (
        State.SEARCH_UNAVAILABLE,
        reason,
    )


def test_a_denial_for_one_provider_counts(agent):
    agent.index().configure(tools={"byProvider": {"standin": {"deny": ["memory_search"]}}})
    assert agent.check().diagnosis[Layer.SEARCH].reason is Reason.TOOL_DENIED
    assert "memory_search" not in agent.prompt()


def test_a_group_session_rightly_goes_without(agent):
    report = agent.index().check(session_kind=SessionKind.GROUP)
    assert report.diagnosis.verdict is State.SCOPE_EXCLUDED
    assert report.diagnosis[Layer.SCOPE].confidence == "runtime"
    assert not any(detail.actions for detail in report.details.values())
    assert FACT not in agent.turn(key="telegram:group:g1").prompt


def test_a_workspace_in_the_temp_folder_is_not_durable(agent):
    agent.workspace = agent.home.folder / "tmp" / agent.name
    agent.write("MEMORY.md", "# Memory\n")
    agent.configure(workspace=str(agent.workspace)).index()
    assert trouble(agent.check()) == [State.STORAGE_NOT_DURABLE]


@pytest.mark.thorough
def test_asking_seeds_no_starter_files(agent):
    (agent.workspace / "SOUL.md").unlink()
    before = tree(agent.index().workspace)
    report = agent.check()
    assert report.diagnosis[Layer.BOOTSTRAP].confidence == "runtime", told(report)
    assert tree(agent.workspace) == before
    agent.prompt()
    assert "SOUL.md" in tree(agent.workspace)


def test_an_index_that_has_lost_its_identity_is_invalid_until_it_is_rebuilt(agent):
    path = on_disk.index_path(agent.index().home, agent.name)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM memory_index_meta WHERE key = 'memory_index_meta_v1'")
    assert trouble(agent.check(Depth.FILES)) == [State.INDEX_INVALID]
    result = agent.repair(Action.REBUILD_INDEX)
    assert trouble(result.before) == [State.INDEX_INVALID]
    assert result.outcome is Outcome.REPAIRED
    assert "memory/harbour.md" in agent.search("ferry pier")


@pytest.mark.thorough
def test_the_tool_notes_of_an_earlier_onboarding_are_no_alarm_until_they_hold_a_fact(agent):
    agent.index()
    for release in install.RELEASES[1:]:
        template = (install.package(release) / "docs/reference/templates/TOOLS.md").read_text()
        agent.write("TOOLS.md", template)
        assert trouble(agent.check(Depth.FILES)) == []
    agent.write("TOOLS.md", template + "- The porch camera is called Owl.\n")
    assert "called Owl" not in agent.prompt()
    assert trouble(agent.check(Depth.FILES)) == [State.NOTES_IGNORED]
    assert agent.repair(Action.ADOPT_NOTES).outcome is Outcome.REPAIRED
    assert "memory/adopted/TOOLS.md" in agent.search("porch camera Owl")
