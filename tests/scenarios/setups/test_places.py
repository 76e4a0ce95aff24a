"""Where the agent runs, where its memory is, and files of OpenClaw's that cannot be used."""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.api.agents import ListAgents
from memlight.api.checks import Check, EstimateCheck, GetAgentDetails
from memlight.api.memory import ListMemory, ReadMemory, ReviewMemory
from memlight.api.repairs import BeginRepair, BeginUndo
from memlight.api.traces import FindPassages, TraceWords
from memlight.engine.openclaw.database import copy_in_memory
from memlight.engine.openclaw.memory.candidates import other_memory_folders
from memlight.engine.watch.agent_watch import AgentWatch
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Refused
from tests.support import unprivileged
from tests.support.client import LocalClient
from tests.support.homes import MEMORY, write
from tests.support.live import told, tree
from tests.support.openclaw import on_disk, ports
from tests.support.openclaw.chats import Chat
from tests.support.openclaw.on_disk import look, states

IMAGE = "/home/node/.openclaw"


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def working_in(agent, folder):
    agent.home.configure({"agents": {"defaults": {"workspace": folder}}})


def offers(report):
    return [action for detail in report.details.values() for action in detail.actions]


def read_as(agent, folder, **differing):
    """As 2026.3.24 notes it. tests/machines has real OpenClaw make the note."""
    working_in(agent, f"{folder}/workspace")
    here = agent.home.config_path.stat()
    seen = {"ctimeMs": here.st_ctime_ns / 10**6, "dev": str(here.st_dev), "ino": str(here.st_ino)}
    entries = {"odd": [], f"{folder}/openclaw.json": {"lastKnownGood": seen | differing}}
    write(agent.home.state / "logs/config-health.json", json.dumps({"entries": entries}))


ELSEWHERE = {
    "remote": lambda ada: ada.home.configure({"gateway": {"mode": "remote"}}),
    "remote, with no files": lambda ada: (ELSEWHERE["remote"](ada), shutil.rmtree(ada.workspace)),
    "remote, with a stale lock": lambda ada: (ELSEWHERE["remote"](ada), ports.lock(ada.home, startTime=1)),
    "a container that is stopped": lambda ada: working_in(ada, f"{IMAGE}/workspace"),
    "another image, stopped on a Mac": lambda ada: read_as(ada, "/data/claw", dev="0", ino="0"),
    "another image, stopped before an edit": lambda ada: read_as(ada, "/data/claw", ctimeMs=1.5),
    "the image’s lock": lambda ada: ports.lock(ada.home, pid=1, stateDir=IMAGE),
    "another image’s lock": lambda ada: ports.lock(
        ada.home, pid=1, stateDir="/data/claw", startTime=ports.own_start_time()
    ),
    "a lock from a virtual machine": lambda ada: ports.lock(
        ada.home, pid=1, stateDir="/data/claw", startTime=2**50, createdAt=datetime.now(UTC).isoformat()
    ),
    "the variable": lambda ada: ada.home.env.update(OPENCLAW_CONTAINER="openclaw"),
}


@pytest.mark.parametrize("depth", [Depth.FILES, Depth.RUNTIME])
@pytest.mark.parametrize("way", ELSEWHERE)
def test_an_agent_that_runs_elsewhere_is_unknown_throughout(ada, way, depth):
    look(ada)
    ELSEWHERE[way](ada)
    report = ada.check(depth)
    assert [finding.reason for finding in report.diagnosis.findings] == [Reason.RUNS_ELSEWHERE] * 8
    assert offers(report) == []


def record_opened(ada, monkeypatch):
    """Gives the agent both databases, and returns the list that takes each one opened from now on."""
    Chat(ada).says("Remember: the roofer is Ilse Brandt.").fails_to_edit("- Roofer").answers().store()
    on_disk.trust_record(ada, "agent", MEMORY)
    opened, connect = [], sqlite3.connect

    def recording(name, *more, **options):
        if str(ada.home.state) in str(name):
            opened.append(name)
        return connect(name, *more, **options)

    monkeypatch.setattr(sqlite3, "connect", recording)
    return opened


def use_in_every_way(ada):
    client, target = LocalClient(ada.services), ada.target
    for request in (
        ListAgents(),
        *(kind(target, "roofer") for kind in (FindPassages, ListMemory)),
        TraceWords(target, "roofer"),
        *(Check(target, depth) for depth in Depth),
        EstimateCheck(target, Depth.RUNTIME),
        GetAgentDetails(target, ()),
        ReadMemory(target, "MEMORY.md"),
        ReviewMemory(target),
        BeginRepair(target, Action.REBUILD_INDEX),
        BeginUndo(target),
    ):
        with suppress(Refused):
            client.ask(request)
    AgentWatch(ada.services, target).rows_changed()


@pytest.mark.parametrize("way", ELSEWHERE)
def test_and_none_of_its_databases_is_opened(ada, way, monkeypatch):
    opened = record_opened(ada, monkeypatch)
    look(ada)
    assert opened
    opened.clear()
    ELSEWHERE[way](ada)
    use_in_every_way(ada)
    assert opened == []


