"""Tracing and watching on real OpenClaw."""

import queue
from datetime import date, timedelta

import pytest

from memlight.engine.agent.connection import runtime_for
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.repair import procedure
from memlight.engine.watch.alarms import Alarms
from memlight.engine.watch.watcher import Watcher
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, State
from memlight.model.work import Job
from tests.support import recipes
from tests.support.homes import write
from tests.support.inside import plan_for_trace, report_of, trace_of
from tests.support.live import rpc

FADED = f"memory/{date.today() - timedelta(days=730)}.md"


def traced(agent, words):
    return trace_of(agent, words, Depth.RUNTIME)


def repaired(agent, found, action):
    assert found.actions[0] is action
    result = procedure.carry_out(agent.services, *plan_for_trace(agent, found), Job())
    assert result.outcome is Outcome.REPAIRED, result.sentences
    return True


def with_faded_note(agent):
    agent.write(FADED, "The boiler warranty is in the blue folder.\n")
    for days in range(7):
        agent.write(
            f"memory/{date.today() - timedelta(days)}.md", f"A warranty call, then boiler part {days}.\n"
        )
    return agent


def recalls(agent):
    return rpc(agent.home, "doctor.memory.status", agentId=agent.name)["dreaming"]["recallSignalCount"]


def test_each_phrase_gets_its_own_answer(agent):
    recipes.truncated(agent)
    recipes.ignored_notes(agent)
    agent.write("memory/korean.md", "도서관에서 회의를 합니다.\n")
    former = write(agent.workspace.with_name("attic") / "MEMORY.md", "The old well is dry.\n").parent
    agent.services.store.agent(agent.target).seen.set(former_workspaces=(str(former),))
    began = date.today()
    with_faded_note(agent).index()
    recalled = recalls(agent)
    answers = {
        "t07l25": State.BOOTSTRAP_TRUNCATED,
        "old well": State.WRONG_WORKSPACE,
        "dinghy moored": State.NOTES_IGNORED,
        "boiler warranty": State.RETRIEVAL_MISS,
        "도서관": State.RETRIEVAL_MISS,
        "purple elephant": State.WRITE_MISSING,
        "ferry pier": State.OK,
    }
    found = {words: traced(agent, words) for words in answers}
    assert {words: each.verdict for words, each in found.items()} == answers
    faded = found["boiler warranty"]
    leaders = (f"rank {faded.rank}, behind memory/{day.year}" for day in (began, date.today()))
    assert faded.rank > 6 and any(each in faded.sentence for each in leaders)
    assert (faded.actions[0], found["도서관"].actions[0]) == (Action.KEEP_PASSAGE, Action.TUNE_SEARCH)
    assert found["ferry pier"].rank == 1
    assert "dinghy moored" not in agent.provider.embedded and "ferry pier" in agent.provider.embedded
    assert recalls(agent) == recalled and not agent.provider.chats


def test_a_note_not_yet_indexed_is_traced_and_repaired(agent):
    recipes.stale(agent)
    found = traced(agent, "lighthouse keeper")
    assert found.verdict is State.SEARCH_STALE
    assert repaired(agent, found, Action.SYNC_INDEX)
    assert traced(agent, "lighthouse keeper").verdict is State.OK


@pytest.mark.thorough
def test_a_korean_noun_is_found_after_tuning(agent):
    agent.write("memory/korean.md", "도서관에서 회의를 합니다.\n")
    assert "memory/korean.md" not in agent.index().search("도서관")
    assert repaired(agent, traced(agent, "도서관"), Action.TUNE_SEARCH)
    assert "memory/korean.md" in agent.search("도서관")


def test_a_faded_passage_and_one_in_a_former_workspace_are_brought_back(agent):
    write(agent.workspace.with_name("workspace-old") / "MEMORY.md", "The old well is dry.\n")
    with_faded_note(agent).index()
    assert repaired(agent, traced(agent, "boiler warranty"), Action.KEEP_PASSAGE)
    assert repaired(agent, traced(agent, "old well"), Action.MIGRATE_WORKSPACE)
    assert [traced(agent, words).verdict for words in ("boiler warranty", "old well")] == [State.OK] * 2


@pytest.mark.thorough
def test_the_wider_search_works_without_a_gateway_too(alone):
    with runtime_for(AgentSnapshot(with_faded_note(alone).index().services, alone.target), Job()) as runtime:
        hits = runtime.search_widely("boiler warranty", Job()).hits
    assert [hit.path for hit in hits].index(FADED) >= 6


def test_a_note_that_openclaw_indexes_by_itself_raises_no_alarm(agent):
    # The agent's first search starts the gateway's own watcher.
    rpc(agent.index().home, "tools.invoke", name="memory_search", agentId=agent.name, args={"query": "ferry"})
    alarms, changes = Alarms(), queue.Queue()
    assert alarms.note(report_of(agent, Depth.FILES)) is None
    watcher = Watcher(agent.services, [agent.target], changes.put)
    watcher.start()
    try:
        write(agent.workspace / "memory/today.md", "The gulls are back.\n")
        light = None
        while light is not Light.PASS:
            changes.get(timeout=50)
            report = agent.check(Depth.FILES)
            light = report.diagnosis[Layer.INDEX].light
            assert light is not Light.FAIL and alarms.note(report) is None
        write(agent.memory, recipes.long_memory())
        changes.get(timeout=50)
        assert "never reaches" in alarms.note(report_of(agent, Depth.FILES)).title
    finally:
        watcher.stop()
    assert not agent.provider.chats
