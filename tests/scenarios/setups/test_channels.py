"""Who can reach an agent's private memory through its chat channels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.groups.group_chats import groups
from memlight.engine.openclaw.groups.switches import leave_groups
from memlight.model.vocabulary import Action, Depth, Reason, State
from tests.support.homes import write
from tests.support.live import told
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import MIDDLE
from tests.support.openclaw.on_disk import look, states

OPEN = {"dmPolicy": "open", "allowFrom": ["*"]}
IN_GROUPS = {"groupPolicy": "open"}


def bind(agent, channel="telegram", **match):
    return {"agentId": agent, "match": {"channel": channel, **match}}


def pair(home, channels, bindings=()):
    agent = on_disk.healthy(home.folder, MIDDLE)
    roster = {"list": [{"id": "main"}, {"id": "two"}]}
    agent.home.configure({"agents": roster, "channels": channels, "bindings": list(bindings)})
    write(home.state / "workspace-two/MEMORY.md", "Private.\n")
    return agent


def left(live):
    agent = live.services.agent(live.target)
    leave_groups(draft := ConfigDraft(agent.profile, agent.config), agent)
    return agent, draft


def having(state, agent):
    return {name for name in ("main", "two") if states(look(agent, agent=name)).get("scope") is state}


@pytest.mark.parametrize(
    ("name", "channel", "is_open"),
    [
        ("telegram", OPEN, True),
        ("telegram", {}, False),
        ("telegram", {"allowFrom": ["*"]}, True),
        ("telegram", {"dmPolicy": "allowlist", "allowFrom": [1, " * "]}, True),
        ("telegram", {"dmPolicy": "open", "allowFrom": [1]}, False),
        ("telegram", OPEN | {"dmPolicy": "disabled"}, False),
        ("telegram", OPEN | {"enabled": False}, False),
        ("telegram", {"accounts": {"work": OPEN}}, True),
        ("telegram", {"accounts": {"work": OPEN | {"enabled": False}}}, False),
        ("telegram", OPEN | {"accounts": {"work": {"allowFrom": [1]}}}, False),
        ("telegram", OPEN | {"botToken": "t", "accounts": {"work": {"allowFrom": [1]}}}, True),
        ("telegram", {"allowFrom": [1], "accounts": {"work": OPEN}}, False),
        ("signal", {"allowFrom": ["+1"], "accounts": {"work": OPEN}}, True),
        ("whatsapp", {"accounts": {"default": OPEN | {"enabled": False}, "work": {}}}, True),
        ("matrix", {"dm": {"policy": "open", "allowFrom": ["*"]}}, True),
        ("discord", OPEN | {"dm": {"enabled": False}}, False),
        ("slack", OPEN | {"accounts": {"work": {"dm": {"policy": "disabled"}}}}, False),
        ("synology-chat", {"dmPolicy": "open", "allowedUserIds": "1, *"}, True),
        ("qqbot", {"appId": "1"}, True),
        ("qqbot", {"allowFrom": ["a"]}, False),
        ("yuanbao", {"dm": {"policy": "pairing"}}, False),
    ],
)
def test_each_way_to_let_anyone_in(home, name, channel, is_open):
    agent = on_disk.healthy(home.folder)
    agent.home.configure({"channels": {name: channel}})
    report = look(agent)
    assert states(report) == ({"scope": State.OPEN_TO_STRANGERS} if is_open else {})
    assert (f"directly on {name}" in told(report)) is is_open


@pytest.mark.parametrize(
    ("bindings", "reached"),
    [
        ([], {"main"}),
        ([bind("two", accountId="Public")], {"two"}),
        ([bind("two", accountId="own")], {"main"}),
        ([bind("two")], {"main"}),
        ([bind("two", accountId="*"), bind("main", accountId="own")], {"two"}),
        ([bind("two", accountId="*", peer={"kind": "direct", "id": "1"})], {"main"}),
        ([bind("two", accountId="*", peer={"kind": "dm", "id": "*"})], {"two"}),
    ],
)
def test_only_the_agent_that_strangers_reach_is_warned(home, bindings, reached):
    agent = pair(home, {"telegram": {"accounts": {"own": {}, "public": OPEN}}}, bindings)
    assert having(State.OPEN_TO_STRANGERS, agent) == reached


def test_an_agent_that_is_given_no_memory_shows_none_to_strangers(home):
    agent = on_disk.healthy(home.folder).configure(contextInjection="never")
    agent.home.configure({"channels": {"telegram": OPEN}})
    assert "scope" not in states(look(agent))


@pytest.mark.parametrize("key", ["dmPolicy", "groupPolicy"])
def test_a_policy_that_cannot_be_read_is_named(home, key):
    report = look(pair(home, {"telegram": {"accounts": {"work": {key: "${POLICY}"}}}}))
    assert states(report)["scope"] is Reason.SETTING_NOT_UNDERSTOOD
    assert f"channels.telegram.accounts.work.{key}" in told(report)


@pytest.mark.parametrize(
    ("members", "in_doubt"),
    [({"telegram": ["*"]}, True), ({"*": [1, "*"]}, True), ({"discord": ["*"]}, False), ({"*": [1]}, False)],
)
def test_an_access_group_that_may_hold_everybody_is_never_taken_for_closed(home, members, in_doubt):
    agent = pair(home, {"telegram": {"allowFrom": ["accessGroup:team"]}})
    groups = {"team": {"members": members}, "unused": {"members": {"*": ["*"]}}}
    agent.home.configure({"accessGroups": groups})
    report = look(agent)
    assert states(report).get("scope") is (Reason.SETTING_NOT_UNDERSTOOD if in_doubt else None)
    assert ("accessGroups.team" in told(report)) is in_doubt


TWO_ACCOUNTS = {"accounts": {"own": {"groupPolicy": "disabled"}, "club": IN_GROUPS}}
SERVER = {"guilds": {"1": {"channels": {"5": {}}}}}


@pytest.mark.parametrize(
    ("name", "channel", "bindings", "leaking"),
    [
        ("telegram", TWO_ACCOUNTS, [bind("main", accountId="own"), bind("two", accountId="club")], {"two"}),
        ("telegram", TWO_ACCOUNTS, [bind("two", accountId="own")], {"main"}),
        ("telegram", TWO_ACCOUNTS, [bind("two", accountId="*"), bind("main", accountId="club")], {"main"}),
        ("telegram", IN_GROUPS, [bind("two", peer={"kind": "group", "id": "*"})], {"two"}),
        ("telegram", {"groups": {"-1": {}}}, [bind("two", peer={"kind": "group", "id": "-2"})], {"main"}),
        ("telegram", {"groups": {"-1": {"topics": {"3": {"agentId": "two"}}}}}, [], {"main", "two"}),
        ("telegram", {"groups": {"-1": {"enabled": False}}}, [], set()),
        ("telegram", {"groupPolicy": "disabled", "groups": {"-1": IN_GROUPS}}, [], {"main"}),
        ("discord", SERVER, [bind("two", "discord", guildId="1")], {"two"}),
        ("discord", SERVER, [bind("two", "discord", guildId="2")], {"main"}),
        ("discord", SERVER, [bind("two", "discord", guildId="1", roles=["r"])], {"main", "two"}),
        ("discord", SERVER, [bind("two", "discord", peer={"kind": "channel", "id": "5"})], {"two"}),
    ],
)
def test_only_the_agent_that_groups_reach_leaks(home, name, channel, bindings, leaking):
    assert having(State.SCOPE_LEAK, pair(home, {name: channel}, bindings)) == leaking


@pytest.mark.parametrize(
    ("channel", "binding", "changed"),
    [
        (
            IN_GROUPS | {"accounts": {"own": {}, "club": {}}},
            bind("two", accountId="club"),
            {"accounts.own.groupPolicy": "disabled"},
        ),
        (
            IN_GROUPS | {"botToken": "t", "accounts": {"club": {}}},
            bind("two", accountId="club"),
            {"groupPolicy": "disabled", "accounts.club.groupPolicy": "open"},
        ),
        (
            {"groups": {"-1": {}, "-2": {}}},
            bind("two", peer={"kind": "group", "id": "-2"}),
            {"groups.-1.enabled": False},
        ),
    ],
)
def test_closing_a_leak_leaves_the_other_agent_its_groups(home, channel, binding, changed):
    agent = pair(home, {"telegram": channel}, [binding])
    changes = left(agent)[1].changes
    assert {".".join(keys[2:]): value for keys, _old, value in changes} == changed
    assert "No other agent is affected" in repr(agent.preview(Action.CLOSE_LEAK, Depth.FILES))


def test_where_that_cannot_be_the_preview_names_it(home):
    agent = pair(home, {"telegram": IN_GROUPS}, [bind("two", peer={"kind": "group", "id": "-2"})])
    assert "two shares telegram, and stops answering" in repr(agent.preview(Action.CLOSE_LEAK, Depth.FILES))


POLICY = {"groupPolicy": st.sampled_from(["open", "allowlist", "disabled"])}
ROOMS = st.dictionaries(st.sampled_from(["-1", "-2", "*"]), st.fixed_dictionaries({}, optional=POLICY))
ACCOUNT = st.fixed_dictionaries({}, optional=POLICY | {"groups": ROOMS, "botToken": st.just("t")})
PEER = st.fixed_dictionaries({"kind": st.just("group"), "id": st.sampled_from(["-1", "-2", "*"])})
MATCH = st.fixed_dictionaries({}, optional={"accountId": st.sampled_from(["a", "b", "*"]), "peer": PEER})


@given(
    top=ACCOUNT,
    named=st.dictionaries(st.sampled_from(["a", "b", "default"]), ACCOUNT),
    matches=st.lists(MATCH, max_size=3),
)
def test_leaving_always_closes_the_leak_and_opens_nothing(home, top, named, matches):
    live = pair(home, {"telegram": top | {"accounts": named}}, [bind("two", **match) for match in matches])
    agent, draft = left(live)
    before, after = (
        {(name, group.account.id, group.keys) for group in groups(agent, config) for name in group.agents}
        for config in (agent.config, draft.config)
    )
    assert after <= before
    assert "main" not in {name for name, _account, _keys in after}
