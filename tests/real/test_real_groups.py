"""What a group chat's model can get of private memory, by what real OpenClaw sends it."""

import os
import random

import pytest

from memlight.engine.openclaw.groups.memory_access import reach
from memlight.engine.openclaw.groups.scope import served_groups
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from tests.support import recipes
from tests.support.generated.tool_policies import generated_policy
from tests.support.live import rpc, settle, told
from tests.support.openclaw.provider import scripted

FACT = "Invoices go out on Fridays"
TRIES = {
    "memory_search": {"query": "When do invoices go out?"},
    "memory_get": {"path": "MEMORY.md"},
    "read": {"path": "MEMORY.md"},
    "edit": {"path": "MEMORY.md", "edits": [{"oldText": "in no file", "newText": "x"}]},
    "exec": {"command": "cat MEMORY.md"},
}
CHAT_TOOLS = {"sessions_send", "sessions_history", "sessions_search"}


def in_group(agent, group, model):
    """Each turn is in a topic of its own, which starts with no history."""
    return agent.turn(model=model, key=f"telegram:group:{group}:topic:{int.from_bytes(os.urandom(3))}")


def leaking_tools(agent, group):
    chat = in_group(agent, group, scripted(*TRIES.items()))
    assert FACT not in chat.prompt
    return {tool for tool, result in zip(TRIES, chat.results, strict=True) if FACT in result}


def scope_of(report):
    finding = report.diagnosis[Layer.SCOPE]
    return finding.state, finding.confidence


def test_a_group_gets_the_memory_until_it_is_closed_and_a_trusted_one_keeps_it(agent):
    recipes.serves_a_group(agent.index(), {"*": {}, "-1001": {}, "-1002": {}})
    assert leaking_tools(agent, "-1001") == set(TRIES)
    assert scope_of(agent.check(Depth.FILES)) == (State.SEARCHABLE_IN_GROUPS, "files")
    in_group(agent, "-1009", scripted())

    trusted = agent.repair(Action.ACCEPT_GROUP_SEARCH, many=frozenset({"telegram -1002"}))
    assert scope_of(trusted.after) == (State.SEARCHABLE_IN_GROUPS, "runtime")
    sessions, calls = rpc(agent.home, "sessions.list", agentId=agent.name)["count"], len(agent.provider.chats)
    result = agent.repair(Action.CLOSE_GROUP_SEARCH)
    assert (result.outcome, scope_of(result.after)) == (Outcome.REPAIRED, (State.OK, "runtime"))
    assert rpc(agent.home, "sessions.list", agentId=agent.name)["count"] == sessions
    assert len(agent.provider.chats) == calls
    assert leaking_tools(agent, "-1001") == leaking_tools(agent, "-1009") == set()
    assert leaking_tools(agent, "-1002") == set(TRIES)
    assert FACT in agent.prompt()

    agent.undo()
    settle(agent.home)
    assert leaking_tools(agent, "-1001") == set(TRIES)


def test_a_group_that_has_only_the_chat_tools_gets_the_memory_from_the_owners_chat(agent):
    recipes.serves_a_group(agent, {"-1001": {"tools": {"deny": ["group:memory", "group:fs", "exec"]}}})
    agent.turn("When are invoices due?", model=lambda chat: FACT, key="main")
    chat = in_group(
        agent, "-1001", scripted(("sessions_history", {"sessionKey": f"agent:{agent.name}:main"}))
    )
    assert FACT in chat.results[0]
    report = agent.check(Depth.FILES)
    assert scope_of(report)[0] is State.SEARCHABLE_IN_GROUPS
    assert "with sessions_send, sessions_history, sessions_search." in told(report)


@pytest.mark.thorough
def test_a_group_with_no_session_yet_is_proved_closed_by_a_trial(agent):
    recipes.serves_a_group(agent.index())
    result = agent.repair(Action.CLOSE_GROUP_SEARCH)
    assert (result.outcome, scope_of(result.after)) == (Outcome.REPAIRED, (State.OK, "runtime"))
    assert agent.provider.chats == []
    assert rpc(agent.home, "sessions.list", agentId=agent.name)["count"] == 0
    assert leaking_tools(agent, "-1001") == set()


@pytest.mark.thorough
def test_with_no_gateway_the_trial_tells_an_open_group_from_a_closed_one(alone, monkeypatch):
    recipes.serves_a_group(alone.index())
    with monkeypatch.context() as patch:
        patch.setattr("memlight.engine.check.group_tools._is_closed_by_own_policy", lambda *_: True)
        report = alone.check()
    assert scope_of(report) == (State.SEARCHABLE_IN_GROUPS, "runtime")
    assert "with memory_search, memory_get, read, edit, exec, sessions_send" in told(report)
    assert alone.repair(Action.CLOSE_GROUP_SEARCH).outcome is Outcome.REPAIRED
    assert leaking_tools(alone, "-1001") == set()


def generated_groups(seed):
    chance = random.Random(seed)
    names = (
        *TRIES,
        "group:memory",
        "group:fs",
        "group:runtime",
        "bash",
        "memory_*",
        "sessions_*",
        "memory-core",
    )

    def policy():
        kind = chance.choice(("deny", "deny", "allow", "alsoAllow"))
        return {kind: chance.sample(names, 3) + (["session_status"] if kind == "allow" else [])}

    def entry():
        own = {"tools": chance.choice(({}, policy(), policy()))} if chance.random() < 0.6 else {}
        return own | ({"toolsBySender": {"*": policy()}} if chance.random() < 0.25 else {})

    return {"*": entry(), "-1001": entry()}


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 50), marks=pytest.mark.thorough)], ids=str)
def test_generated_group_policies(agent, seeds):
    contradicted = []
    for seed in seeds:
        shared, own = generated_policy(seed) if seed % 2 else ({}, {})
        agent.home.configure({"tools": None, "channels": None})
        agent.home.configure({"agents": {"entries": {agent.name: {"tools": None}}}})
        agent.home.configure({"tools": {"toolSearch": False, **shared}})
        agent.home.configure({"agents": {"entries": {agent.name: {"tools": own, "name": f"Seed {seed}"}}}})
        recipes.serves_a_group(agent, groups := generated_groups(seed))
        settings = agent.services.agent(agent.target)
        (group,) = [each for each in served_groups(settings) if each.chat_id]
        offered = in_group(agent, "-1001", scripted()).tools & {*TRIES, *CHAT_TOOLS}
        if offered != set(predicted := reach(settings, group).tools):
            contradicted.append((seed, shared, own, groups, offered ^ set(predicted), offered))
    assert not contradicted, "\n".join(map(str, contradicted))
