"""Groups that start without MEMORY.md, but can look it up."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.groups.group_chats import group_of_session, groups
from memlight.engine.openclaw.groups.memory_access import reach
from memlight.engine.openclaw.groups.memory_block import deny_memory_tools
from memlight.engine.openclaw.groups.policies import policies
from memlight.engine.repair.apply.performer import Performer
from memlight.model.actions import may_lead
from memlight.model.catalogue import headline
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, SessionKind, State
from memlight.model.work import Refused
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent, offered, told
from tests.support.openclaw import on_disk
from tests.support.openclaw.on_disk import look, states

DENIED = ["group:memory", "group:fs", "group:runtime", "group:sessions"]
CLOSED = {"tools": {"deny": DENIED}}
EVERY_TOOL = "memory_search, memory_get, read, edit, exec, sessions_send, sessions_history, sessions_search"
GRANT = {"hooks": {"allowConversationAccess": True}}


def telegram(listed, **more):
    return {"channels": {"telegram": {"groups": listed, **more}}}


FAMILY = telegram({"-1001": {}})


def sandbox(**settings):
    return {"agents": {"defaults": {"sandbox": {"mode": "non-main", **settings}}}}


def plugin(name, **entry):
    return {"plugins": {"slots": {"memory": name}, "entries": {name: entry}}}


def active_memory(**settings):
    return {"plugins": {"entries": {"active-memory": {"config": {"agents": ["main"], **settings}}}}}


def scope(agent, **target):
    return states(look(agent, **target)).get("scope")


def written(agent):
    return json.loads(agent.home.config_path.read_text())


@pytest.fixture
def set_up(home, monkeypatch):
    monkeypatch.setattr(Performer, "validate", lambda *_: None)  # no OpenClaw can run here

    def make(*settings):
        agent = on_disk.healthy(home.folder)
        for each in settings:
            agent.home.configure(json.loads(json.dumps(each)))
        return agent

    return make


@pytest.mark.parametrize(
    ("settings", "tools"),
    [
        ([FAMILY], EVERY_TOOL),
        ([{"channels": {"telegram": {"groupPolicy": "open"}}}], EVERY_TOOL),
        ([{"channels": {"telegram": {}}}], None),
        ([telegram({"-1001": {}}, groupPolicy="disabled")], None),
        ([telegram({"-1001": CLOSED})], None),
        ([telegram({"*": CLOSED, "-1001": {}})], None),
        ([telegram({"*": CLOSED, "-1001": {"tools": {}}})], EVERY_TOOL),
        ([telegram({"-1001": {"tools": {"allow": ["message", "memory_get"]}}})], "memory_get"),
        ([telegram({"-1001": {"tools": {"deny": ["memory_*", "read", "bash", "sessions_*"]}}})], "edit"),
        ([telegram({"-1001": CLOSED | {"toolsBySender": {"id:7": {"deny": ["cron"]}}}})], EVERY_TOOL),
        ([telegram({"-1001": CLOSED | {"toolsBySender": {"id:7": {}}}}, allowFrom=[7])], None),
        ([FAMILY, {"tools": {"toolsBySender": {"*": {"deny": DENIED}}}}], None),
        ([FAMILY, {"tools": {"profile": "minimal"}}], None),
        ([FAMILY, {"tools": {"profile": "messaging", "sessions": {"visibility": "tree"}}}], None),
        ([FAMILY, sandbox()], None),
        ([FAMILY, sandbox(workspaceAccess="ro")], "read, edit, exec"),
        ([FAMILY, sandbox(), {"tools": {"sandbox": {"tools": {"alsoAllow": ["memory_get"]}}}}], "memory_get"),
        ([telegram({"-1001": CLOSED}), {"session": {"groupScope": "main"}}], EVERY_TOOL),
        ([telegram({"-1001": CLOSED}), plugin("memory-lancedb")], "memory_recall"),
        ([{"channels": {"discord": {"guilds": {"1": CLOSED | {"channels": {"2": {}}}}}}}], None),
        ([{"channels": {"discord": {"guilds": {"1": {"channels": {"2": CLOSED, "3": {}}}}}}}], EVERY_TOOL),
        ([{"channels": {"slack": {"groupPolicy": "open", "channels": {"C1": CLOSED}}}}], EVERY_TOOL),
    ],
)
def test_each_tool_that_reaches_the_memory_is_named(set_up, settings, tools):
    report = look(set_up(*settings))
    assert states(report).get("scope") is (State.SEARCHABLE_IN_GROUPS if tools else None)
    assert (f"its memory with {tools}." in told(report)) is bool(tools)


@pytest.mark.parametrize(
    ("settings", "recalls"),
    [
        (plugin("memory-lancedb", **GRANT), True),
        (plugin("memory-lancedb"), False),
        (plugin("memory-lancedb", config={"autoRecall": False}, **GRANT), False),
        (plugin("memory-lancedb", enabled=False, **GRANT), False),
        (plugin("memory-lancedb-pro", **GRANT), False),
        (plugin("memory-lancedb-pro", config={"autoRecall": True}, **GRANT), True),
        (plugin("someones-own", **GRANT), True),
        (active_memory(), False),
        (active_memory(allowedChatTypes=["direct", "group"]), True),
        (active_memory(allowedChatTypes=["group"], deniedChatIds=["-1001"]), False),
        (active_memory(allowedChatTypes=["group"], agents=["other"]), False),
    ],
)
def test_a_plugins_recall_counts_where_the_group_has_no_tool(set_up, settings, recalls):
    report = look(set_up(telegram({"-1001": {"tools": {"allow": ["message"]}}}), settings))
    assert states(report).get("scope") is (State.SEARCHABLE_IN_GROUPS if recalls else None)
    assert ("may add memories to any message" in told(report)) is recalls


def test_a_group_that_the_agent_has_been_in_counts_though_none_is_listed(set_up):
    agent = set_up({"channels": {"whatsapp": {"allowFrom": ["+15550100"]}}})
    assert scope(agent) is None
    with closing(sqlite3.connect(on_disk.index_path(agent.home))) as database, database:
        database.execute(
            "CREATE TABLE session_nodes AS SELECT 'agent:main:whatsapp:group:1@g.us' session_key"
        )
    assert scope(agent) is State.SEARCHABLE_IN_GROUPS


def test_an_agent_with_no_memory_has_none_to_look_up_and_a_note_is_enough(set_up):
    agent = set_up(FAMILY)
    agent.memory.unlink()
    assert scope(agent) is State.SEARCHABLE_IN_GROUPS
    (agent.workspace / "memory/harbour.md").unlink()
    assert scope(agent) is None


def test_another_runtimes_own_tools_are_unknown(set_up):
    agent = set_up(
        telegram({"-1001": CLOSED}), {"agents": {"defaults": {"model": {"primary": "claude-cli/m"}}}}
    )
    assert scope(agent) is Reason.OTHER_RUNTIME


def test_a_check_of_a_group_session_warns_and_still_expects_no_memory_at_startup(set_up):
    agent = set_up(FAMILY)
    diagnosis = look(agent, session_kind=SessionKind.GROUP).diagnosis
    assert diagnosis[Layer.SCOPE].state is State.SEARCHABLE_IN_GROUPS
    assert (diagnosis.verdict, diagnosis[Layer.BOOTSTRAP].light) == (
        State.SCOPE_EXCLUDED,
        Light.NOT_APPLICABLE,
    )
    assert scope(agent, session_kind=SessionKind.CRON) is State.SCOPE_EXCLUDED


def test_neither_answer_is_ever_the_default(set_up):
    report = look(set_up(FAMILY))
    assert offered(report) == [Action.CLOSE_GROUP_SEARCH, Action.ACCEPT_GROUP_SEARCH]
    assert next(filter(may_lead, offered(report)), None) is None


def test_trust_holds_for_that_group_alone_and_can_be_undone(set_up):
    agent = set_up(FAMILY)
    result = agent.repair(Action.ACCEPT_GROUP_SEARCH, Depth.FILES)
    assert (result.outcome, "the groups that you trust" in result.sentences[0]) == (Outcome.REPAIRED, True)
    assert "the groups that you trust" in headline(look(agent).diagnosis[Layer.SCOPE])
    agent.home.configure(telegram({"-1002": {}}))
    assert "In -1002 on telegram" in told(look(agent))
    assert "In -1001" not in told(look(agent))
    agent.undo()
    assert "In -1001" in told(look(agent))


@pytest.mark.parametrize(
    "settings",
    [
        [FAMILY],
        [{"channels": {"telegram": {"groupPolicy": "open", "allowFrom": ["*"]}}}],
        [{"channels": {"discord": {"groupPolicy": "open", "guilds": {"1": {"channels": {"2": {}}}}}}}],
        [{"channels": {"slack": {"channels": {"C1": {"toolsBySender": {"*": {}, "id:U2": {}}}}}}}],
        [FAMILY, plugin("memory-lancedb", **GRANT)],
        [FAMILY, active_memory(allowedChatTypes=["direct", "group"])],
        [telegram({"*": {}}), active_memory(allowedChatTypes=["direct", "group"])],
    ],
)
def test_closing_leaves_no_way_but_is_unverified_without_openclaws_word(set_up, settings):
    agent = set_up(*settings)
    before = written(agent)
    result = agent.repair(Action.CLOSE_GROUP_SEARCH, Depth.FILES)
    assert (result.outcome, result.after.diagnosis[Layer.SCOPE].facts["searchingGroups"]) == ("unverified", 0)
    agent.undo()
    assert written(agent) == before


def test_closing_keeps_the_limits_that_a_group_inherited(set_up):
    agent = set_up(telegram({"*": {"tools": {"allow": ["message", "read"]}}, "-1001": {}}))
    agent.repair(Action.CLOSE_GROUP_SEARCH, Depth.FILES)
    own = written(agent)["channels"]["telegram"]["groups"]["-1001"]
    assert own == {"tools": {"allow": ["message", "read"], "deny": DENIED}}


def test_a_group_that_cannot_be_closed_is_named_and_nothing_counts_as_repaired(set_up):
    agent = set_up(FAMILY, {"channels": {"googlechat": {"groupPolicy": "open"}}})
    assert "on googlechat cannot be limited" in repr(agent.preview(Action.CLOSE_GROUP_SEARCH, Depth.FILES))
    assert agent.repair(Action.CLOSE_GROUP_SEARCH, Depth.FILES).outcome is Outcome.NOT_REPAIRED


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ([FAMILY, {"session": {"groupScope": "main"}}], "cannot be limited"),
        ([FAMILY, {"tools": {"allow": ["read", "group:memory"]}}], "would stop answering"),
        (
            [
                {"channels": {"discord": {"token": "t", "groupPolicy": "open"}}},
                {"channels": {"discord": {"accounts": {"own": {"groupPolicy": "allowlist"}}}}},
            ],
            "would also let discord .own. into groups",
        ),
    ],
)
def test_closing_is_refused_where_it_would_not_help_or_would_harm(set_up, settings, why):
    with pytest.raises(Refused, match=why):
        set_up(*settings).preview(Action.CLOSE_GROUP_SEARCH, Depth.FILES)


def test_a_session_speaks_only_for_its_own_group(set_up):
    agent = set_up(telegram({"*": {}, "-1001": {}, "-1002": {"enabled": False}}))
    found = groups(agent.services.agent(agent.target))

    def name(chat, account=None):
        group = group_of_session(found, f"agent:main:telegram:{chat}", account, "")
        return group and group.name

    assert (name("group:-1001:topic:4"), name("group:-1009")) == ("telegram -1001", "telegram *")
    assert name("group:-1002") is name("direct:7") is name("group:-1001", "work") is None


POLICIES = st.sampled_from([{}, {"deny": ["exec"]}, {"allow": ["message", "read"]}, {"deny": DENIED}])
SENDERS = st.dictionaries(st.sampled_from(["*", "id:7"]), POLICIES, min_size=1)
ENTRIES = st.fixed_dictionaries({}, optional={"tools": POLICIES, "toolsBySender": SENDERS})
NAMES = st.sampled_from(["*", "-1", "-2"])


@given(st.dictionaries(NAMES, ENTRIES, min_size=1), st.sets(NAMES))
def test_the_chosen_groups_are_closed_and_no_other_changes_for_an_unnamed_sender(listed, chosen):
    with durable_folder() as folder:
        live = LiveAgent(Home(folder).configure(json.loads(json.dumps(telegram(listed)))))
        agent = live.services.agent(live.target)
        before = groups(agent)
        draft = ConfigDraft(agent.profile, agent.config)
        deny_memory_tools(draft, agent, [group for group in before if group.listed_as in chosen])
        for old, new in zip(before, groups(agent, draft.config), strict=True):
            if old.listed_as in chosen:
                assert not reach(agent, new)
            else:
                assert policies(new)[-1] == policies(old)[-1]
