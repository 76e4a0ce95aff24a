"""The command-line route, and the ways in which the gateway can refuse."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memlight.engine.openclaw.runtime.gateway import Address, GatewayConnection
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, State
from memlight.model.work import Job
from tests.support import recipes
from tests.support.homes import TOKEN
from tests.support.live import eventually, rpc, told, tree, trouble
from tests.support.openclaw.provider import Call, careful


def test_with_no_gateway_a_healthy_agent_is_verified_and_nothing_can_act_or_linger(alone):
    alone.home.configure({"tools": {"allow": ["exec", "write", "memory_search", "memory_get"]}})
    before = tree(recipes.track(alone).index().workspace), alone.home.config_path.read_bytes()
    intruder = Call("write", path="MEMORY.md", content="overwritten")

    def model(chat):
        if len(alone.provider.chats) == 1:
            return intruder
        return careful(chat)

    alone.provider.model = model
    command = [sys.executable, "-m", "memlight", "check", "--depth", "session", "--json"]
    done = subprocess.run(command, env=alone.home.env, capture_output=True, text=True)
    receipt = json.loads(done.stdout)
    assert (done.returncode, receipt["verdict"], receipt["route"]) == (0, "VERIFIED", "cli"), done.stdout
    assert {tool for chat in alone.provider.chats for tool in chat.tools} == {"memory_get"}
    assert all("decision record" in chat.question for chat in alone.provider.chats)
    assert (tree(alone.workspace), alone.home.config_path.read_bytes()) == before

    def rows(database, query):
        with closing(sqlite3.connect(f"file:{alone.home.state / database}?mode=ro", uri=True)) as connection:
            return connection.execute(query).fetchall()

    index = "agents/main/agent/openclaw-agent.sqlite"
    assert rows(index, "SELECT session_key FROM session_nodes") == []
    assert rows(index, "SELECT DISTINCT path FROM memory_index_chunks ORDER BY 1") == [
        ("MEMORY.md",),
        ("USER.md",),
        ("memory/harbour.md",),
    ]
    assert (
        rows("state/openclaw.sqlite", "SELECT * FROM plugin_state_entries WHERE plugin_id = 'memory-core'")
        == []
    )
    assert not any((alone.services.store.profile_folder(alone.target) / "scratch").iterdir())


@pytest.mark.thorough
def test_with_no_gateway_an_untrusted_file_is_seen_and_brought_back(alone):
    recipes.untrusted(alone.configure(memory={"search": {"enabled": False}}))
    text = alone.memory.read_bytes()
    result = alone.repair(Action.REVIEW_AND_TRUST)
    startup = result.before.diagnosis[Layer.BOOTSTRAP]
    assert (startup.state, startup.confidence) == (State.BOOTSTRAP_UNTRUSTED, "runtime")
    assert (result.outcome, alone.memory.read_bytes()) == (Outcome.REPAIRED, text)


def test_search_that_fell_back_to_keywords_is_a_warning(agent):
    recipes.no_provider(agent)
    report = agent.index().check()
    assert trouble(report) == [State.KEYWORD_ONLY], told(report)


def test_a_wrong_token_is_asked_for_and_the_files_still_speak(agent, monkeypatch):
    recipes.truncated(agent)
    agent.index()
    monkeypatch.setattr(
        "memlight.engine.openclaw.runtime.transport.configured_secret", lambda *given: "a-wrong-token"
    )
    report = agent.check()
    assert report.diagnosis[Layer.SEARCH].reason is Reason.TOKEN_NEEDED
    assert trouble(report) == [State.BOOTSTRAP_TRUNCATED]
    assert "a-wrong-token" not in repr(report.details)

    monkeypatch.setattr(type(agent.services.vault), "secret", lambda vault, name: TOKEN)
    assert agent.check().diagnosis[Layer.SEARCH].light == "pass"


def test_the_gateway_accepts_memlight_as_a_device(gateway_home):
    with closing(
        GatewayConnection(Address(gateway_home.port, {"token": TOKEN}), Job(), 1, bytes(range(32)))
    ) as connection:
        assert connection.hello["auth"]["deviceToken"]


@pytest.mark.thorough
def test_a_gateway_with_older_search_settings_is_believed_and_restarted(alone):
    alone.home.configure({"gateway": {"reload": {"mode": "off"}}}).start_gateway()
    recipes.track(alone).index()
    alone.home.configure({"memory": {"search": {"model": "newer"}}})
    eventually(lambda: rpc(alone.home, "config.get")["parsed"]["memory"]["search"]["model"] == "newer")
    report = alone.check()
    assert (trouble(report), report.diagnosis[Layer.SEARCH].light) == ([], "pass")
    assert "needs a restart" in told(report)

    result = alone.repair(Action.RESTART_GATEWAY)
    assert "needs a restart" not in told(result.after)
    assert result.outcome is Outcome.REPAIRED


def test_a_command_that_succeeds_but_changes_nothing_is_not_a_repair(agent):
    recipes.other_embedding_model(agent)
    idle = agent.workspace.parent / "openclaw"
    idle.write_text("#!/bin/sh\necho 'Memory index updated.'\n")
    idle.chmod(0o755)
    settings = agent.services.store.settings
    settings.set(program=str(idle))
    try:
        result = agent.repair(Action.REBUILD_INDEX)
    finally:
        settings.set(program=None)
    assert (result.outcome, trouble(result.after)) == (Outcome.NOT_REPAIRED, [State.INDEX_INVALID])


@pytest.mark.thorough
def test_with_no_gateway_a_chat_outage_is_no_failure(alone, no_shared_session):
    recipes.track(alone.configure(memory={"search": {"enabled": False}})).provider.model = lambda chat: 401
    decision = alone.check(Depth.SESSION).diagnosis[Layer.DECISION]
    assert (decision.state, decision.reason) == (State.RESTART_UNVERIFIED, Reason.PROVIDER_DOWN)