def test_with_no_proc_a_lock_that_names_a_foreign_folder_is_enough(ada, monkeypatch):
    opened = record_opened(ada, monkeypatch)
    monkeypatch.setattr("memlight.engine.openclaw.discovery.lock._start_of", lambda pid: None)
    ports.lock(ada.home, pid=1, stateDir="/data/claw", startTime=4711)
    use_in_every_way(ada)
    assert (states(look(ada))["index"], opened) == (Reason.RUNS_ELSEWHERE, [])
    own = {"pid": os.getpid(), "port": ada.home.port, "stateDir": str(ada.home.state)}
    write(ada.home.state / "tmp/openclaw-501/gateway.state.lock", json.dumps(own))
    assert "index" not in states(look(ada))


def test_a_container_that_starts_while_its_folder_is_watched(ada, monkeypatch):
    opened = record_opened(ada, monkeypatch)
    watched = AgentWatch(ada.services, ada.target)
    opened.clear()
    ports.lock(ada.home, pid=1, stateDir=IMAGE)
    assert (watched.rows_changed(), opened) == (True, [])


@given(st.lists(st.tuples(st.integers(0, 20_000), st.sampled_from(["", "checkpoint", "undone"])), max_size=8))
def test_a_copy_in_memory_has_what_was_committed_and_touches_no_file(writes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "openclaw.sqlite")
        with closing(sqlite3.connect(path)) as writer:
            writer.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA cache_size = 1")
            writer.execute("CREATE TABLE t (x)")
            for size, then in writes:
                writer.execute("INSERT INTO t VALUES (?)", ("宛" * size,))
                writer.rollback() if then == "undone" else writer.commit()
                if then == "checkpoint":
                    writer.execute("PRAGMA wal_checkpoint")
            before = tree(path.parent)
            with copy_in_memory(path) as copy:
                copied = copy.execute("SELECT x FROM t").fetchall()
            assert tree(path.parent) == before
            assert copied == writer.execute("SELECT x FROM t").fetchall()


@pytest.mark.parametrize("action", [Action.POINT_WORKSPACE, Action.CREATE_MEMORY, Action.SYNC_INDEX])
def test_and_nothing_is_planned_for_it(ada, action):
    working_in(ada, f"{IMAGE}/workspace")
    with pytest.raises(Refused):
        ada.preview(action, Depth.FILES)


@pytest.mark.parametrize("with_lock", [False, True])
def test_settings_from_an_old_computer_name_the_wrong_folder(ada, with_lock):
    read_as(ada, "/Users/old/.openclaw", ctimeMs=1.5, ino="0")
    if with_lock:
        ports.lock(
            ada.home,
            pid=1,
            stateDir="/Users/old/.openclaw",
            startTime=2**50,
            createdAt="2026-01-05T09:00:00.000Z",
        )
    report = look(ada)
    assert report.diagnosis[Layer.WORKSPACE].state is State.WRONG_WORKSPACE
    assert Action.POINT_WORKSPACE in offers(report)


def test_a_folder_that_was_renamed_at_home_is_in_no_container(ada):
    read_as(ada, ada.home.folder / ".clawdbot")
    assert states(look(ada))["workspace"] is State.WRONG_WORKSPACE


def test_a_gateway_on_this_computer_settles_it(ada):
    ports.lock(ada.home.configure({"gateway": {"mode": "remote"}}), startTime=ports.own_start_time())
    assert states(look(ada)) == {}
    working_in(ada, f"{IMAGE}/workspace")
    assert states(look(ada))["workspace"] is State.WRONG_WORKSPACE


@pytest.mark.parametrize("set_in", ["shell", "service"])
@pytest.mark.parametrize("workspace", [None, "~/clawd"])
def test_a_home_variable_that_names_the_state_folder(ada, set_in, workspace):
    home = ada.home
    intended = ada.workspace.rename(home.folder / "clawd") if workspace else ada.workspace
    working_in(ada, workspace)
    if set_in == "shell":
        home.env["OPENCLAW_HOME"] = "~/.openclaw"
    else:
        unit = home.folder / ".config/systemd/user/openclaw-gateway.service"
        write(unit, "Environment=OPENCLAW_HOME=%h/.openclaw\n")
    inner = home.state / ".openclaw"
    if set_in == "shell":
        assert "OPENCLAW_HOME is set" in told(look(ada, state_dir=inner))
    write(inner / "workspace/AGENTS.md", "A template.\n")
    report = look(ada, state_dir=inner)
    assert report.diagnosis[Layer.WORKSPACE].state is State.WRONG_WORKSPACE
    assert f"should be in {intended}. OPENCLAW_HOME is set" in told(report)


def test_a_second_home_on_purpose_is_no_fault(ada):
    ada.home.env["OPENCLAW_HOME"] = "~/second"
    state = write(ada.home.folder / "second/.openclaw/workspace/AGENTS.md", "A template.\n").parents[1]
    assert "workspace" not in states(look(ada, state_dir=state))


