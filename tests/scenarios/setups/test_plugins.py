"""What the files alone tell of other memory plugins."""

import pytest

from memlight.api.chats import AskAgent
from memlight.api.checks import EstimateCheck
from memlight.api.next_steps import UiCommand
from memlight.api.traces import TraceWords
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.plugin_store import read_store
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.homes import write
from tests.support.live import told, trouble
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat, heard
from tests.support.openclaw.older import MIDDLE
from tests.support.openclaw.on_disk import look

GRANT = {"hooks": {"allowConversationAccess": True}}


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def use(agent, plugin, **entry):
    agent.home.configure({"plugins": {"slots": {"memory": plugin}, "entries": {plugin: entry}}})
    return agent


@pytest.mark.parametrize(
    ("plugin", "entry", "expected"),
    [
        ("memory-lancedb", {}, [State.PLUGIN_NOT_ALLOWED]),
        ("memory-lancedb", GRANT, []),
        ("memory-lancedb", {"hooks": {"allowConversationAccess": False}}, []),
        ("memory-lancedb", {"config": {"autoRecall": False}}, []),
        ("memory-lancedb", {"enabled": False}, []),
        ("openclaw-mem0", GRANT, [State.BOOTSTRAP_LOAD_FAILURE]),
        ("openclaw-mem0", {"enabled": False}, []),
        ("memory-lancedb", {"hooks": {"allowPromptInjection": False}}, []),
        ("memory-of-ours", {}, []),
    ],
)
def test_a_plugin_raises_a_light_only_for_what_is_known_of_it(ada, plugin, entry, expected):
    report = look(use(ada, plugin, **entry))
    assert trouble(report) == expected
    assert ("vouches" in told(report)) is (State.BOOTSTRAP_LOAD_FAILURE in expected)


def test_the_permission_is_not_blamed_for_words_in_a_file(ada):
    (way,) = ada.ask(TraceWords(use(ada, "memory-lancedb").target, "ferry")).ways
    assert way.moves == (UiCommand.ASK,)


def test_an_older_release_needs_no_permission_and_asks_no_plugin_about_trust(home):
    assert trouble(look(use(on_disk.healthy(home.folder, MIDDLE), "openclaw-mem0"))) == []


def test_the_permission_names_its_price_with_each_group(ada):
    recipes.serves_a_group(use(ada, "openclaw-supermemory"))
    notes = " ".join(ada.preview(Action.ALLOW_PLUGIN, Depth.FILES).notes)
    assert all(words in notes for words in ("every message", "makers’ servers", "group chats too"))


@pytest.mark.parametrize(("plugin", "name"), [("memory-lancedb", "LanceDB"), ("<b>ours</b>", "<b>ours</b>")])
def test_what_is_in_no_file_may_be_in_a_store(ada, plugin, name):
    Chat(use(ada, plugin, **GRANT)).says("The roofer is Ilse Brandt.").answers().store()
    (way,) = ada.ask(TraceWords(ada.target, "roofer")).ways
    assert way.verdict is State.UNKNOWN and f"may be in {name}" in way.sentence
    assert heard(ada, "roofer").said[0].write == "unknown"


@pytest.mark.parametrize(
    ("vault", "folder"),
    [
        ({}, ".openclaw/wiki/main"),
        ({"path": "~/vault"}, "vault"),
        ({"path": "~/v", "scope": "agent"}, "v/main"),
    ],
)
def test_the_wiki_is_read_where_its_settings_put_it(ada, vault, folder):
    write(ada.home.folder / folder / "entities/house.md", "The roofer is Ilse Brandt.\n")
    assert ada.ask(TraceWords(ada.target, "roofer")).ways[0].verdict is State.WRITE_MISSING
    ada.home.configure(
        {"plugins": {"entries": {"memory-wiki": {"enabled": True, "config": {"vault": vault}}}}}
    )
    assert "in entities/house.md" in ada.ask(TraceWords(ada.target, "roofer")).ways[0].sentence
    assert ada.ask(TraceWords(ada.target, "zeppelin")).ways[0].verdict is State.WRITE_MISSING


