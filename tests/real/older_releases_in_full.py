"""Every recipe that applies to an older release of real OpenClaw. It runs only when it is named."""

import json

import pytest

from memlight.model.vocabulary import Depth, Layer, Reason, SessionKind, State
from tests.support import recipes
from tests.support.homes import MEMORY, Home, write
from tests.support.live import LiveAgent, told, trouble
from tests.support.older import EARLY, MIDDLE, agent_on
from tests.support.tool_policies import TOOLS, predicted_tools

pytestmark = pytest.mark.openclaw
FACT = "The studio opens at nine"
BOTH = (MIDDLE, EARLY)

# The releases, the recipe, the first trouble up to Startup, and whether a session gets the fact.
STARTUP = [
    (BOTH, recipes.wrong_workspace, State.WRONG_WORKSPACE, False),
    (BOTH, recipes.missing, State.MISSING_ON_DISK, False),
    ([MIDDLE], recipes.misnamed, State.MISSING_ON_DISK, False),
    ([EARLY], recipes.misnamed, None, True),
    (BOTH, recipes.symlink, State.UNSUPPORTED_FILE_TYPE, False),
    (BOTH, recipes.hard_link, State.UNSUPPORTED_FILE_TYPE, False),
    (BOTH, recipes.folder, State.UNSUPPORTED_FILE_TYPE, False),
    (BOTH, recipes.utf16, State.UNREADABLE_TEXT, False),
    (BOTH, recipes.windows_1252, State.UNREADABLE_TEXT, True),
    (BOTH, recipes.record_vanished, State.WRITE_MISSING, True),
    (BOTH, recipes.record_changed, State.WRITE_MISMATCH, True),
    (BOTH, recipes.cannot_write, State.WORKSPACE_READ_ONLY, True),
    ([MIDDLE], recipes.injection_off, State.BOOTSTRAP_LOAD_FAILURE, False),
    (BOTH, recipes.too_big, State.BOOTSTRAP_LOAD_FAILURE, False),
    (BOTH, recipes.truncated, State.BOOTSTRAP_TRUNCATED, False),
    (BOTH, recipes.truncated_by_total, State.BOOTSTRAP_TRUNCATED, False),
    (BOTH, recipes.near_limit, State.BOOTSTRAP_NEAR_LIMIT, False),
    (BOTH, recipes.project_notes, None, True),
    (BOTH, recipes.long_user_file, None, True),
]
# Each of these shows differently in OpenClaw's report, so that is asked for as well.
WITH_A_ROW_OF_THEIR_OWN = (
    recipes.misnamed,
    recipes.hard_link,
    recipes.injection_off,
    recipes.truncated_by_total,
)
# The recipe, and the layer's state and reason.
SEARCH = [
    (recipes.other_embedding_model, Layer.INDEX, State.INDEX_INVALID, None),
    (recipes.ignored_notes, Layer.INDEX, State.NOTES_IGNORED, None),
    (recipes.search_off, Layer.SEARCH, State.SEARCH_UNAVAILABLE, Reason.SEARCH_OFF),
    (recipes.search_denied, Layer.SEARCH, State.SEARCH_UNAVAILABLE, Reason.TOOL_DENIED),
    (recipes.provider_down, Layer.SEARCH, State.SEARCH_UNAVAILABLE, Reason.PROVIDER_DOWN),
]


@pytest.mark.parametrize(
    ("release", "recipe", "state", "prompt_has_it"),
    [(release, *row) for releases, *row in STARTUP for release in releases],
)
def test_faults_up_to_startup(release, recipe, state, prompt_has_it):
    with agent_on(release) as agent:
        recipe(agent)
        agent.configure(memory={"search": {"enabled": False}})
        assert trouble(agent.check(Depth.FILES))[:1] == ([state] if state else [])
        if recipe in WITH_A_ROW_OF_THEIR_OWN:
            observed = agent.check()
            assert trouble(observed)[:1] == ([state] if state else [])
            assert observed.diagnosis[Layer.BOOTSTRAP].confidence == "runtime"
            assert not observed.diagnosis[Layer.BOOTSTRAP].facts["predictionDisagreed"]
        assert (FACT in agent.prompt()) == prompt_has_it


