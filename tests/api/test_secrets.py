"""No reply shows a secret but the editor's, and no mask gets into a file."""

import importlib
import pkgutil
import subprocess
import sys

import pytest
from msgspec import structs

from memlight import api
from memlight.api.backups import ListForBackup, ReadForBackup
from memlight.api.chats import ListUnsaved
from memlight.api.checks import Check, GetAgentDetails
from memlight.api.memory import ListMemory, ReadMemory, ReviewMemory
from memlight.api.records import AddQuestion, TrackDecision
from memlight.api.repairs import ApplyRepair, BeginRepair, BeginUndo, ChangeChoices
from memlight.api.request import Request
from memlight.api.traces import FindPassages, TraceWords
from memlight.engine.records.markdown import make_id, render
from memlight.model.plan import Choices, Place
from memlight.model.records import Decision
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Refused
from tests.support.client import LocalClient
from tests.support.homes import MEMORY
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat

SECRETS = (
    "sunflower-4471",
    "Heron!r7#Tail$99",
    "Otter$55",
    "haebaragi77",
    "Lantern_88",
    "inkwell9",
    "Kite&4471",
)
WIFI = "- The wifi password is sunflower-4471\n"
LOST = "- The router’s admin password: Heron!r7#Tail$99\n"
TABLE = "| Device | Password |\n|---|---|\n"
TABLE += "| Lamp | none |\n| Scale | none |\n| Oven | none |\n| Fan | none |\n| Printer | inkwell9 |\n"
DECISION = Decision(
    id=make_id(bytes(range(32))), owner="Ada", forbidden="tell guests that the NAS password is Lantern_88"
)


@pytest.fixture
def ada(home):
    agent = on_disk.healthy(home.folder)
    agent.write("MEMORY.md", MEMORY + WIFI + LOST)
    agent.check(Depth.FILES)
    agent.write("MEMORY.md", MEMORY + WIFI)
    agent.write("memory/devices.md", TABLE)
    agent.write("memory/decisions.md", render(DECISION))
    chat = Chat(agent).says("Remember: the bank password is Otter$55").answers("I will remember Otter$55.")
    chat.says("Note the shed code.").fails_to_edit("- 창고 비밀번호는 haebaragi77 입니다").answers("Done.")
    # Long enough to be cut between the label and its secret.
    chat.says("So. " * 70 + "My locker password is Kite&4471 by the kayak club. " + "Well. " * 90).answers(
        "Yes."
    )
    chat.store()
    return agent


def leaks(shown):
    return [secret for secret in SECRETS if secret in shown]


def begin(client, agent, action, **choices):
    request = BeginRepair(agent.target, action, Depth.FILES, choices=Choices(**choices), at_once=True)
    return client.ask(request).preview


def test_no_reply_shows_a_secret(ada):
    client, target = LocalClient(ada.services), ada.target

    def ask(request):
        reply = client.ask(request)
        assert (leaks(repr(reply)), "••••" in repr(reply)) == ([], True), request
        return reply

    for words in ("wifi password", "printer"):
        matches = ask(FindPassages(target, words)).best_first
        ask(TraceWords(target, words))
        ask(TraceWords(target, words, matches[0]))
        client.ask(AddQuestion(target, matches[0], "Which one is it?"))
    ask(TraceWords(target, "router admin"))
    ask(TraceWords(target, "bank"))
    assert not leaks(repr(client.ask(TraceWords(target, "kayak club well")).heard))
    ask(ListUnsaved(target))
    ask(ReviewMemory(target))
    ask(GetAgentDetails(target, ()))
    for file in client.ask(ListMemory(target)).files:
        assert not leaks(client.ask(ReadMemory(target, file.path)).text)
    ask(Check(target))
    for action, choices in (
        (Action.CORRECT_PASSAGE, Choices(at=Place("MEMORY.md", 5), text="Ask Ben for the wifi.")),
        (Action.CORRECT_PASSAGE, Choices(at=Place("memory/devices.md", 7), text="")),
        (Action.FORGET_PASSAGE, Choices(at=Place("MEMORY.md", 5))),
        (Action.REMEMBER, Choices(text="The wifi is slow upstairs.", one="when=always")),
        (Action.RESTORE_MEMORY, Choices(text="router admin")),
    ):
        preview = ask(BeginRepair(target, action, Depth.FILES, choices=choices)).preview
        preview = ask(ChangeChoices(preview.handle, choices))
    ask(ApplyRepair(preview.handle, vouched=True))
    ask(BeginUndo(target))
    assert LOST in ada.memory.read_text() and "•" not in ada.memory.read_text()


