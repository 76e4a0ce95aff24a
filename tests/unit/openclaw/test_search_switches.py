from contextlib import suppress

import pytest

from memlight.engine.openclaw.agent.config_edits import switch_search_on
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.model.work import Refused
from tests.support.generated.tool_policies import TOOLS, generated_policy
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import MIDDLE


def resolved(home, name):
    return home.services().agent(home.target(name))


def can_search(agent):
    return agent.search_enabled and agent.may_use("memory_search") and agent.may_use("memory_get")


def switch_on(home, name):
    agent = resolved(home, name)
    draft = ConfigDraft(agent.profile, agent.config)
    notes = switch_search_on(draft, agent)
    for path, content in draft.files.items():
        path.write_bytes(content)
    return notes


@pytest.fixture
def pair(home):
    on_disk.npm_install(home.folder)
    home.add_agent("ada")
    home.add_agent("other")
    return home


def own(**settings):
    return {"agents": {"entries": {"ada": settings}}}


@pytest.mark.parametrize(
    "settings",
    [
        {"memory": {"search": {"enabled": False}}},
        {"tools": {"deny": ["exec", "memory_search"]}},
        {"tools": {"deny": [" Group:Memory "]}},
        {"tools": {"deny": ["memory_*", "memory_*"]}},
        {"tools": {"allow": ["read"]}},
        {"tools": {"allow": ["group:fs", "group:memory"]}},
        own(tools={"allow": ["group:fs", "group:memory"]}),
        {"tools": {"profile": "minimal"}},
        {"tools": {"profile": "messaging", "alsoAllow": ["read"]}},
        {"tools": {"byProvider": {"standin": {"deny": ["memory_search"]}}}},
        {"tools": {"profile": "coding", "byProvider": {"StandIn": {"profile": "minimal"}}}},
        {"tools": {"profile": "minimal", "alsoAllow": ["group:memory"]}, **own(tools={"alsoAllow": []})},
        {"agents": {"defaults": {"sandbox": {"mode": "all"}}}},
        own(sandbox={"mode": "all"}, tools={"sandbox": {"tools": {"allow": ["write"]}}}),
        {"tools": {"sandbox": {"tools": {"allow": ["write"]}}}, **own(sandbox={"mode": "all"})},
        own(tools={"deny": ["memory_search"]}, memory={"search": {"enabled": False}}),
        own(tools={"allow": ["read"], "byProvider": {"standin/m": {"allow": ["read"]}}}),
    ],
    ids=str,
)
def test_one_agent_gets_search_and_nothing_else_changes(pair, settings):
    def rest():
        ada, other = resolved(pair, "ada"), resolved(pair, "other")
        return ada.may_use("write"), other.may_use("write"), other.may_use("memory_get"), can_search(other)

    pair.configure(settings)
    before = rest()
    assert not can_search(resolved(pair, "ada"))
    assert len(switch_on(pair, "ada")) == ("sandbox" in str(settings))
    assert can_search(resolved(pair, "ada"))
    assert rest() == before


@pytest.mark.parametrize(
    "plugins",
    [
        {"slots": {"memory": "none"}},
        {"entries": {"memory-core": {"enabled": False}}},
        {"deny": ["memory-core"]},
    ],
)
def test_starting_the_plugin_says_that_it_serves_all_agents(pair, plugins):
    assert "all of them" in switch_on(pair.configure({"plugins": plugins}), "ada")[0]
    assert can_search(resolved(pair, "ada"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"tools": {"deny": ["*"]}}, "denies more than search"),
        (own(sandbox={"mode": "all"}, tools={"sandbox": {"tools": {"deny": ["memory_*"]}}}), "own rules"),
        ({"plugins": {"enabled": False}}, "more than search"),
        (own(tools={"profile": "minimal", "allow": ["read"]}), "tool profile"),
    ],
)
def test_a_switch_that_would_open_more_is_refused(pair, settings, cause):
    with pytest.raises(Refused, match=cause):
        switch_on(pair.configure(settings), "ada")


def test_an_older_release_gets_its_own_keys(home):
    home = on_disk.healthy(home.folder, MIDDLE).configure(memory={"search": {"enabled": False}}).home
    switch_on(home.configure({"tools": {"profile": "minimal"}}), "main")
    agent = resolved(home, "main")
    assert can_search(agent)
    assert agent.config.get("tools", "alsoAllow") == ["memory_search", "memory_get"]
    assert (agent.config.get("memory"), agent.config.get("agents", "defaults", "tools")) == (None, None)


def test_any_policy_is_mended_for_one_agent_alone_or_left_alone(pair):
    def tools(name):
        return set(filter(resolved(pair, name).may_use, TOOLS))

    mended = 0
    for seed in range(150):
        shared, own_tools = generated_policy(seed)
        pair.configure({"tools": None, **own(tools=None)}).configure(
            {"tools": shared, **own(tools=own_tools)}
        )
        before, others = tools("ada"), tools("other")
        with suppress(Refused):
            switch_on(pair, "ada")
            assert (tools("ada"), tools("other")) == (before | set(TOOLS[:2]), others), (shared, own_tools)
            mended += tools("ada") != before
    assert mended > 35
