"""Repairs of a MEMORY.md that the agent has written, judged by the prompt that reaches the provider."""

import json
import os
import re
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from memlight.engine.agent import tracked_records
from memlight.engine.records.markdown import render
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import report_of
from tests.support.live import eventually, rpc, told, trouble
from tests.support.openclaw.install import NEWEST, RELEASES
from tests.support.openclaw.older import EARLY, NO_SEARCH, STRICT, agent_on, agent_writes, chat, with_gateway

pytestmark = pytest.mark.openclaw
thorough = pytest.mark.thorough
WRITTEN = MEMORY + "- The agent wrote this.\n"


def assert_it_arrives_and_stays(agent, pattern):
    line = f"- Written afterwards, {os.urandom(4).hex()}."
    assert re.search(pattern, agent_writes(agent, f"{agent.memory.read_text()}{line}\n"))
    later = chat(agent)
    assert re.search(pattern, later)
    assert line in later


def sessions(agent):
    """The transcripts, and the keys of their list, which a gateway still rewrites after a turn."""
    folder = agent.home.state / "agents/main/sessions"
    listed = [set(json.loads(path.read_text())) for path in folder.glob("sessions.json")]
    transcripts = (path for path in folder.glob("*.jsonl") if ".trajectory" not in path.name)
    return listed, {path.name: path.read_bytes() for path in transcripts}


def curate(agent, depth):
    config, chats = agent.home.config_path.read_bytes(), len(agent.provider.chats)
    before = sessions(agent)
    result = agent.repair(Action.CURATE_MEMORY, depth)
    assert (agent.home.config_path.read_bytes(), len(agent.provider.chats)) == (config, chats)
    assert sessions(agent) == before
    kept = re.findall(r"t\d\dl\d\d", agent.memory.read_text())
    assert len(kept) > 100
    assert_it_arrives_and_stays(agent, "(?s)" + ".*?".join(kept))
    return result


@pytest.mark.thorough
def test_curating_beside_a_gateway_that_drops_edited_files():
    with agent_on(STRICT) as agent:
        agent_writes(with_gateway(agent), recipes.long_memory())
        result = curate(agent, Depth.RUNTIME)
        assert (result.outcome, trouble(result.after)) == (Outcome.REPAIRED, []), result.sentences


@thorough
@pytest.mark.parametrize("release", RELEASES)
def test_curating_with_no_gateway(release):
    with agent_on(release) as agent:
        agent_writes(agent, recipes.long_memory())
        assert curate(agent, Depth.FILES).outcome is Outcome.UNVERIFIED


@pytest.fixture(scope="module", params=RELEASES)
def writer(request):
    """One agent of each release for all of the repairs, each of which leaves it healthy."""
    with agent_on(request.param) as agent:
        agent.configure(memory=NO_SEARCH)
        if request.param != EARLY:
            with_gateway(agent)
        agent_writes(agent, WRITTEN)
        yield agent


def _other_encoding(agent):
    agent.write(
        "MEMORY.md", (agent.memory.read_text() + "- The café’s key is with the baker.\n").encode("cp1252")
    )
    return Action.CONVERT_TEXT, "café’s key"


def _misnamed(agent):
    agent.write("MEMORY.md.txt", agent.memory.read_text() + "- Saved under another name.\n")
    agent.memory.unlink()
    return Action.RESTORE_MEMORY, "Saved under another name"


def _linked(agent):
    target = write(agent.home.folder / "vault/notes.md", agent.memory.read_text() + "- Kept in the vault.\n")
    agent.memory.unlink()
    agent.memory.symlink_to(target)
    return Action.REPLACE_ALIAS, "Kept in the vault"


def _deleted(agent):
    agent.memory.unlink()
    return Action.CREATE_MEMORY, r"MEMORY\.md\s+# Memory"


