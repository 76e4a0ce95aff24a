"""Where older releases of real OpenClaw differ. Their many variations are in tests/scenarios."""

import json

import pytest

from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, SessionKind, State
from tests.support import recipes
from tests.support.generated import setups
from tests.support.generated.tool_policies import TOOLS, predicted_tools
from tests.support.homes import MEMORY, Home, write
from tests.support.inside import report_of, snapshot_of
from tests.support.live import LiveAgent, told, tree, trouble
from tests.support.openclaw.older import EARLY, GROUP_CHANNEL, MIDDLE, STRICT, agent_on

pytestmark = pytest.mark.openclaw
thorough = pytest.mark.thorough
FACT = "The studio opens at nine"


@pytest.fixture(params=[MIDDLE, EARLY])
def older(request):
    with agent_on(request.param) as agent:
        yield agent


@pytest.mark.parametrize("older", [pytest.param(MIDDLE, marks=thorough), EARLY], indirect=True)
def test_a_stale_index_is_repaired_to_health_and_no_trace_is_left(older):
    recipes.stale(older)
    before = tree(older.workspace)
    assert "memory/lighthouse.md" in told(older.check(Depth.FILES))

    result = older.repair(Action.SYNC_INDEX, Depth.SESSION)
    assert trouble(result.before) == [State.SEARCH_STALE]
    assert result.outcome is Outcome.REPAIRED
    after = result.after.diagnosis
    assert [finding.light for finding in after.findings] == ["pass"] * 7 + ["unknown"]
    assert (after.route, after[Layer.SEARCH].confidence) == ("cli", "runtime")
    assert after[Layer.DECISION].reason is Reason.NO_SAFE_PROBE

    assert older.provider.chats == []
    assert tree(older.workspace) == before
    assert not list(older.home.state.glob("agents/*/sessions/*"))
    assert set(snapshot_of(older).index.hashes) == {
        "MEMORY.md",
        "memory/harbour.md",
        "memory/lighthouse.md",
    }


@pytest.mark.parametrize("older", [pytest.param(STRICT, marks=thorough), MIDDLE, EARLY], indirect=True)
def test_the_cut_is_predicted_to_the_character(older):
    older.write("AGENTS.md", "- You must be brief.\nSome prose.\n" * 500)
    older.write("MEMORY.md", "".join(f"m{line}( 스튜디오 café ){line}\r\n" for line in range(900)))
    older.configure(bootstrapMaxChars=9000, bootstrapTotalMaxChars=20_000)
    report = report_of(older, Depth.FILES)
    assert trouble(report)[0] is State.BOOTSTRAP_TRUNCATED
    injected = report.diagnosis[Layer.BOOTSTRAP].facts["injectedChars"]
    assert setups.contradiction(report, older.prompt(), injected) is None


@pytest.mark.thorough
def test_a_leak_to_groups_is_observed_closed_and_undone():
    with agent_on(MIDDLE) as agent:
        agent.configure(memory={"search": {"enabled": False}}).home.configure(GROUP_CHANNEL)
        written = agent.home.config_path.read_bytes()
        scope = agent.check(session_kind=SessionKind.GROUP).diagnosis[Layer.SCOPE]
        assert (scope.state, scope.confidence) == (State.SCOPE_LEAK, "runtime")

        assert agent.repair(Action.CLOSE_LEAK, Depth.FILES).outcome is Outcome.REPAIRED
        assert json.loads(agent.home.config_path.read_text())["channels"]["telegram"] == {
            "groupPolicy": "disabled"
        }
        agent.undo()
        assert agent.home.config_path.read_bytes() == written
        assert trouble(agent.check(Depth.FILES)) == [State.SCOPE_LEAK]


def _observed(agent):
    report = agent.check()
    startup = report.diagnosis[Layer.BOOTSTRAP]
    assert (startup.confidence, startup.facts["predictionDisagreed"]) == ("runtime", False)
    return trouble(report)[:1]


@thorough
def test_a_lower_case_name_is_loaded_by_the_early_release_alone(older):
    recipes.misnamed(older)
    recipes.search_off(older)
    loads = older.home.release == EARLY
    assert _observed(older) == ([] if loads else [State.MISSING_ON_DISK])
    assert (FACT in older.prompt()) == loads


@thorough
def test_labels_and_a_long_user_file_lose_nothing_and_a_group_gets_it_all(older):
    recipes.project_notes(older)
    older.write("USER.md", user := "Likes tea. " * 520 + "And cake.")
    older.configure(tools={"allow": ["write", "memory_*"]})
    diagnosis = older.check(Depth.FILES, session_kind=SessionKind.GROUP).diagnosis
    assert (diagnosis[Layer.SCOPE].state, diagnosis[Layer.BOOTSTRAP].state) == (State.SCOPE_LEAK, "OK")
    # The early release has no option for a session's key, but finds the key of a known session.
    key = "agent:main:telegram:group:g1"
    session = {key: {"sessionId": "g1", "updatedAt": 2**42, "chatType": "group"}}
    write(older.home.state / "agents/main/sessions/sessions.json", json.dumps(session))
    done = older.home.openclaw("agent", "--local", "--session-id", "g1", "-m", "Hello", "--json")
    assert f'"sessionKey": "{key}"' in done.stdout + done.stderr
    chat = older.provider.chats[-1]
    assert "The atlas needs new plates" in chat.prompt
    assert user in chat.prompt
    assert predicted_tools(older) == chat.tools & set(TOOLS)


@thorough
def test_the_workspace_variable_and_a_group_of_tools(older):
    older.memory.unlink()
    desk = write(older.home.folder / "desk/MEMORY.md", MEMORY).parent
    older.home.env["OPENCLAW_WORKSPACE_DIR"] = str(desk)
    older.configure(workspace=None, tools={"allow": ["write", "group:memory"]})
    obeyed = older.home.release != EARLY
    assert (older.check(Depth.FILES).diagnosis.verdict is State.WRONG_WORKSPACE) != obeyed
    chat = older.turn()
    assert (FACT in chat.prompt) == obeyed
    assert predicted_tools(older) == chat.tools & set(TOOLS)


@thorough
def test_an_outage_is_no_miss_and_changed_settings_are_weighed(older):
    write(older.home.folder / "docs/ferry.md", "The ferry leaves at noon.\n")
    recipes.provider_down(older.configure(memory={"search": {"extraPaths": ["../../docs"]}}))
    report = older.check()
    assert (trouble(report), report.diagnosis[Layer.SEARCH].reason) == ([], Reason.PROVIDER_DOWN)

    older.provider.reset()
    older.configure(memory={"search": {"extraPaths": None}})
    invalid = older.check(Depth.FILES).diagnosis[Layer.INDEX].state is State.INDEX_INVALID
    older.search(MEMORY)  # the early release rebuilds by itself during this one
    assert invalid == (older.home.release != EARLY) == (older.search(MEMORY) == [])
    older.configure(memory={"search": {"model": "other"}})
    assert trouble(older.check(Depth.FILES)) == [State.INDEX_INVALID]


@thorough
def test_an_upgrade_leaves_the_index_behind():
    with agent_on(EARLY) as agent:
        assert trouble(agent.index().check(Depth.FILES)) == []
        upgraded = LiveAgent(Home(agent.home.folder, agent.provider, MIDDLE).with_openclaw())
        report = upgraded.check()
        assert report.diagnosis[Layer.INDEX].light == "fail"
        assert f"from {EARLY} to {MIDDLE}" in told(report)
        assert trouble(upgraded.index().check(Depth.FILES)) == []
