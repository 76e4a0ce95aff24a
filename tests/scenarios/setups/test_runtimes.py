"""Each choice of model, the runtime that it selects, and how MEMORY.md reaches that, at depth `files`."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import bootstrap
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.answers import PromptReport, ReportRow
from memlight.model.catalogue import headline
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import trace_of
from tests.support.live import told
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import index, look, states
from tests.support.openclaw.runtimes import CLAUDE_MODEL, OPENAI_MODEL, runtime

CLAUDE, CODEX, BUILT_IN = runtime("claude-cli"), runtime("codex"), runtime("openclaw")
WITH_CODEX = {"plugins": {"entries": {"codex": {"enabled": True}}}}


def chosen(model, listed=None, **more):
    defaults = {"model": {"primary": model}, "models": {model: {}} if listed is None else listed}
    return {"agents": {"defaults": defaults}, **more}


def provider(name, **settings):
    return {"providers": {name: settings}}


def login(name, mode="api_key"):
    return {"profiles": {f"{name}:default": {"provider": name, "mode": mode}}}


ONBOARDING = {
    "Anthropic key": chosen(CLAUDE_MODEL, auth=login("anthropic")),
    "Claude CLI": chosen(CLAUDE_MODEL, {CLAUDE_MODEL: CLAUDE}),
    "OpenAI key": chosen(OPENAI_MODEL, {OPENAI_MODEL: {"alias": "GPT"}}, auth=login("openai"), **WITH_CODEX),
    "ChatGPT login": chosen(OPENAI_MODEL, auth=login("openai", "oauth"), **WITH_CODEX),
    "OpenRouter": chosen("openrouter/auto", auth=login("openrouter")),
    "Gemini": chosen("google/gemini-3.1-pro-preview", auth=login("google")),
    "Ollama": chosen("ollama/gemma4", models=provider("ollama", api="ollama", models=[{"id": "gemma4"}])),
}
ON_CODEX = ("OpenAI key", "ChatGPT login")


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


@pytest.fixture
def on_codex(ada):
    ada.home.configure(ONBOARDING["OpenAI key"])
    return ada


def runtime_of(agent):
    return agent.services.agent(agent.target).other_runtime


@pytest.mark.parametrize("choice", ONBOARDING)
def test_every_choice_of_onboarding_gets_an_answer(ada, choice):
    ada.home.configure(ONBOARDING[choice])
    report = look(ada)
    assert states(report) == {}
    assert ("runs on Codex" in told(report)) == (choice in ON_CODEX)
    assert ("runs on Claude CLI" in told(report)) == (choice == "Claude CLI")

    recipes.truncated(ada)
    assert states(look(index(ada))) == (
        {} if choice in ON_CODEX else {"bootstrap": State.BOOTSTRAP_TRUNCATED}
    )
    on_disk.trust_record(ada, "untrusted", MEMORY)
    assert states(look(ada)) == {"bootstrap": State.BOOTSTRAP_UNTRUSTED}


OPUS = {"id": "claude-opus-5"}
ELSEWHERE = "http://127.0.0.1:9/v1"


@pytest.mark.parametrize(
    ("config", "own", "expected"),
    [
        # Ways to name the model
        (chosen("Big", {CLAUDE_MODEL: {"alias": "big"} | CLAUDE}), {}, "claude-cli"),
        (chosen("opus", {CLAUDE_MODEL: CLAUDE}), {}, "claude-cli"),
        (chosen("anthropic/big", {CLAUDE_MODEL: {"alias": "big"} | CLAUDE}), {}, "claude-cli"),
        (chosen("claude-opus-5", {CLAUDE_MODEL: CLAUDE}), {}, "claude-cli"),
        (chosen("Anthropic/claude-opus-5@anthropic:work", {CLAUDE_MODEL: CLAUDE}), {}, "claude-cli"),
        (chosen(f"{CLAUDE_MODEL}@20260101", {CLAUDE_MODEL: CLAUDE}), {}, None),
        (chosen("claude-cli/claude-opus-5"), {}, "claude-cli"),
        (chosen("gpt-6-astra", {}), {}, "codex"),
        (chosen("m", {}), {}, None),
        (chosen(OPENAI_MODEL), {"model": {"fallbacks": []}}, "codex"),
        (chosen(OPENAI_MODEL), {"model": "standin/m"}, None),
        (chosen("openrouter/openai/gpt-6-astra"), {}, None),
        # Which level wins
        (chosen(CLAUDE_MODEL, {CLAUDE_MODEL: CLAUDE}), {"models": {CLAUDE_MODEL: BUILT_IN}}, None),
        (chosen(CLAUDE_MODEL, {CLAUDE_MODEL: CLAUDE}), {"models": {"anthropic/*": BUILT_IN}}, "claude-cli"),
        (
            chosen(CLAUDE_MODEL, {"anthropic/*": CLAUDE}, models=provider("anthropic", **BUILT_IN)),
            {},
            "claude-cli",
        ),
        (chosen(CLAUDE_MODEL, models=provider("anthropic", **CLAUDE)), {}, "claude-cli"),
        (
            chosen(
                CLAUDE_MODEL, {"anthropic/*": BUILT_IN}, models=provider("anthropic", models=[OPUS | CLAUDE])
            ),
            {},
            "claude-cli",
        ),
        (chosen(CLAUDE_MODEL), CLAUDE, None),
        (chosen(CLAUDE_MODEL, auth=login("claude-cli", "oauth")), {}, "claude-cli"),
        (chosen(OPENAI_MODEL, {OPENAI_MODEL: runtime("pi")}), {}, None),
        (chosen(OPENAI_MODEL, {OPENAI_MODEL: runtime("auto")}), {}, "codex"),
        (chosen(OPENAI_MODEL, {OPENAI_MODEL: runtime("Codex-App-Server")}), {}, "codex"),
        # What keeps OpenAI's models off Codex
        (chosen(OPENAI_MODEL, models=provider("openai", baseUrl="https://api.openai.com/v1")), {}, "codex"),
        (chosen(OPENAI_MODEL, models=provider("openai", baseUrl=ELSEWHERE)), {}, None),
        (
            chosen(OPENAI_MODEL, models=provider("openai", baseUrl="https://api.openai.com.example/")),
            {},
            None,
        ),
        (chosen(OPENAI_MODEL, env={"OPENAI_BASE_URL": ELSEWHERE}), {}, None),
        (chosen(OPENAI_MODEL, models=provider("openai", api="openai-completions")), {}, None),
        (chosen(OPENAI_MODEL, models=provider("openai", timeoutSeconds=90)), {}, None),
        (chosen(OPENAI_MODEL), {"params": {"temperature": 0.2}}, None),
        (
            chosen(OPENAI_MODEL, {OPENAI_MODEL: {"params": {"thinking": "low", "fastMode": True}}}),
            {},
            "codex",
        ),
        (chosen(OPENAI_MODEL, {OPENAI_MODEL: {"params": {"maxTokens": 900}} | CODEX}), {}, None),
        (chosen(OPENAI_MODEL, plugins={"entries": {"codex": {"enabled": False}}}), {}, None),
        (chosen(OPENAI_MODEL, plugins={"allow": ["memory-core"]}), {}, None),
        (chosen(OPENAI_MODEL, plugins={"entries": None}), {}, None),
    ],
)
def test_the_runtime_is_resolved_as_openclaw_does(ada, config, own, expected):
    ada.home.configure(WITH_CODEX).configure(config)
    assert runtime_of(ada.configure(**own)) == expected


def test_an_installed_codex_plugin_needs_no_entry_in_the_config(ada):
    ada.home.configure(chosen(OPENAI_MODEL))
    write(ada.home.state / "npm/projects/openclaw-codex-1/node_modules/@openclaw/codex/package.json", "{}")
    assert runtime_of(ada) == "codex"


@pytest.mark.parametrize(("release", "expected"), [(EARLY, "codex"), (MIDDLE, None)])
def test_only_early_releases_heed_a_runtime_for_the_whole_agent(home, release, expected):
    assert runtime_of(on_disk.healthy(home.folder, release).configure(**CODEX)) == expected


_WORDS = st.sampled_from(
    ["", "id", "alias", "params", "agentRuntime", "models", "primary", "compat", "codex", "openai", "@", "/"]
) | st.just(OPENAI_MODEL)
_ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
)


def test_no_shape_of_these_settings_crashes_the_check(ada):
    usual = copy.deepcopy(ada.home.config)

    @given(st.just(OPENAI_MODEL) | _ANYTHING, _ANYTHING, _ANYTHING, _ANYTHING)
    def holds(model, listed, openai, other):
        ada.home.config = config = copy.deepcopy(usual) | WITH_CODEX
        config["agents"]["defaults"] |= {"model": model, "models": listed}
        config["models"]["providers"]["openai"] = openai
        config["auth"] = {"profiles": other, "order": {"anthropic": other}}
        ada.home.configure({})
        assert Reason.CHECK_CRASHED not in states(look(ada)).values()

    holds()


def test_a_tool_policy_for_a_provider_applies_to_a_model_named_by_alias(ada):
    ada.home.configure(chosen("quick", {"standin/m": {"alias": "quick"}}))
    ada.configure(tools={"byProvider": {"standin": {"deny": ["memory_search"]}}})
    assert look(ada).diagnosis[Layer.SEARCH].reason is Reason.TOOL_DENIED


@pytest.mark.parametrize("length", [19_000, 30_000, 3 * 2**20])
def test_no_length_matters_where_codex_looks_things_up(on_codex, length):
    on_codex.write("MEMORY.md", "m " * (length // 2))
    report = look(index(on_codex))
    finding = report.diagnosis[Layer.BOOTSTRAP]
    assert (finding.light, finding.facts["onDemand"], finding.facts["injectedChars"]) == ("pass", True, 0)
    assert "looks things up" in headline(finding)
    assert (report.details[Layer.BOOTSTRAP].actions, report.cut_map) == ((), None)
    for action in (Action.RAISE_BUDGET, Action.CURATE_MEMORY):
        with pytest.raises(Refused):
            on_codex.preview(action, Depth.FILES)


@pytest.mark.parametrize(
    ("settings", "cut"),
    [
        ({"memory": {"search": {"enabled": False}}}, True),
        ({"tools": {"profile": "minimal"}}, True),
        ({"tools": {"deny": ["memory_search"]}}, False),
    ],
)
def test_codex_without_memory_tools_is_sent_the_usual_cut(on_codex, settings, cut):
    recipes.truncated(on_codex.configure(**settings))
    report = look(index(on_codex))
    assert states(report).get("bootstrap") is (State.BOOTSTRAP_TRUNCATED if cut else None)
    assert ("with the first message" in told(report)) == cut


@pytest.mark.parametrize(("name", "expected"), [("AGENTS.md", None), ("SOUL.md", State.BOOTSTRAP_PARTIAL)])
def test_codex_reads_its_rules_itself_and_is_sent_the_other_files(on_codex, name, expected):
    on_codex.write(name, "Be kind. " * 2500)
    assert states(look(on_codex)).get("bootstrap") == expected


@pytest.mark.parametrize("choice", ["Claude CLI", "OpenAI key"])
def test_the_switch_for_startup_files_does_not_reach_other_runtimes(ada, choice):
    ada.home.configure(ONBOARDING[choice])
    assert states(look(ada.configure(contextInjection="never"))) == {}


@pytest.mark.parametrize("own", [{"runtime": {"type": "acp"}}, {"models": {"standin/m": runtime("copilot")}}])
def test_a_runtime_that_was_not_examined_is_unknown(ada, own):
    recipes.truncated(ada.configure(**own))
    assert states(look(index(ada))) == {"bootstrap": Reason.OTHER_RUNTIME}


def test_on_codex_a_line_of_the_file_reaches_the_agent_by_the_index(on_codex):
    on_codex.write("MEMORY.md", MEMORY + "- The kiln arrives in spring.\n")
    found = trace_of(on_codex, "kiln arrives", Depth.FILES)
    assert found.verdict is State.SEARCH_STALE
    assert "runs on Codex" in found.details[Layer.BOOTSTRAP]


def weigh(agent, listed_runtime):
    snapshot, length = AgentSnapshot(agent.services, agent.target), len(MEMORY.rstrip())
    row = ReportRow("MEMORY.md", "MEMORY.md", False, length, length, False)
    report = PromptReport(str(agent.workspace), 20_000, 60_000, (row,))
    seen = Observations(depth=Depth.RUNTIME, at=snapshot.at, report=report, other_runtime=listed_runtime)
    return bootstrap.gather(snapshot, seen)[0]


def test_the_gateway_lists_codex_even_where_the_plugin_is_missing(ada):
    ada.home.configure(chosen(OPENAI_MODEL))
    assert weigh(ada, "codex").injected_chars == len(MEMORY.rstrip())


def test_a_runtime_that_only_the_gateway_knows_of_is_unknown(ada):
    with pytest.raises(CheckUnavailable, match="codex"):
        weigh(ada, "codex")