@pytest.mark.parametrize("release", BOTH)
@pytest.mark.parametrize(("recipe", "layer", "state", "reason"), SEARCH)
def test_faults_of_index_and_search(release, recipe, layer, state, reason):
    with agent_on(release) as agent:
        recipe(agent)
        if recipe in (recipes.ignored_notes, recipes.search_denied):
            agent.index()
        report = agent.check()
        assert (report.diagnosis[layer].state, report.diagnosis[layer].reason) == (state, reason)
        assert trouble(report) == ([] if reason else [state])


@pytest.mark.parametrize("release", BOTH)
def test_case_a_real_group_session_receives_the_file(release):
    with agent_on(release) as agent:
        report = agent.check(Depth.FILES, session_kind=SessionKind.GROUP)
        assert report.diagnosis.verdict is State.SCOPE_LEAK
        # The early release has no option for a session's key, but finds the key of a known session.
        session = {
            "agent:main:telegram:group:g1": {"sessionId": "g1", "updatedAt": 2**42, "chatType": "group"}
        }
        write(agent.home.state / "agents/main/sessions/sessions.json", json.dumps(session))
        done = agent.home.openclaw("agent", "--local", "--session-id", "g1", "-m", "Hello", "--json")
        assert '"sessionKey": "agent:main:telegram:group:g1"' in done.stdout + done.stderr
        assert FACT in agent.provider.chats[-1].prompt


@pytest.mark.parametrize(("release", "obeyed"), [(MIDDLE, True), (EARLY, False)])
def test_case_the_workspace_variable(release, obeyed):
    with agent_on(release) as agent:
        agent.memory.unlink()
        agent.home.env["OPENCLAW_WORKSPACE_DIR"] = str(
            write(agent.home.folder / "desk/MEMORY.md", MEMORY).parent
        )
        report = agent.check(Depth.FILES)
        assert (FACT in agent.prompt()) == obeyed
        assert (report.diagnosis.verdict is State.WRONG_WORKSPACE) != obeyed
        assert ("ignores OPENCLAW_WORKSPACE_DIR" in told(report)) != obeyed


@pytest.mark.parametrize("release", BOTH)
@pytest.mark.parametrize("allowed", ["group:memory", "memory_*", "memory_search"])
def test_a_list_of_allowed_tools(release, allowed):
    with agent_on(release) as agent:
        agent.configure(tools={"allow": ["write", allowed]})
        assert predicted_tools(agent) == agent.turn().tools & set(TOOLS)


@pytest.mark.parametrize("release", BOTH)
def test_a_change_of_extra_paths(release):
    with agent_on(release) as agent:
        write(agent.home.folder / "docs/ferry.md", "The ferry leaves at noon.\n")
        agent.configure(
            memory={"search": {"extraPaths": ["~/docs"] if release == MIDDLE else ["../../docs"]}}
        )
        assert agent.index().check(Depth.FILES).diagnosis[Layer.INDEX].light == "pass"
        assert "MEMORY.md" in agent.search(MEMORY)
        agent.configure(memory={"search": {"extraPaths": None}})
        invalid = agent.check(Depth.FILES).diagnosis[Layer.INDEX].state is State.INDEX_INVALID
        agent.search(MEMORY)  # the early release rebuilds by itself during this one
        assert invalid == (release == MIDDLE) == (agent.search(MEMORY) == [])


def test_case_an_upgrade_leaves_the_index_behind():
    with agent_on(EARLY) as agent:
        assert trouble(agent.index().check(Depth.FILES)) == []
        upgraded = LiveAgent(Home(agent.home.folder, agent.provider, MIDDLE).with_openclaw())
        for depth in (Depth.FILES, Depth.RUNTIME):
            report = upgraded.check(depth)
            assert report.diagnosis[Layer.INDEX].light == "fail"
            assert f"from {EARLY} to {MIDDLE}" in told(report)
        assert trouble(upgraded.index().check(Depth.FILES)) == []