def test_a_relative_folder_starts_where_the_gateway_does(ada):
    home = ada.home
    write(home.folder / ".config/systemd/user/openclaw-gateway.service", "WorkingDirectory=%h/start\n")
    for start in (home.folder, home.folder / "start"):
        write(start / "brain/MEMORY.md", MEMORY)
    working_in(ada.configure(workspace="~/empty"), "brain")
    found = other_memory_folders(home.services().agent(home.target()))
    assert found == [home.folder / "start/brain", home.workspace]


@pytest.mark.parametrize(
    ("left", "second"),
    [
        ("clawd", None),
        (".openclaw/workspace", None),
        (".openclaw/workspace-old", None),
        (".openclaw/workspace-two.bak", State.WRONG_WORKSPACE),
    ],
)
@pytest.mark.parametrize("shared", [None, "~/.openclaw/workspace"])
def test_the_first_agents_old_folders_say_nothing_of_a_new_one(home, left, second, shared):
    agent = on_disk.healthy(home.folder)
    agent.memory.rename(write(home.folder / left / "MEMORY.md", ""))
    entries = {"two": {}, "main": {}}
    home.configure(
        {"agents": {"ownership": "explicit", "entries": entries, "defaults": {"workspace": shared}}}
    )
    assert states(look(agent, agent="two")).get("workspace") is second
    assert states(look(agent))["workspace"] is State.WRONG_WORKSPACE


@pytest.mark.parametrize("written", ["${BRAIN}", "~/${BRAIN:-notes}/a", "${brain}"])
def test_a_variable_that_cannot_be_filled_is_unknown_by_name(ada, written):
    look(ada)
    working_in(ada, written)
    report = look(ada)
    assert states(report)["workspace"] is Reason.SETTING_NOT_UNDERSTOOD
    assert "${brain" in told(report).lower()
    assert ("fail" in [each.light for each in report.diagnosis.findings], offers(report)) == (False, [])


def test_a_variable_that_the_gateway_lacks_too_is_the_fault(ada):
    working_in(ada, "~/${BRAIN}")
    write(ada.home.folder / "${BRAIN}/AGENTS.md", "A template.\n")
    assert states(look(ada))["workspace"] is State.WRONG_WORKSPACE


def test_a_state_folder_that_may_not_be_entered_is_unknown(ada):
    ada.home.state.chmod(0)
    try:
        layers = unprivileged.layers(ada.home)
    finally:
        ada.home.state.chmod(0o700)
    assert layers["workspace"]["reason"] == Reason.FILE_UNREADABLE
    assert {layer["light"] for layer in layers.values()} <= {"unknown", "not_applicable"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its mounts there")
def test_a_workspace_in_working_memory_is_seen_by_its_mount(ada, monkeypatch):
    monkeypatch.setattr("memlight.engine.check.layers.workspace._TEMPORARY", ())
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        working_in(ada, str(write(Path(folder, "MEMORY.md"), MEMORY).parent))
        assert states(look(ada))["workspace"] is State.STORAGE_NOT_DURABLE


def test_deep_json_in_a_lock_or_a_package_is_passed_over(ada):
    deep = "[" * 100_000
    ports.lock(ada.home).write_text(deep)
    write(ada.home.folder / "lib/node_modules/openclaw/package.json", deep)
    assert states(look(ada)) == {}


def test_includes_that_add_up_to_too_deep_a_config(ada):
    for number in range(9):
        inner = f'{{$include: "{number + 1}.json"}}' if number < 8 else "1"
        write(ada.home.state / f"{number}.json", "{a:" * 95 + inner + "}" * 95)
    ada.home.configure({"$include": "0.json"})
    assert states(look(ada))["workspace"] is Reason.CONFIG_UNREADABLE


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "*", "open", "\0", "${X}"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "*", "id", "kind", "agentId", "topics", "channels"]), inner)
    ),
    max_leaves=4,
)
ACCOUNT = ("dmPolicy", "dm", "allowFrom", "groupPolicy", "groups", "guilds", "accounts", "enabled")
MATCH = ("accountId", "peer", "guildId", "teamId", "roles")


@given(
    channel=st.dictionaries(st.sampled_from(ACCOUNT), JUNK),
    match=st.dictionaries(st.sampled_from(MATCH), JUNK),
    lock=st.dictionaries(st.sampled_from(["pid", "port", "stateDir", "startTime", "role"]), JUNK),
    workspace=JUNK,
)
def test_no_value_crashes_a_check(home, channel, match, lock, workspace):
    agent = on_disk.healthy(home.folder, "2026.7.1-2")
    bindings = [{"agentId": "main", "match": {"channel": "telegram", **match}}]
    config = agent.home.config | {"channels": {"telegram": channel}, "bindings": bindings}
    ports.lock(home, **lock)
    for agents in (config["agents"], {"defaults": {"workspace": workspace}}):
        write(home.config_path, json.dumps(config | {"agents": agents}))
        assert Reason.CHECK_CRASHED not in states(look(agent)).values()
