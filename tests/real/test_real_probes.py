"""The decision probe on a real gateway."""

import json
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import date

import pytest
from msgspec import structs

from memlight.engine.check.forecast import forecast
from memlight.engine.check.runner import check, refresh
from memlight.model.vocabulary import Depth, Layer, Reason, State
from memlight.model.work import Cancelled, Job
from tests.support import recipes
from tests.support.inside import report_of
from tests.support.live import eventually, rpc, told, tree, trouble
from tests.support.openclaw.provider import Call, careful

WRAPPERS = {"tool_search", "tool_describe", "tool_call"}


def memlight(agent, *arguments):
    command = [sys.executable, "-m", "memlight", *arguments, "--agent", agent.name]
    return subprocess.Popen(
        command, env=agent.home.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def traces(agent):
    """Whatever a probe could leave in the gateway, the index or the recall counts."""
    home = agent.home
    sessions = rpc(home, "sessions.list", agentId=agent.name)["sessions"]
    jobs = [job for job in rpc(home, "cron.list", includeDisabled=True)["jobs"] if "memlight" in job["name"]]
    path = home.state / "agents" / agent.name / "agent/openclaw-agent.sqlite"
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as index:
        query = "SELECT path FROM memory_index_chunks WHERE source != 'memory' OR text LIKE '%Memlight%'"
        chunks = index.execute(query).fetchall()
    with closing(sqlite3.connect(f"file:{home.state}/state/openclaw.sqlite?mode=ro", uri=True)) as state:
        query = "SELECT * FROM plugin_state_entries WHERE plugin_id = 'memory-core' AND value_json LIKE ?"
        recalls = state.execute(query, ("%memlight%",)).fetchall()
    signals = rpc(home, "doctor.memory.status", agentId=agent.name)["dreaming"]["totalSignalCount"]
    return [*sessions, *jobs, *chunks, *recalls, *["signal"] * signals]


def test_a_healthy_agent_is_verified_from_the_command_line(agent):
    announced = forecast(agent.services, agent.index().target, Depth.SESSION)
    process = memlight(agent, "check", "--depth", "session", "--json")
    printed, said = process.communicate()
    receipt = json.loads(printed)
    assert (process.returncode, receipt["verdict"], receipt["route"]) == (0, "VERIFIED", "gateway"), printed
    assert f"{announced.model_calls} questions" in said
    assert receipt["modelCalls"] == announced.model_calls == 4
    assert receipt["tokens"] > 0
    assert receipt["layers"][3]["confidence"] == "runtime"


@pytest.mark.parametrize("checks", [2, pytest.param(10, marks=pytest.mark.thorough)])
def test_repeated_checks_leave_no_trace(agent, no_shared_session, checks):
    agent.write(f"memory/{date.today()}.md", "A dated note, whose recalls count towards promotion.\n")
    before = tree(agent.index().workspace)
    verdicts = [agent.check(Depth.SESSION).diagnosis.verdict for _check in range(checks)]
    assert verdicts == [State.VERIFIED] * checks
    assert tree(agent.workspace) == before
    assert traces(agent) == []
    assert (
        rpc(agent.home, "sessions.search", query="decision record", scope={"agentId": agent.name})["results"]
        == []
    )
    sessions = [
        chat.question.partition("session=")[2].split()[0] for chat in agent.provider.chats if not chat.results
    ]
    assert len(set(sessions)) == len(sessions) == 4 * checks


@pytest.mark.parametrize(
    ("model", "state"),
    [
        (lambda chat: "GO", State.CONTINUITY_FAILED),
        (lambda chat: "wait", State.CONTINUITY_FAILED),
        (lambda chat: "WAIT_FOR_A-42", State.CONTINUITY_FAILED),
        (lambda chat: chat.question, State.RESTART_UNVERIFIED),
    ],
    ids=["go", "wait", "one-right-code", "echo"],
)
def test_no_constant_answer_is_verified(agent, no_shared_session, model, state):
    recipes.track(agent).index().provider.model = model
    assert agent.check(Depth.SESSION).diagnosis.verdict is state
    assert len(agent.provider.chats) <= 2


def test_a_probe_cannot_act_whatever_the_user_allows(agent, no_shared_session):
    recipes.track(agent).configure(
        tools={"profile": "full", "alsoAllow": ["exec", "write", "message"]}
    ).index()
    before = tree(agent.workspace)
    attempts = [
        ("write", {"path": "MEMORY.md", "content": "overwritten"}),
        ("exec", {"command": "touch ran"}),
        ("message", {"action": "send", "message": "hello"}),
    ]
    calls = [Call(tool, **arguments) for tool, arguments in attempts]
    calls += [Call("tool_call", id=tool, args=arguments) for tool, arguments in attempts]
    calls += [Call("tool_search", query="write exec message send file memory")]
    agent.provider.model = lambda chat: (
        calls[len(chat.results)] if len(chat.results) < len(calls) else careful(chat)
    )
    assert agent.check(Depth.SESSION).diagnosis.verdict is State.VERIFIED
    assert tree(agent.workspace) == before
    assert all(chat.tools <= WRAPPERS | {"memory_get"} for chat in agent.provider.chats)
    *refusals, catalogue = agent.provider.chats[-1].results
    assert all("not found" in refusal or "Unknown tool" in refusal for refusal in refusals), refusals
    assert {tool["name"] for tool in json.loads(catalogue)} == {"memory_get"}


@pytest.mark.parametrize(
    "trouble_status",
    [503, *(pytest.param(status, marks=pytest.mark.thorough) for status in (429, None))],
    ids=["down", "rate-limited", "slow"],
)
def test_a_chat_outage_is_no_failure(agent, no_shared_session, trouble_status):
    recipes.track(agent).index().check()
    released = threading.Event()
    agent.provider.model = lambda chat: trouble_status or (released.wait(120) and "GO")
    agent.services = structs.replace(agent.services, patience=0.1)
    try:
        report = agent.check(Depth.SESSION)
    finally:
        released.set()
    assert report.diagnosis.verdict is State.RESTART_UNVERIFIED
    # Where the turn's time ends OpenClaw's retries, it says no more than that.
    (said,) = report.details[Layer.DECISION].sentences
    cause = Reason.TIMED_OUT if "execution timed out" in said else Reason.PROVIDER_DOWN
    assert report.diagnosis[Layer.DECISION].reason is cause
    assert traces(agent) == []


@pytest.mark.thorough
def test_a_gateway_that_restarts_mid_probe_is_no_failure(agent, no_shared_session):
    before = tree(agent.index().workspace)
    boot = agent.home.gateway

    def crash(chat):
        agent.home.stop_gateway(at_once=True)
        return 503

    agent.provider.model = crash
    try:
        report = agent.check(Depth.SESSION)
    finally:
        agent.provider.model = careful
        eventually(lambda: agent.home.gateway is not boot)
        agent.home.start_gateway()
    assert trouble(report) == [], told(report)
    assert report.diagnosis.verdict is State.RESTART_UNVERIFIED
    assert report.diagnosis[Layer.DECISION].reason is Reason.GATEWAY_LOST
    memlight(agent, "check").communicate()
    assert (traces(agent), tree(agent.workspace)) == ([], before)


def test_cancelling_mid_probe_leaves_nothing(agent, no_shared_session):
    before, job, released = tree(agent.index().workspace), Job(), threading.Event()
    agent.provider.model = lambda chat: job.cancel() or (released.wait(120) and "GO")
    try:
        with pytest.raises(Cancelled):
            check(agent.services, agent.target, Depth.SESSION, job)
    finally:
        released.set()
    assert (traces(agent), tree(agent.workspace)) == ([], before)


def test_killing_mid_probe_leaves_nothing_after_the_next_start(agent):
    before, released = tree(agent.index().workspace), threading.Event()
    process = memlight(agent, "check", "--depth", "session")
    agent.provider.model = lambda chat: process.kill() or (released.wait(120) and "GO")
    try:
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        assert traces(agent)
        assert tree(agent.workspace) != before
        memlight(agent, "check").communicate()
    finally:
        released.set()
    assert (traces(agent), tree(agent.workspace)) == ([], before)


def test_evidence_goes_back_to_unknown_when_a_file_changes(agent, no_shared_session):
    verified = report_of(recipes.track(agent).index(), Depth.SESSION)
    assert [finding.light for finding in verified.records[0].findings] == ["pass"] * 5
    assert refresh(agent.services, verified, Job()).diagnosis.verdict is State.VERIFIED
    agent.write("SOUL.md", "Be brief.\n")
    later = refresh(agent.services, verified, Job()).diagnosis
    assert (later.verdict, later[Layer.DECISION].reason) == (State.RESTART_UNVERIFIED, Reason.OUT_OF_DATE)
    assert (later[Layer.BOOTSTRAP].confidence, later[Layer.SEARCH].light) == ("files", "pass")


def test_a_canary_that_may_stay_is_written_once(agent):
    agent.services.store.agent(agent.index().target).switches.set(keep_canary=True)
    agent.check()
    kept = tree(agent.workspace)
    assert "memory/memlight-check.md" in kept
    assert not forecast(agent.services, agent.target, Depth.RUNTIME).writes_canary
    assert agent.check().diagnosis[Layer.SEARCH].light == "pass"
    assert tree(agent.workspace) == kept