def test_forgetting_names_the_wikis_pages_and_the_stores_that_may_still_have_the_words(ada):
    ada.write("memory/house.md", "- The roofer is Ilse Brandt.\n- The gutters are copper.\n")
    write(ada.home.state / "wiki/main/entities/house.md", "Ilse Brandt mends the roof.\n")
    entries = {"memory-wiki": {"enabled": True}, "openviking": {"enabled": True}}
    ada.home.configure({"plugins": {"entries": entries, "slots": {"contextEngine": "openviking"}}})
    said = " ".join(ada.repair(Action.FORGET_WORDS, Depth.FILES, text="Ilse Brandt").sentences)
    assert "still stand in: the wiki’s entities/house.md" in said
    assert "cannot look in: the data files of OpenViking" in said


@pytest.mark.parametrize(
    ("vault", "page", "size", "told"),
    [
        ({"scope": "agent"}, ".openclaw/wiki/bob/house.md", 1, "stand in: the wiki’s bob/house.md."),
        ({"path": "~/.openclaw/workspace/w"}, ".openclaw/workspace/w/house.md", 1, "stand in: w/house.md."),
        ({}, ".openclaw/wiki/main/house.md", 200_000, "cannot look in: some of the wiki’s files"),
        ({"path": "~/unplugged"}, "elsewhere.md", 1, "cannot look in: some of the wiki’s files"),
    ],
)
def test_forgetting_tells_of_every_wiki_once_and_of_what_it_could_not_read(ada, vault, page, size, told):
    ada.write("memory/house.md", "- The roofer is Ilse Brandt.\n- The gutters are copper.\n")
    write(ada.home.folder / page, "Ilse Brandt mends the roof.\n" * size)
    wiki = {"enabled": True, "config": {"vault": vault}}
    ada.home.configure({"plugins": {"entries": {"memory-wiki": wiki}}})
    assert told in " ".join(ada.repair(Action.FORGET_WORDS, Depth.FILES, text="Ilse Brandt").sentences)


@pytest.mark.parametrize(
    "answer", [None, {"ok": False}, {"ok": True}, {"ok": True, "output": {"details": {"memories": 7}}}]
)
def test_an_answer_of_an_unknown_shape_is_no_miss(answer):
    with pytest.raises(CheckUnavailable):
        read_store(answer)


@pytest.mark.parametrize(
    ("plugin", "settings", "is_served"),
    [
        ("memory-lancedb", {}, True),
        ("memory-lancedb", {"dreaming": {"enabled": False}}, False),
        ("memory-lancedb-pro", {}, False),
        ("memory-of-ours", {}, False),
    ],
)
def test_the_notes_have_lights_only_while_the_own_search_stays_loaded(ada, plugin, settings, is_served):
    index = look(use(ada, plugin, config=settings, **GRANT)).diagnosis[Layer.INDEX]
    assert (index.light, index.reason) == (("pass", None) if is_served else ("unknown", Reason.OTHER_PLUGIN))
    blocker = ada.preview(Action.REMEMBER, Depth.FILES, text="The roofer is Ilse Brandt.").blocker
    assert blocker is None if is_served else "not its notes" in blocker
    assert ada.ask(EstimateCheck(ada.target, Depth.RUNTIME)).forecast.writes_canary is is_served


def test_a_store_that_cannot_be_reached_is_named_and_nothing_is_written(ada):
    use(ada, "memory-lancedb", **GRANT)
    remembering = ada.preview(Action.REMEMBER, Depth.FILES, text="A fact.", one="when=fitting")
    assert "LanceDB takes memories only while" in remembering.blocker
    forgetting = ada.preview(Action.FORGET_WORDS, Depth.FILES, text="ferry", one="store=look")
    assert "LanceDB could not be asked" in forgetting.blocker
    with pytest.raises(Refused, match="only be tried while"):
        ada.ask(AskAgent(ada.target, "Who is the roofer?"))