def test_only_the_editor_and_a_backup_are_given_secrets(ada):
    assert WIFI in LocalClient(ada.services).ask(ReadMemory(ada.target, "MEMORY.md", for_editing=True)).text
    modules = (
        importlib.import_module(f"{api.__name__}.{each.name}") for each in pkgutil.iter_modules(api.__path__)
    )
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    assert {kind for kind in kinds if "shows_secrets" in vars(kind)} == {
        Request,
        ReadMemory,
        ListForBackup,
        ReadForBackup,
    }


@pytest.mark.parametrize(
    "words",
    [
        "trace wifi password",
        "trace bank --json",
        "trace router admin --json",
        "chats",
        "review",
        "repair --action restore-memory --choose text=router",
    ],
)
def test_the_command_line_prints_no_secret(ada, words):
    command = [sys.executable, "-m", "memlight", *words.split()]
    done = subprocess.run(command, env=ada.home.env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert not leaks(done.stdout + done.stderr)
    assert "••••" in done.stdout.replace("\\u2022", "•")


def test_masked_words_are_not_saved_until_the_secret_is_typed(ada):
    client = LocalClient(ada.services)
    words = client.ask(TraceWords(ada.target, "bank")).heard.own_words
    assert words == "the bank password is ••••••••"
    preview = begin(client, ada, Action.REMEMBER, text=words, one="when=always")
    with pytest.raises(Refused, match="The dots hide"):
        client.ask(ApplyRepair(preview.handle, vouched=True))
    preview = begin(client, ada, Action.REMEMBER, text="the bank password is Otter$55", one="when=always")
    client.ask(ApplyRepair(preview.handle, vouched=True))
    assert "Otter$55" in ada.memory.read_text() and "•" not in ada.memory.read_text()


def test_a_masked_decision_is_tracked_as_it_is_written(ada):
    client = LocalClient(ada.services)
    (found,) = client.ask(GetAgentDetails(ada.target, ())).untracked
    client.ask(TrackDecision(ada.target, found, found.readings[0]))
    (record,) = ada.services.store.agent(ada.target).preferences.load().records
    assert record.decision == DECISION and "Lantern_88" in record.text
    (form,) = begin(client, ada, Action.SAVE_RECORD, record_id=DECISION.id).forms[-1:]
    changed = structs.replace(form.decision, owner="Ben")
    assert (
        "The dots hide"
        in begin(client, ada, Action.SAVE_RECORD, record_id=DECISION.id, decision=changed).blocker
    )


def test_a_masked_passage_is_still_pointed_at(ada):
    client = LocalClient(ada.services)
    (statement,) = client.ask(TraceWords(ada.target, "wifi")).conflicts
    place = statement.place
    client.ask(
        ApplyRepair(begin(client, ada, Action.CORRECT_PASSAGE, at=place, text="").handle, vouched=True)
    )
    assert ada.memory.read_text() == MEMORY


def test_a_masked_match_is_followed_as_it_is_written(ada):
    on_disk.index(ada, "MEMORY.md")
    ada.write("MEMORY.md", MEMORY + WIFI + "- The kiln is fired on Mondays.\n")
    client = LocalClient(ada.services)
    (way,) = client.ask(TraceWords(ada.target, "wifi")).ways
    assert way.details["index"] == "The search index has it."


def test_a_new_password_is_unsaved_although_the_old_one_is_masked_alike(ada):
    Chat(ada, "other").says("Remember: the wifi password is tulip-9000").answers().store()
    client = LocalClient(ada.services)
    assert client.ask(TraceWords(ada.target, "wifi password")).heard.unsaved
