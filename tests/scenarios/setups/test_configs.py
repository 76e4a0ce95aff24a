"""Configs as people write them, at depth `files`."""

import json

import pytest

from memlight.cli.report import report_text
from memlight.model.vocabulary import Action, Layer, Reason, State
from tests.support.homes import write
from tests.support.inside import report_of, snapshot_of
from tests.support.live import told
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import look, states

BUDGET = "{bootstrapMaxChars: 900}"
NEEDING_SETTINGS = ("workspace", "scope", "bootstrap", "index")


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def resolved(agent, name="main"):
    return agent.services.agent(agent.home.target(name))


def lay_out(agent, root, files=()):
    for name, content in {"openclaw.json": root, **dict(files)}.items():
        write(agent.home.state / name, content)


@pytest.mark.parametrize("release", [NEWEST, MIDDLE, EARLY])
def test_a_healthy_set_up_has_no_failure_no_warning_and_no_unknown(home, release):
    assert states(look(on_disk.healthy(home.folder, release))) == {}


@pytest.mark.parametrize(
    ("root", "files"),
    [
        ("\ufeff// mine\r\n{'agents': {defaults: {bootstrapMaxChars: 0x384,},}, /* end */}\r\n", {}),
        ("{agents: {defaults: {bootstrapMaxChars: 1, bootstrapMaxChars: 9e2}}}", {}),
        ("{agents: {defaults: {bootstrapMaxChars: 5}, entries: {main: {bootstrapMaxChars: 900}}}}", {}),
        ("{agents: {list: [{id: 'main', bootstrapMaxChars: 900}]}}", {}),
        ("{agents: {$include: 'a/one'}}", {"a/one": "{defaults: {$include: '../b/two'}}", "b/two": BUDGET}),
        ("{agents: {defaults: {$include: ['a', 'b']}}}", {"a": "{bootstrapMaxChars: 5}", "b": BUDGET}),
        ("{agents: {defaults: {bootstrapMaxChars: 900, $include: 'a'}}}", {"a": "{bootstrapMaxChars: 5}"}),
        (
            "{agents: {defaults: {$include: '../common/a'}}}",
            {"../common/a": BUDGET, ".env": "OPENCLAW_INCLUDE_ROOTS=~/common"},
        ),
    ],
)
def test_each_way_to_write_a_budget(ada, root, files):
    lay_out(ada, root, files)
    assert look(ada).diagnosis[Layer.BOOTSTRAP].facts["limitChars"] == 900


@pytest.mark.parametrize(
    ("written", "dotenv", "block", "folder"),
    [
        ("~/a b", "", {}, "a b"),
        ("a/../b/", "", {}, "b"),
        ("${HOME}/a", "HOME=/not/this", {}, "a"),
        ("~/${DESK}", "\ufeffexport DESK='a #1'\r\n", {}, "a #1"),
        ("~/${DESK}", "# DESK=no\nDESK = a # why\n", {"DESK": "b"}, "a"),
        ("~/${DESK}", "# mine\rDESK=a\rOTHER=c\r", {}, "a"),
        ("~/${DESK}", "DESK=\nOTHER=c", {"vars": {"DESK": "b"}}, "b"),
        ("~/${DESK}", "", {"DESK": "${HOME}"}, "${DESK}"),
        ("~/$${HOME}${lower}", "lower=a", {}, "${HOME}${lower}"),
    ],
)
def test_each_way_to_write_a_path(ada, written, dotenv, block, folder):
    lay_out(ada, json.dumps({"env": block, "agents": {"defaults": {"workspace": written}}}), {".env": dotenv})
    assert resolved(ada).workspace == ada.home.folder / folder


@pytest.mark.parametrize(
    ("release", "shared", "first", "second"),
    [
        (EARLY, "~/w", "w", ".openclaw/workspace-two"),
        (MIDDLE, "~/w", "w", "w/two"),
        (NEWEST, "~/w", "w", "w/two"),
        (NEWEST, "", ".openclaw/workspace", ".openclaw/workspace-two"),
    ],
)
def test_each_release_places_a_second_agent_in_its_own_way(ada, release, shared, first, second):
    on_disk.npm_install(ada.home.folder, release)
    roster = [{"id": "two"}, {"id": "main", "default": True}]
    lay_out(ada, json.dumps({"agents": {"defaults": {"workspace": shared}, "list": roster}}))
    folders = [resolved(ada, name).workspace for name in ("main", "two")]
    assert folders == [ada.home.folder / first, ada.home.folder / second]


