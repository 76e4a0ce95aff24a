"""The short matrix for older releases of real OpenClaw. The rest is in older_releases_in_full.py."""

import json

import pytest

from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, SessionKind, State
from tests.support import generated, recipes
from tests.support.live import told, tree, trouble
from tests.support.older import EARLY, GROUP_CHANNEL, MIDDLE, agent_on

pytestmark = pytest.mark.openclaw


@pytest.fixture(params=[MIDDLE, EARLY])
def older(request):
    with agent_on(request.param) as agent:
        yield agent


@pytest.mark.parametrize("older", [pytest.param(MIDDLE, marks=pytest.mark.thorough), EARLY], indirect=True)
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
    assert set(older.check(Depth.FILES).survey.index.hashes) == {
        "MEMORY.md",
        "memory/harbour.md",
        "memory/lighthouse.md",
    }


def test_the_cut_is_predicted_to_the_character(older):
    older.write("AGENTS.md", "- You must be brief.\nSome prose.\n" * 500)
    older.write("MEMORY.md", "".join(f"m{line}( 스튜디오 café ){line}\r\n" for line in range(900)))
    older.configure(bootstrapMaxChars=9000, bootstrapTotalMaxChars=20_000)
    report = older.check(Depth.FILES)
    assert trouble(report)[0] is State.BOOTSTRAP_TRUNCATED
    injected = report.diagnosis[Layer.BOOTSTRAP].facts["injectedChars"]
    assert generated.contradiction(report, older.prompt(), injected) is None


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
