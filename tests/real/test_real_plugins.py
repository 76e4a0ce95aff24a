"""Other memory stores on real OpenClaw."""

import pytest

from memlight.api.chats import AskAgent, EstimateQuestion
from memlight.api.repairs import BeginUndo
from memlight.api.traces import TraceWords
from memlight.model.plan import PickMany
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, State
from memlight.model.work import Refused
from tests.support.live import LiveAgent, rpc, told, tree, trouble
from tests.support.openclaw.older import with_gateway
from tests.support.openclaw.plugins import add_lancedb, add_mem0
from tests.support.openclaw.talking import send
from tests.support.window.driver import Driver

pytestmark = pytest.mark.thorough
FACT, QUESTION = "The roofer is Ilse Brandt.", "Who is the roofer?"


def test_lancedb_is_asked_and_recalls_once_it_is_allowed_to(qtbot, alone):
    add_lancedb(alone.index().home).start_gateway()
    assert rpc(alone.home, "tools.invoke", name="memory_store", agentId="main", args={"text": FACT})["ok"]
    assert "Brandt" not in send(alone, QUESTION, key="before").question
    ways = [
        alone.ask(TraceWords(alone.target, words, depth=depth)).ways[0]
        for words, depth in (
            ("roofer", Depth.FILES),
            ("roofer", Depth.RUNTIME),
            ("the dentist", Depth.RUNTIME),
        )
    ]
    assert {way.verdict for way in ways} == {State.UNKNOWN}
    for way, words in zip(
        ways, ("may be in LanceDB", f"LanceDB has it: “{FACT}”", "did not return it"), strict=True
    ):
        assert words in way.sentence

    with Driver(qtbot, alone.services) as app:
        assert app.text("mainButton") == "Allow the plugin…" and "not allowed into chats" in app.words()
        app.press_main()
        assert "reads every message" in app.words()
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
    assert FACT in send(alone, QUESTION, key="after").question


def test_a_page_that_the_wiki_wrote_is_found(alone):
    alone.home.configure({"plugins": {"entries": {"memory-wiki": {"enabled": True}}}}).start_gateway()
    page = {"op": "create_synthesis", "title": "House", "body": FACT, "sourceIds": ["source.chat"]}
    rpc(alone.home, "wiki.apply", **page)
    (way,) = alone.ask(TraceWords(alone.target, "roofer")).ways
    assert (way.verdict, "It is in the wiki, in syntheses/house.md" in way.sentence) == (State.UNKNOWN, True)


def stored(agent):
    found = rpc(agent.home, "tools.invoke", name="memory_recall", agentId="main", args={"query": "anything"})
    return [each["text"] for each in found["output"]["details"]["memories"]]


def test_notes_are_checked_beside_lancedb_and_its_tools_remember_and_forget(alone):
    add_lancedb(alone.home, hooks={"allowConversationAccess": True})
    with_gateway(alone)  # with no heartbeat, which would call the model too
    assert alone.repair(Action.SYNC_INDEX).outcome is Outcome.REPAIRED
    files, settings = tree(alone.workspace), alone.home.config_path.read_bytes()
    report = alone.check()
    assert [report.diagnosis[layer].light for layer in (Layer.INDEX, Layer.SEARCH)] == [Light.PASS] * 2
    assert "What LanceDB keeps is not tested" in told(report)

    def added():
        return alone.ask(AskAgent(alone.target, QUESTION)).text

    assert "may keep your question" in " ".join(alone.ask(EstimateQuestion(alone.target)))
    calls = len(alone.provider.chats)
    assert added() == "The plugin added nothing."
    result = alone.repair(Action.REMEMBER, Depth.FILES, text=FACT)
    assert (result.outcome, result.sentences) == (
        Outcome.REPAIRED,
        ("LanceDB now returns it for these words.",),
    )
    assert FACT in added() and [each.question for each in alone.provider.chats[calls:]] == []
    assert alone.ask(TraceWords(alone.target, QUESTION)).heard.said == ()
    pasted = [*(f"The {each} is called Marten." for each in ("cat", "boat", "bicycle", "kiln", "van")), FACT]
    with pytest.raises(Refused, match=r"Ilse Brandt.” It takes no second copy\.$"):
        alone.repair(Action.REMEMBER, Depth.FILES, text="".join(f"- {each}\n" for each in pasted))
    assert stored(alone) == [FACT] and FACT in alone.ask(BeginUndo(alone.target)).preview.steps[0].diff
    alone.undo()
    assert FACT not in send(alone, QUESTION, key="undone").question

    for text in (FACT, spared := "The dentist is on Mill Lane."):
        alone.repair(Action.REMEMBER, Depth.FILES, text=text)
    forgetting = {"text": "Ilse Brandt"}  # Memlight stored it, so it looks there unasked
    forms = alone.preview(Action.FORGET_WORDS, Depth.FILES, **forgetting).forms
    assert [
        x.label for form in forms if isinstance(form, PickMany) for x in form.options if x.detail == "LanceDB"
    ] == [FACT]
    assert alone.repair(Action.FORGET_WORDS, Depth.FILES, **forgetting).outcome is Outcome.REPAIRED
    assert FACT not in send(alone, QUESTION, key="forgotten").question
    assert stored(alone) == [spared]
    assert not any(b"Brandt" in (kept or b"") for kept in tree(alone.services.store.data_dir).values())
    assert (tree(alone.workspace), alone.home.config_path.read_bytes()) == (files, settings)