@pytest.mark.parametrize(
    ("root", "files", "cause"),
    [
        ("{\n a: 1\n b: 2}", {}, "line 3"),
        ("{\n a: “x”}", {}, "curly quotation marks"),
        ("", {}, "not valid JSON5"),
        ("[]", {}, "set of settings"),
        ("{}".encode("utf-16"), {}, "UTF-16"),
        ("{\\rtf1 \\{\\}}", {}, "rich text"),
        ("[" * 5000, {}, "not valid JSON5"),
        ("{$include: 'gone'}", {}, "gone: No such file"),
        ("{$include: 5}", {}, "must name a file"),
        ("{$include: 'a'}", {"a": "{$include: 'openclaw.json'}"}, "includes itself"),
        ("{$include: '../a'}", {"../a": "{}"}, "outside the settings folder"),
        ("{$include: '0'}", {str(n): f"{{$include: '{n + 1}'}}" for n in range(12)}, "too deep"),
        (
            "{$include: '0'}",
            {str(n): json.dumps({"$include": [str(n + 1)] * 9 * (n < 8)}) for n in range(9)},
            "too many",
        ),
        ("{agents: {defaults: {bootstrapMaxChars: '40000'}}}", {}, "no quotation marks"),
        ("{agents: {entries: {main: {bootstrapTotalMaxChars: Infinity}}}}", {}, "whole number"),
        ("{agents: {defaults: {memorySearch: {}}}}", {}, "memory.search"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_broken_config_is_unknown_with_its_cause_and_the_file_is_still_checked(ada, root, files, cause):
    lay_out(ada, root, files)
    report = look(ada)
    assert states(report) == dict.fromkeys(NEEDING_SETTINGS, Reason.CONFIG_UNREADABLE)
    assert cause in told(report)
    assert report.diagnosis[Layer.FILE].light == "pass"


def test_a_broken_config_raises_no_alarm_about_a_guessed_folder(ada):
    ada.workspace.rename(ada.home.folder / "elsewhere")
    lay_out(ada, "{agents: {defaults: {workspace: '~/elsewhere'}}")
    assert set(states(look(ada)).values()) == {Reason.CONFIG_UNREADABLE}


@pytest.mark.parametrize("junk", [None, 5, "text", [1], {"a": [None]}])
def test_a_value_of_the_wrong_shape_crashes_nothing(home, junk):
    sections = {
        "agents": {
            "list": [junk],
            "defaults": dict.fromkeys(("model", "sandbox", "heartbeat", "models"), junk),
        },
        "channels": {"telegram": {"accounts": {"a": junk}, "groups": junk, "groupPolicy": "open"}, "b": junk},
        "bindings": [junk, {"match": junk}, {"match": {"channel": "telegram", "peer": junk}}],
        "tools": {"allow": [junk], "deny": junk, "byProvider": junk},
    }
    for release in (NEWEST, MIDDLE):
        agent = on_disk.healthy(home.folder, release)
        for config in (sections, dict.fromkeys((*sections, "env", "memory", "plugins", "meta"), junk)):
            lay_out(agent, json.dumps(config))
            assert Reason.CHECK_CRASHED not in [finding.reason for finding in look(agent).diagnosis.findings]


def test_an_agent_that_is_not_in_the_config_is_unknown(ada):
    assert set(states(look(ada, agent="nobody")).values()) == {Reason.AGENT_NOT_FOUND}


def test_a_newer_release_is_marked_as_untested_and_its_config_is_not_second_guessed(ada):
    on_disk.npm_install(ada.home.folder, "2027.1.5")
    ada.home.configure({"agents": {"entries": {"main": {"workspace": str(ada.workspace)}, "two": {}}}})
    report = look(ada)
    assert states(report) == {"bootstrap": Reason.VERSION_NOT_UNDERSTOOD}
    on_disk.npm_install(ada.home.folder, "2026.9.5")
    report = look(ada)
    assert states(report) == {}
    assert "untested for OpenClaw 2026.9.5" in told(report)
    assert "untested for OpenClaw 2026.9.5" in report_text(report)
    assert report.diagnosis[Layer.BOOTSTRAP].facts["predictionTestedForRelease"] is False


def test_a_release_whose_default_budget_is_not_known_is_not_guessed_at(home):
    agent = on_disk.healthy(home.folder, EARLY)
    on_disk.npm_install(home.folder, "2026.4.20")
    agent.write("MEMORY.md", "m " * 7000)
    assert states(look(on_disk.index(agent))) == {"bootstrap": Reason.UNPREDICTABLE}


def test_search_that_is_off_has_no_index_to_be_stale(ada):
    ada.configure(memory={"search": {"enabled": False}}).write("memory/new.md", "New.\n")
    report = look(ada)
    assert states(report) == {}
    assert report.diagnosis[Layer.SEARCH].reason is Reason.SEARCH_OFF


def test_keyword_search_on_purpose_is_in_order_once_it_is_built(ada):
    ada.configure(memory={"search": {"provider": "none", "model": ""}})
    assert states(look(ada)) == {"index": State.INDEX_INVALID}
    assert states(look(on_disk.index(ada, provider="none", model="fts-only"))) == {}


CHATS_APART = {"session": {"dmScope": "per-channel-peer"}, "channels": {"telegram": {}}}


@pytest.mark.parametrize(
    ("mode", "access", "more", "writes", "searches"),
    [
        ("all", "rw", {}, True, False),
        ("all", "ro", {}, False, False),
        ("all", "rw", {"tools": {"sandbox": {"tools": {"alsoAllow": ["group:memory"]}}}}, True, True),
        ("all", "rw", {"tools": {"sandbox": {"tools": {"allow": []}}}}, True, True),
        ("non-main", "none", {"channels": {"telegram": {}}}, True, True),
        ("non-main", "none", {"session": CHATS_APART["session"]}, True, True),
        ("non-main", "none", CHATS_APART, False, False),
        ("off", "none", CHATS_APART, True, True),
    ],
)
def test_a_sandbox_may_hide_what_the_agent_writes_and_its_search(ada, mode, access, more, writes, searches):
    ada.home.configure(more)
    report = look(ada.configure(sandbox={"mode": mode, "workspaceAccess": access}))
    assert states(report) == ({} if writes else {"write": State.WORKSPACE_READ_ONLY})
    assert report.diagnosis[Layer.SEARCH].reason is (Reason.NOT_CHECKED if searches else Reason.TOOL_DENIED)
    assert ("sandbox, whose tools" in told(report)) != searches


@pytest.mark.parametrize(("release", "known"), [(EARLY, False), (MIDDLE, True)])
def test_the_early_release_loads_startup_files_from_its_sandbox(home, release, known):
    report = look(on_disk.healthy(home.folder, release).configure(sandbox={"mode": "all"}))
    assert report.diagnosis[Layer.BOOTSTRAP].light == ("pass" if known else "unknown")


OPENAI_LARGE = {"provider": "openai", "model": "text-embedding-3-large"}
KEYWORDS = {"provider": "none", "model": "fts-only"}


@pytest.mark.parametrize(
    ("built", "search", "expected"),
    [
        (OPENAI_LARGE, OPENAI_LARGE, None),
        (OPENAI_LARGE, {"provider": "openai"}, State.INDEX_INVALID),
        (OPENAI_LARGE, {}, State.INDEX_INVALID),
        (OPENAI_LARGE, {"provider": "openai", "model": "other", "fallback": "local"}, State.INDEX_INVALID),
        ({"provider": "local"}, {"provider": "openai", "fallback": "local"}, None),
        ({"provider": "openai", "model": "text-embedding-3-small"}, {}, None),
        ({"provider": "gemini"}, {}, Reason.UNPREDICTABLE),
        (KEYWORDS, {}, None),
        (KEYWORDS, {"remote": {"apiKey": "added later"}}, Reason.UNPREDICTABLE),
        (KEYWORDS, {"provider": "ollama"}, Reason.UNPREDICTABLE),
    ],
)
def test_an_index_is_green_only_where_the_files_show_that_it_fits(ada, built, search, expected):
    ada.home.configure({"memory": None}).configure({"memory": {"search": search}})
    assert states(look(on_disk.index(ada, **built))).get("index") == expected


def test_a_doubt_about_the_index_stays_when_openclaw_cannot_be_asked(ada):
    report = report_of(on_disk.index(ada, **KEYWORDS))
    assert report.observations.failure
    assert report.diagnosis[Layer.INDEX].reason is Reason.UNPREDICTABLE


def test_a_doubt_about_the_index_does_not_hide_that_it_is_stale(ada):
    on_disk.index(ada, **KEYWORDS).write("memory/new.md", "New.\n")
    assert states(look(ada)) == {"index": State.SEARCH_STALE}


@pytest.mark.parametrize(("version", "expected"), [(4, State.INDEX_INVALID), (5, None), (6, None)])
def test_a_newer_release_outdates_an_older_index(ada, version, expected):
    on_disk.npm_install(ada.home.folder, "2027.1.5")
    assert states(look(on_disk.index(ada, chunkingVersion=version))).get("index") == expected


def test_an_extra_path_that_is_not_there_is_named_and_can_be_dismissed(ada):
    report = look(ada.configure(memory={"search": {"extraPaths": ["~/Notse"]}}))
    assert states(report) == {"index": State.NOTES_IGNORED}
    assert f"not there: {ada.home.folder / 'Notse'}" in told(report)
    assert report.details[Layer.INDEX].actions == (Action.DISMISS_NOTES,)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("", {"a.md", "b,c.md", "sub/d.md", ".e.md"}),
        ("*.md", {"a.md", "b,c.md"}),
        ("**/*.md", {"a.md", "b,c.md", "sub/d.md"}),
        ("{a,sub/?}.md", {"a.md", "sub/d.md"}),
        ("[!a],*", {"b,c.md"}),
    ],
)
def test_extra_paths_are_compared_with_the_index(ada, pattern, names):
    for name in ("a.md", "b,c.md", "sub/d.md", ".e.md", "f.txt"):
        write(ada.home.folder / "docs" / name, name)
    ada.configure(memory={"search": {"extraPaths": [{"path": "~/docs", "pattern": pattern}]}})
    added = snapshot_of(ada).drift.added
    assert {name.removeprefix("../../docs/") for name in added} == names
    assert states(look(on_disk.index(ada, *added))) == {}


def routed(**match):
    return [{"agentId": "two", "match": {"channel": "telegram", **match}}]


@pytest.mark.parametrize(
    ("channel", "bindings", "leaking"),
    [
        ({}, [], set()),
        ({"groupPolicy": "open"}, [], {"main"}),
        ({"groups": {"-1": {}}}, [], {"main"}),
        ({"accounts": {"a": {"groupPolicy": "open"}}}, [], {"main"}),
        ({"groupPolicy": "open", "enabled": False}, [], set()),
        ({"groupPolicy": "disabled", "groups": {"-1": {}}}, [], set()),
        ({"groupPolicy": "open"}, routed(), {"two"}),
        ({"groupPolicy": "open"}, routed(accountId="*"), {"two"}),
        ({"groupPolicy": "open"}, routed(peer={"kind": "direct", "id": "1"}), {"main"}),
        ({"groups": {"-1": {}}}, routed(peer={"kind": "group", "id": "-1"}), {"two"}),
        ({"groups": {"-1": {}, "*": {}}}, routed(peer={"kind": "group", "id": "-1"}), {"main", "two"}),
    ],
)
def test_only_an_agent_that_serves_groups_leaks(home, channel, bindings, leaking):
    agent = on_disk.healthy(home.folder, MIDDLE)
    roster = {"list": [{"id": "main"}, {"id": "two"}]}
    agent.home.configure({"agents": roster, "channels": {"telegram": channel}, "bindings": bindings})
    scopes = {name: states(look(agent, agent=name)).get("scope") for name in ("main", "two")}
    assert {name for name, state in scopes.items() if state is State.SCOPE_LEAK} == leaking


@pytest.mark.parametrize(("every", "charged"), [("30m", True), ("0m", False)])
def test_the_middle_release_loads_heartbeat_notes_only_with_a_heartbeat(home, every, charged):
    agent = on_disk.healthy(home.folder, MIDDLE).configure(heartbeat={"every": every})
    agent.write("HEARTBEAT.md", "Check the mail.\n")
    assert ("HEARTBEAT.md" in [share.name for share in look(agent).cut_map.shares]) == charged


def test_without_a_memory_plugin_nothing_acts_on_the_trust_record(ada):
    on_disk.trust_record(ada, "untrusted", "Earlier text.")
    ada.home.configure({"plugins": {"slots": {"memory": "none"}}})
    assert states(look(ada)) == {}
