"""How MEMORY.md reaches other runtimes, by what real OpenClaw sends to stand-ins for their programs."""

import json
import os
from contextlib import closing

import pytest

from memlight.model.vocabulary import Action, Confidence, Depth, Layer, Outcome, State
from tests.support import recipes
from tests.support.homes import write
from tests.support.live import LiveAgent, Rpc, rpc, told
from tests.support.openclaw.runtimes import CLAUDE_MODEL, OPENAI_MODEL, StandIn, install_codex, runtime

FIRST, MIDDLE, LABELLED = "The first fact.", "The middle fact.", "A project’s fact."
LONG = (
    f"# Memory\n- {FIRST}\n- {LABELLED} <!-- project: atlas -->\n"
    + "- Filling.\n" * 1600
    + f"- {MIDDLE}\n"
    + "- Filling.\n" * 1000
)


def sent(agent, program):
    """What the program gets in a new session, and OpenClaw's own count of MEMORY.md."""
    program.take()
    key = f"agent:{agent.name}:dashboard:incognito-{os.urandom(6).hex()}"
    with closing(Rpc(agent.home)) as call:
        call("sessions.create", key=key, agentId=agent.name, incognito=True, displayName="Test")
        turn = call("agent", sessionKey=key, message="Hello", deliver=False, idempotencyKey=key, timeout=60)
        call("sessions.delete", key=key)
    rows = turn["result"]["meta"]["systemPromptReport"]["injectedWorkspaceFiles"]
    return program.take(), sum(row["injectedChars"] for row in rows if row["name"] == "MEMORY.md")


def startup_at_both_depths(agent):
    findings = [agent.check(depth).diagnosis[Layer.BOOTSTRAP] for depth in (Depth.FILES, Depth.RUNTIME)]
    assert [finding.confidence for finding in findings] == [Confidence.FILES, Confidence.RUNTIME]
    (same,) = {(finding.state, finding.facts["injectedChars"]) for finding in findings}
    return same


def test_a_cut_on_claude_cli_is_named_and_repaired(agent):
    claude = StandIn(agent.home, "claude")
    agent.write("MEMORY.md", LONG.replace("project: atlas", "atlas"))
    agent.configure(
        model=CLAUDE_MODEL,
        models={CLAUDE_MODEL: runtime("claude-cli")},
        contextInjection="never",
        memory={"search": {"enabled": False}},
    )
    text, injected = sent(agent, claude)
    assert (FIRST in text, MIDDLE in text) == (True, False)
    assert startup_at_both_depths(agent) == (State.BOOTSTRAP_TRUNCATED, injected)

    assert agent.repair(Action.RAISE_BUDGET).outcome is Outcome.REPAIRED
    assert MIDDLE in sent(agent, claude)[0]


# Named outright, Codex fails when it cannot run. Otherwise OpenClaw would turn to OpenAI's own servers.
_ON_CODEX = {"model": OPENAI_MODEL, "models": {OPENAI_MODEL: runtime("codex")}}
_WITH_TOOLS = {"plain": {}, "reads": {"tools": {"deny": ["memory_search"]}}}
_WITHOUT_TOOLS = {
    "off": {"memory": {"search": {"enabled": False}}, "contextInjection": "never"},
    "minimal": {"tools": {"profile": "minimal"}},
}
_NEVER_RUN = {
    "implied": {"model": OPENAI_MODEL},
    "alias": {"model": "smart", "models": {OPENAI_MODEL: {"alias": "Smart"}}},
    "bare": {"model": "gpt-6-astra"},
    "tuned": {"model": OPENAI_MODEL, "params": {"temperature": 0.2}},
    "thinking": {"model": OPENAI_MODEL, "models": {OPENAI_MODEL: {"params": {"thinking": "low"}}}},
    "overruled": _ON_CODEX | {"params": {"temperature": 0.2}},
    "kept": {"model": OPENAI_MODEL, "models": {"openai/*": runtime("openclaw")}},
}


@pytest.mark.thorough
def test_codex_is_told_of_the_file_or_sent_the_usual_cut(alone):
    home = alone.home
    codex = install_codex(home)
    home.env |= {"OPENAI_API_KEY": "k", "HTTPS_PROXY": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1"}
    home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
    runs = {name: _ON_CODEX | own for name, own in (_WITH_TOOLS | _WITHOUT_TOOLS).items()}
    agents = {name: LiveAgent(home, name).configure(**own) for name, own in (runs | _NEVER_RUN).items()}
    agents["doubted"] = LiveAgent(home, "doubted")
    home.start_gateway()

    listed = {entry["id"]: entry["agentRuntime"]["id"] for entry in rpc(home, "agents.list")["agents"]}
    resolved = {name: alone.services.agent(home.target(name)).other_runtime for name in _NEVER_RUN}
    assert resolved == {name: "codex" if listed[name] == "codex" else None for name in _NEVER_RUN}

    for name in runs:
        agent, looks_up = agents[name], name in _WITH_TOOLS
        agent.write("MEMORY.md", LONG)
        text, injected = sent(agent, codex)
        assert str(agent.memory) in text
        assert [fact in text for fact in (FIRST, LABELLED, MIDDLE)] == [not looks_up, not looks_up, False], (
            name
        )
        assert startup_at_both_depths(agent) == (
            State.OK if looks_up else State.BOOTSTRAP_TRUNCATED,
            injected,
        )

    doubted = agents["doubted"]
    recipes.untrusted(doubted)
    assert str(doubted.memory) not in sent(doubted.configure(**_ON_CODEX), codex)[0]
    assert startup_at_both_depths(doubted) == (State.BOOTSTRAP_UNTRUSTED, 0)


_PLUGIN = """
export default {
  id: "notebook",
  kind: "memory",
  register: (api) => api.registerMemoryCapability({
    runtime: {
      getMemorySearchManager: async () => ({ manager: null }),
      resolveMemoryBackendConfig: () => ({ backend: "builtin" }),
    },
  }),
};
"""


@pytest.mark.thorough
def test_a_memory_plugin_that_cannot_judge_trust_is_named(alone):
    folder = alone.home.folder / "notebook"
    package = {"name": "notebook", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    write(folder / "package.json", json.dumps(package))
    manifest = {"id": "notebook", "kind": "memory", "configSchema": {"type": "object"}}
    write(folder / "openclaw.plugin.json", json.dumps(manifest))
    write(folder / "index.js", _PLUGIN)
    plugins = {"load": {"paths": [str(folder)]}, "entries": {"notebook": {"enabled": True}}}
    alone.home.configure({"plugins": plugins | {"slots": {"memory": "notebook"}}}).start_gateway()

    assert "studio opens" not in alone.prompt()
    report = alone.check()
    assert report.diagnosis[Layer.BOOTSTRAP].state is State.BOOTSTRAP_LOAD_FAILURE
    assert "“notebook” does not" in told(report)
    assert report.details[Layer.BOOTSTRAP].actions == ()
