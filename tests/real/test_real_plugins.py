"""Other memory stores on real OpenClaw."""

import pytest

from memlight.api.traces import TraceWords
from memlight.model.vocabulary import Depth, Outcome, State
from tests.support.live import rpc
from tests.support.openclaw import lancedb
from tests.support.openclaw.talking import send
from tests.support.window.driver import Driver

pytestmark = pytest.mark.thorough
FACT, QUESTION = "The roofer is Ilse Brandt.", "Who is the roofer?"


def test_lancedb_is_asked_and_recalls_once_it_is_allowed_to(qtbot, alone):
    lancedb.add_to(alone.home).start_gateway()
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