def test_a_question_to_lancedb_stays_text_and_an_outage_is_not_taken_for_an_empty_store(alone):
    add_lancedb(alone.home, hooks={"allowConversationAccess": True})
    with_gateway(alone).repair(Action.REMEMBER, Depth.FILES, text=FACT)
    for question in (f"{QUESTION} /think high", f"/model {QUESTION}", f"! {QUESTION}"):
        assert FACT in alone.ask(AskAgent(alone.target, question)).text
    assert alone.provider.chats == []
    alone.provider.embeddings_status = 401
    assert "Its own search fails too" in alone.ask(AskAgent(alone.target, "Who does the gutters?")).how


def test_one_untick_keeps_a_memory_in_a_store_that_two_agents_use(alone):
    LiveAgent(add_lancedb(alone.home, hooks={"allowConversationAccess": True}), "work")
    with_gateway(alone)
    for text in (FACT, spared := "Ilse Brandt has a birthday on 3 May, and likes plum cake."):
        alone.repair(Action.REMEMBER, Depth.FILES, text=text)
    forgetting = {"text": "Ilse Brandt", "every_agent": True}
    forms = alone.preview(Action.FORGET_WORDS, Depth.FILES, **forgetting).forms
    options = [each for form in forms if isinstance(form, PickMany) for each in form.options]
    assert sorted(each.label for each in options if each.detail.endswith("LanceDB")) == [spared, FACT]
    ticked = frozenset(each.key for each in options if each.label == FACT)
    assert (
        alone.repair(Action.FORGET_WORDS, Depth.FILES, many=ticked, **forgetting).outcome is Outcome.REPAIRED
    )
    assert stored(alone) == [spared]


def test_mem0_drops_the_memory_file_as_the_files_foretell(alone):
    assert "The studio opens at nine" in alone.prompt()
    add_mem0(alone.home).start_gateway()
    assert trouble(alone.check(Depth.FILES)) == [State.BOOTSTRAP_LOAD_FAILURE]
    assert "The studio opens at nine" not in send(alone, "Hello").prompt


def test_active_memory_adds_to_a_message_and_that_is_not_taken_for_the_owners_words(alone):
    alone.write("MEMORY.md", f"# Memory\n\n- {FACT} <!-- trigger: roofer --> <!-- importance: 9 -->\n")
    entry = {"enabled": True, "config": {"agents": ["main"]}}
    alone.home.configure({"plugins": {"entries": {"active-memory": entry}}}).start_gateway()
    alone.index()
    assert "<active_memory_plugin>" in send(alone, QUESTION).question
    found = alone.ask(TraceWords(alone.target, "Ilse Brandt"))
    assert (found.ways[0].match.path, found.heard.said) == ("MEMORY.md", ())
    assert trouble(alone.check()) == []
