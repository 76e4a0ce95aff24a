"""Causes that OpenClaw itself does not report, each judged by what its model is really sent."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from msgspec import structs

from memlight.api.repairs import ApplyRepair, BeginRepair
from memlight.api.traces import TraceWords
from memlight.engine.dispatch import Engine
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, SessionKind, State
from memlight.model.work import Job
from tests.support import recipes
from tests.support.live import LiveAgent, eventually, offered, rpc, settle, told, tree, trouble
from tests.support.openclaw.chats import heard, sql, story
from tests.support.openclaw.talking import ROOFER, compact, say, send

thorough = pytest.mark.thorough


def traced(agent, words, **target):
    return agent.ask(TraceWords(structs.replace(agent.target, **target), words)).ways[0]


def test_an_old_marker_stops_every_turn_until_it_is_set_aside(agent):
    recipes.old_marker(agent)
    with pytest.raises(AssertionError, match="Legacy workspace setup state"):
        agent.turn()
    for depth in (Depth.FILES, Depth.RUNTIME):
        assert agent.check(depth).diagnosis[Layer.BOOTSTRAP].reason is Reason.OLD_MARKER
    result = agent.repair(Action.SET_MARKER_ASIDE)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    assert "The studio opens at nine." in agent.prompt()
    assert not (agent.workspace / "BOOTSTRAP.md").exists()


@thorough
def test_each_kind_of_chat_starts_with_what_the_trace_says(agent):
    facts = {"AGENTS.md": "Sign every invoice.", "SOUL.md": "Prefer dry wit.", "USER.md": "Ada is vegan."}
    for name, fact in facts.items():
        agent.write(name, f"{fact}\n")
    agent.index()
    for kind, key in (
        (SessionKind.SUBAGENT, "subagent:1"),
        (SessionKind.CRON, "cron:1"),
        (SessionKind.GROUP, "telegram:group:1"),
    ):
        prompt = agent.turn(key=key).prompt
        for fact in facts.values():
            sentence = traced(agent, fact, session_kind=kind).sentence
            assert ("starts with it" in sentence) is (fact in prompt), (kind, fact, sentence)
            assert ("starts without" in sentence) is (fact not in prompt), (kind, fact, sentence)


@thorough
def test_the_files_of_the_hook_arrive_as_predicted_and_get_room(alone):
    recipes.extra_files(alone)
    alone.index().home.start_gateway()
    prompt = alone.prompt()
    assert ("ship free" in prompt, "Refunds" in prompt, "kiln" in prompt) == (True, False, False)
    for depth in (Depth.FILES, Depth.RUNTIME):
        report = alone.check(depth)
        assert trouble(report) == [State.BOOTSTRAP_PARTIAL]
        assert all(name in told(report) for name in ("shop/RULES.md", "teams/b/SOUL.md"))
    assert "Every new chat starts with it" in traced(alone, "ship free").sentence
    (alone.workspace / "shop/RULES.md").unlink()
    hook = alone.home.config["hooks"]["internal"]["entries"]["bootstrap-extra-files"]
    hook["paths"].remove("shop/RULES.md")
    settle(alone.home.configure({}))
    result = alone.repair(Action.RAISE_BUDGET)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    assert "kiln" in alone.prompt()


@thorough
def test_a_garbled_note_is_found_once_it_is_converted(agent):
    recipes.garbled_note(agent)
    assert trouble(agent.index().check()) == [State.NOTES_GARBLED]
    result = agent.repair(Action.CONVERT_TEXT, one="gb18030")
    assert result.outcome is Outcome.REPAIRED, result.sentences
    found = rpc(agent.home, "memory.search", agentId=agent.name, query="周五去看牙医", minScore=0)["results"]
    assert any("房租涨到五千元" in hit["snippet"] for hit in found)


def flush_record(agent):
    ((entry,),) = sql(agent, "SELECT entry_json FROM session_nodes WHERE session_key LIKE '%:main'")
    return json.loads(entry).get("memoryFlush")


def until_flushed(agent, note):
    """A chat that is long enough for the turn to take notes, in which the model writes to `note` or fails."""

    def model(chat):
        if "Pre-compaction memory flush" not in chat.question:
            return "I will remember that."
        if not note:
            return 400
        return "NO_REPLY" if chat.results else chat.call("write", path=note, content="- Roofer: Ilse Brandt")

    flush = {"forceFlushTranscriptBytes": 2000}
    settle(agent.home.configure({"agents": {"defaults": {"compaction": {"memoryFlush": flush}}}}))
    agent.provider.model = model
    send(agent, ROOFER)
    send(agent, "The weather is mild. " * 150)
    send(agent, "It still is.")
    eventually(lambda: flush_record(agent))


@thorough
@pytest.mark.parametrize(
    ("note", "flush", "reason"),
    [
        ("today", "saved", None),
        ("memory/2026-01-05.md", "empty", None),
        (None, "failed", Reason.FLUSH_FAILED),
    ],
)
def test_what_the_turn_to_take_notes_did(agent, note, flush, reason):
    until_flushed(agent, f"memory/{date.today()}.md" if note == "today" else note)
    assert agent.check(Depth.FILES).diagnosis[Layer.WRITE].reason is reason
    # A third failure in a row is recorded as a success, so no further turn may be tried.
    flushing = {"memoryFlush": {"forceFlushTranscriptBytes": None}}
    agent.home.configure({"agents": {"defaults": {"compaction": flushing}}})
    compact(agent)
    assert [(each.context, each.flush) for each in heard(agent, "roofer").said] == [("compacted", flush)]


@thorough
def test_notes_behind_a_link_are_saved_once_the_folder_is_real(agent):
    vault = recipes.linked_notes(agent)
    until_flushed(agent, today := f"memory/{date.today()}.md")
    assert not (agent.workspace / today).read_text()
    report = agent.check(Depth.FILES)
    assert report.diagnosis[Layer.WRITE].reason is Reason.NOTES_LINKED
    before = tree(vault)
    result = agent.repair(Action.UNLINK_NOTES)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    assert "memory/people/ilse.md" in agent.search("roofer Ilse Brandt")
    agent.provider.chats.clear()
    for message in (ROOFER, "The weather is mild. " * 150, "It still is."):
        send(agent, message, key="second")
    eventually(lambda: "Brandt" in (agent.workspace / today).read_text())
    assert tree(vault) == before


@thorough
def test_a_limit_on_the_history_and_a_mask_drop_words_from_a_chat_that_goes_on(agent):
    settle(agent.home.configure({"channels": {"telegram": {"enabled": False, "dmHistoryLimit": 2}}}))
    facts = ["heron", "quince", "dinghy", "lantern", "saffron", "walnut"]
    for count, fact in enumerate(facts):
        contexts = {each: heard(agent, each).said[0].context for each in facts[:count]}
        sent = say(agent, f"The word is {fact}.", "Noted.", key="telegram:direct:1").question
        for each, context in contexts.items():
            assert context in ("live" if each in sent else "dropped", "unknown"), (count, each)
    assert contexts["heron"] == "dropped" and contexts["saffron"] == "live"
    assert "channels.telegram.dmHistoryLimit" in heard(agent, "heron").settings[0].sentence

    say(agent, "The router has password=hunter2secret\nThe van is in bay twelve.")
    assert "hunter2" not in say(agent, "Save that.").question
    assert [heard(agent, each).said[0].context for each in ("router password", "van")] == ["dropped", "live"]


@thorough
def test_what_the_agent_said_in_a_scheduled_job_is_found(agent):
    agent.provider.model = lambda chat: "The ferry strike ends on Thursday."
    job = rpc(
        agent.home,
        "cron.add",
        name="news",
        agentId=agent.name,
        enabled=False,
        schedule={"kind": "every", "everyMs": 10**9},
        sessionTarget="isolated",
        wakeMode="now",
        payload={"kind": "agentTurn", "message": "Sum up the local news."},
        delivery={"mode": "none"},
    )
    rpc(agent.home, "cron.run", id=job["id"], mode="force")
    eventually(lambda: heard(agent, "strike").said)
    assert heard(agent, "strike").said[0].speaker == "agent"
    assert "in a scheduled job" in story(heard(agent, "strike"))
    assert "strike" not in say(agent, "What did you tell me?").question


@thorough
def test_a_provider_that_refuses_a_note_gets_no_advice_to_rebuild(alone):
    alone.index().write("memory/minutes.md", "The board met for nine hours.\n")
    alone.provider.embeddings_status = 400
    result = alone.repair(Action.SYNC_INDEX)
    assert result.outcome is Outcome.NOT_REPAIRED and "refuses" in " ".join(result.sentences)
    report = alone.check(Depth.FILES)
    assert report.diagnosis[Layer.INDEX].reason is Reason.PROVIDER_REFUSES
    assert "memory/minutes.md" in told(report) and offered(report) == [Action.SYNC_INDEX]
    alone.write("memory/minutes.md", "The board met.\n")
    assert alone.check(Depth.FILES).diagnosis[Layer.INDEX].reason is None


@thorough
def test_a_provider_that_is_too_slow_is_named(agent):
    assert trouble(agent.index().check()) == []
    quick = agent.provider.embed
    agent.provider.embed = lambda text: (time.sleep(35 * ("pier" in text or " " not in text)), quick(text))[1]
    say(agent, "Which pier is it?", "Seven.", ("memory_search", {"query": "ferry pier"}))
    assert heard(agent, "pier").said[0].lookup == "found"
    say(agent, "Who is the roofer?", "No idea.", ("memory_search", {"query": "roofer"}), key="b")
    assert "too slow" in story(heard(agent, "roofer"))
    assert agent.check().diagnosis[Layer.SEARCH].reason is Reason.SEARCH_SLOW


@thorough
def test_a_restart_waits_for_the_agents_work_and_says_so(alone):
    alone.home.configure({"hooks": {"internal": {"entries": {"session-memory": {"enabled": False}}}}})
    alone.index().home.start_gateway()
    working, may_end, steps = threading.Event(), threading.Event(), []

    def step(label):
        steps.append(label)
        if "finish its work" in label:
            may_end.set()

    engine = Engine(alone.services, lambda event: None)
    start = engine.call(BeginRepair(alone.target, Action.SAVE_AT_RESET), Job())
    with ThreadPoolExecutor() as pool:
        busy = LiveAgent(alone.home, with_memory=False)
        pool.submit(busy.turn, model=lambda chat: (working.set(), may_end.wait(200), "Done.")[2], key="main")
        assert working.wait(120)
        ending = engine.call(ApplyRepair(start.preview.handle, True), Job(step))
    assert may_end.is_set() and ending.outcome is Outcome.REPAIRED, (steps, ending.sentences)