@thorough
@pytest.mark.parametrize("fault", [_other_encoding, _misnamed, _linked, _deleted])
def test_what_a_repair_writes_arrives_and_stays(writer, fault):
    action, pattern = fault(writer)
    assert writer.repair(action, Depth.FILES).outcome is not Outcome.NOT_REPAIRED
    assert_it_arrives_and_stays(writer, pattern)


@thorough
def test_a_restored_record_and_its_undo_arrive_and_stay(writer):
    block = render(recipes.DECISION).rstrip()
    agent_writes(writer, f"{writer.memory.read_text()}\n{block}\n\n# Later\n")
    (found,) = tracked_records.found_records(writer.services, writer.target)
    tracked_records.track_found(writer.services, writer.target, found, found.readings[0])
    agent_writes(writer, writer.memory.read_text().replace("A-42", "B-17"))

    assert writer.repair(Action.RESTORE_RECORD, Depth.FILES).outcome is Outcome.REPAIRED
    restored = writer.memory.read_text()
    # The agent adds a line and takes it out. There is then a trust record, which the undo has to mind.
    assert "A-42" in agent_writes(writer, restored + "- For a moment.\n")
    assert "A-42" in agent_writes(writer, restored)
    writer.undo()
    assert_it_arrives_and_stays(writer, "B-17")
    tracked_records.untrack(writer.services, writer.target, found.id)


def _subagent_runs(agent):
    with closing(sqlite3.connect(agent.home.state / "state/openclaw.sqlite")) as database:
        return database.execute("SELECT run_id, cleanup_completed_at FROM subagent_runs").fetchall()


@thorough
def test_a_line_by_hand_drops_the_file_at_once_and_the_review_brings_it_back():
    with agent_on(STRICT) as agent:
        agent_writes(with_gateway(agent.configure(memory=NO_SEARCH)), WRITTEN)
        chat(agent, ("sessions_spawn", {"task": "Count the shelves.", "cleanup": "keep"}))
        runs = eventually(lambda: [run for run in _subagent_runs(agent) if run[1]], 60)
        agent.write("MEMORY.md", WRITTEN + "- A person added this.\n")
        assert "The studio opens at nine" not in chat(agent)

        assert report_of(agent).observations.report.row("MEMORY.md") is None
        result = agent.repair(Action.REVIEW_AND_TRUST)
        startup = result.before.diagnosis[Layer.BOOTSTRAP]
        assert (startup.state, startup.confidence) == (State.BOOTSTRAP_UNTRUSTED, "runtime")
        assert result.outcome is Outcome.REPAIRED, result.sentences
        assert _subagent_runs(agent) == runs
        assert_it_arrives_and_stays(agent, "A person added this")


@thorough
def test_dreaming_is_named_and_really_ends():
    def nightly_jobs():
        return [job for job in rpc(agent.home, "cron.list")["jobs"] if "dreaming" in job["name"].lower()]

    with agent_on(NEWEST) as agent:
        note = f"memory/{date.today()}.md"
        agent.write(note, "- The kiln is fired on the first Monday of each month.\n")
        lenient = {"minScore": 0, "minRecallCount": 1, "minUniqueQueries": 1}
        dreaming = {"config": {"dreaming": {"phases": {"deep": lenient}}}}
        agent.home.configure({"plugins": {"entries": {"memory-core": dreaming}}})
        agent_writes(with_gateway(agent).index(), WRITTEN)
        chat(agent, ("memory_search", {"query": "kiln is fired on the first Monday"}))
        (job,) = eventually(nightly_jobs)
        rpc(agent.home, "cron.run", id=job["id"], mode="force")
        eventually(lambda: "kiln" in agent.memory.read_text(), 60)

        report = agent.check(Depth.FILES)
        assert report.diagnosis[Layer.BOOTSTRAP].state is State.TRUST_AT_RISK
        assert "It was dreaming" in told(report)
        result = agent.repair(Action.STOP_DREAMING)
        assert result.outcome is Outcome.REPAIRED, result.sentences
        eventually(lambda: not nightly_jobs(), 90)
        assert_it_arrives_and_stays(agent, "The kiln is fired")
