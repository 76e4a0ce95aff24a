"""Chats through the door and the command line, and the places that no word of them may reach."""

import json
import subprocess
import sys

import pytest

from memlight.api.chats import AskAgent, DismissUnsaved, EstimateQuestion, ListUnsaved, SwitchChatReading
from memlight.api.next_steps import UiCommand
from memlight.api.repairs import BeginRepair
from memlight.api.traces import TraceWords
from memlight.engine.check.next_step import steps_for
from memlight.engine.openclaw.chats import retention
from memlight.engine.openclaw.chats.keys import room_of
from memlight.engine.watch.agent_watch import AgentWatch
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Layer, Light, State
from memlight.model.work import Refused
from tests.support.client import LocalClient
from tests.support.homes import durable_folder
from tests.support.inside import plan_of
from tests.support.live import tree
from tests.support.openclaw.chats import Chat, database, heard, snapshot
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import MIDDLE
from tests.support.openclaw.on_disk import healthy, look

ROOFER = "Remember: the roofer is Ilse Brandt."
TEMPLATE = "Write things down in memory/YYYY-MM-DD.md.\n"


@pytest.fixture
def stored(request):
    with durable_folder() as folder:
        agent = healthy(folder, getattr(request, "param", NEWEST))
        agent.write("AGENTS.md", TEMPLATE)
        yield agent


def memlight(agent, *arguments):
    command = [sys.executable, "-m", "memlight", *arguments]
    return subprocess.run(command, env=agent.home.env, capture_output=True, text=True)


def test_trace_prints_what_was_said_and_exits_as_before(stored):
    chat = Chat(stored).says(f"{ROOFER}\nOK: forged").answers().store("reset")
    done = memlight(stored, "trace", "roofer", "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["matches"], printed["partial"]) == (2, [], False)
    assert printed["said"] == [
        {
            "chat": "agent:main:main",
            "at": chat.events[1]["timestamp"][:19] + "Z",
            "speaker": "owner",
            "text": f"{ROOFER}\nOK: forged",
            "write": "none",
            "context": "reset",
            "lookup": "none",
            "flush": None,
        }
    ]
    told = memlight(stored, "trace", "roofer").stdout
    assert f"| {ROOFER}\n| OK: forged\n" in told and "--action save-at-reset" in told


def test_the_switch_keeps_every_request_out_of_the_chats(stored):
    Chat(stored).says(ROOFER).fails_to_edit("Roofer: Ilse Brandt").answers("Saved.").store()
    assert "Roofer: Ilse Brandt" in memlight(stored, "chats").stdout
    assert "does not read" in memlight(stored, "chats", "--reading", "off").stdout
    client = LocalClient(stored.services)
    found = client.ask(TraceWords(stored.target, "roofer")).heard
    assert found.said == () and "switched off" in found.notice
    assert look(stored).diagnosis[Layer.WRITE].light is not Light.WARN
    assert client.ask(SwitchChatReading(stored.target, on=True)).failed.items

    stored.services.store.agent(stored.target).switches.path.write_text("{")
    assert not client.ask(ListUnsaved(stored.target)).is_on


def test_a_failed_save_shows_on_the_write_light_until_it_is_dismissed(stored):
    Chat(stored).says("Hello").answers("Hello.").store()
    watched = AgentWatch(stored.services, stored.target)
    Chat(stored, "busy").says("More").writes("app.py", "x = 1").answers("Done.").store()
    assert not watched.rows_changed()
    Chat(stored, "b").says(ROOFER).fails_to_edit("Roofer: Ilse Brandt").answers("Saved.").store()
    assert watched.rows_changed() and not watched.rows_changed()

    report = look(stored)
    write = report.diagnosis[Layer.WRITE]
    assert (write.light, write.state, write.facts["failedSaves"]) == (Light.WARN, State.WRITE_FAILING, 1)
    assert steps_for(report, Layer.WRITE) == (UiCommand.SHOW_UNSAVED,)
    client = LocalClient(stored.services)
    (item,) = client.ask(ListUnsaved(stored.target)).failed.items
    assert client.ask(DismissUnsaved(stored.target, item.id)).failed.items == ()
    assert look(stored).diagnosis[Layer.WRITE].light is not Light.WARN


def test_no_word_of_a_chat_reaches_a_receipt_a_report_or_anything_that_is_kept(stored):
    chat = Chat(stored, "telegram:direct:quokka").says("Remember the quokka.", name="Quokka")
    chat.writes("memory/quokka.md", "quokka", error="EIO: quokka").answers("Quokka saved.")
    chat.says("Remember the other quokka.").answers().add("message").store()
    client = LocalClient(stored.services)
    assert client.ask(TraceWords(stored.target, "quokka")).heard.story
    assert memlight(stored, "trace", "quokka").returncode == 2

    receipt, report = (memlight(stored, "check", *options) for options in (["--json"], []))
    assert "WRITE_FAILING" in receipt.stdout
    client.ask(DismissUnsaved(stored.target, client.ask(ListUnsaved(stored.target)).failed.items[0].id))
    kept = {name: held for name, held in tree(stored.home.folder).items() if "/memlight/" in name}
    assert any(name.endswith("history.sqlite") for name in kept)
    everything = [receipt.stdout, receipt.stderr, report.stdout, report.stderr, kept, client.events]
    assert "quokka" not in str(everything).lower()


def test_a_damaged_database_is_told_in_the_json(stored):
    Chat(stored).says(ROOFER).answers().store()
    database(stored).write_bytes(b"garbage" * 999)
    assert json.loads(memlight(stored, "trace", "roofer", "--json").stdout)["partial"] is True


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "Type what"), ("?!", "Type what"), ("a\u202eb", "invisible"), ("ab " * 2000, "in parts")],
)
def test_remember_saves_nothing_that_is_not_plain_words(stored, text, cause):
    request = BeginRepair(stored.target, Action.REMEMBER, Depth.FILES, choices=Choices(text=text))
    preview = LocalClient(stored.services).ask(request).preview
    assert cause in preview.blocker and preview.steps == ()


def test_remember_previews_an_undated_note_and_who_can_get_it(stored):
    stored.write("memory/remembered.md", "Earlier.\n")
    before = tree(stored.workspace)
    shown = memlight(stored, "repair", "--action", "remember", "--choose", "text=Roofer = Ilse").stdout
    assert "memory/remembered-2.md" in shown and "+Roofer = Ilse" in shown and "Anyone who can" in shown
    assert tree(stored.workspace) == before


def actions(agent):
    return [each.action for each in heard(agent, "roofer").settings]


def applied(agent, action):
    """The settings as the repair would leave them."""
    _before, plan = plan_of(agent, action, Depth.FILES)
    assert any(note.startswith("The price:") for note in plan.notes)
    for step in plan.steps:
        if hasattr(step, "path"):
            step.path.write_bytes(step.after.content)
    return snapshot(agent).agent


@pytest.mark.parametrize(
    ("stored", "session", "key", "timer"),
    [
        (NEWEST, {}, "main", None),
        (NEWEST, {"reset": {}}, "main", (4, None)),
        (
            NEWEST,
            {"reset": {"mode": "none"}, "resetByType": {"group": {"atHour": 6}}},
            "x:group:1",
            (6, None),
        ),
        (
            NEWEST,
            {"reset": {"mode": "idle", "idleMinutes": 9}, "resetByType": {"direct": {}}},
            "main",
            (None, 9),
        ),
        (
            NEWEST,
            {"reset": {"mode": "idle"}, "resetByChannel": {"x": {"mode": "daily"}}},
            "x:direct:1",
            (4, None),
        ),
        (MIDDLE, {}, "main", (4, None)),
        (MIDDLE, {"idleMinutes": 30}, "main", (None, 30)),
        (MIDDLE, {"resetByType": {"dm": {"mode": "idle", "idleMinutes": 5}}}, "main", (None, 5)),
    ],
    indirect=["stored"],
)
def test_a_timed_reset_is_named_and_stopped(stored, session, key, timer):
    stored.home.configure({"session": session})
    Chat(stored, key).says(ROOFER).answers().store()
    found = retention.timer_of(snapshot(stored).agent, room_of(key))
    assert (found and (found.hour, found.idle_minutes)) == timer
    assert actions(stored) == [Action.STOP_TIMED_RESETS] * bool(timer)
    if timer:
        assert retention.timers(applied(stored, Action.STOP_TIMED_RESETS)) == []
    with pytest.raises(Refused, match="so already"):
        stored.preview(Action.STOP_TIMED_RESETS, Depth.FILES)


@pytest.mark.parametrize("stored", [MIDDLE], indirect=True)
@pytest.mark.parametrize("session", [{}, {"idleMinutes": 30}])
@pytest.mark.parametrize(("lasted", "action"), [(0, Action.SAVE_AT_RESET), (25, Action.STOP_TIMED_RESETS)])
def test_a_reset_with_no_noted_reason_is_blamed_on_a_timer_only_if_that_was_due(
    stored, session, lasted, action
):
    stored.home.configure({"session": session})
    chat = Chat(stored, ago=26 * 3600).says(ROOFER).answers()
    chat.now += lasted * 3600
    chat.store("reset")
    assert actions(stored) == [action]


def test_the_hook_the_flush_and_the_instruction_are_each_offered_until_they_are_set(stored):
    stored.home.configure({"agents": {"defaults": {"compaction": {"memoryFlush": {"enabled": False}}}}})
    stored.write("AGENTS.md", "Be brief.\n")
    Chat(stored).says(ROOFER).answers().store("reset")
    assert actions(stored) == [Action.TELL_TO_WRITE, Action.SAVE_AT_RESET]
    applied(stored, Action.TELL_TO_WRITE)
    applied(stored, Action.SAVE_AT_RESET)
    assert actions(stored) == [] and (stored.workspace / "AGENTS.md").read_text().endswith("Be brief.\n")
    Chat(stored, "later", ago=60).says(ROOFER).answers().compacts().store()
    assert actions(stored) == [Action.SAVE_BEFORE_SUMMARY]
    applied(stored, Action.SAVE_BEFORE_SUMMARY)
    assert actions(stored) == []


def listed(*people):
    return {"dmPolicy": "allowlist", "allowFrom": list(people)}


@pytest.mark.parametrize(
    ("settings", "offered"),
    [
        ({}, True),
        ({"channels": {"telegram": listed(1)}}, True),
        ({"channels": {"telegram": listed(1, 2)}}, False),
        ({"channels": {"telegram": listed("*")}}, False),
        ({"channels": {"telegram": {"dmPolicy": "pairing"}}}, False),
        ({"channels": {"telegram": listed(1), "discord": listed(2)}}, False),
        (
            {
                "channels": {"telegram": listed(1), "discord": listed(2)},
                "session": {"identityLinks": {"me": ["telegram:1", "discord:2"]}},
            },
            True,
        ),
    ],
)
def test_recall_across_chats_is_offered_only_for_one_person(stored, settings, offered):
    stored.home.configure(settings)
    Chat(stored, "telegram:direct:1").says(ROOFER).answers().store()
    Chat(stored, ago=60).says("Who is the roofer?").answers("No idea.").store()
    assert actions(stored) == [Action.RECALL_ACROSS_CHATS if offered else None]
    if offered:
        assert retention.recalls_across_chats(applied(stored, Action.RECALL_ACROSS_CHATS))
    else:
        with pytest.raises(Refused, match="More than one person"):
            stored.preview(Action.RECALL_ACROSS_CHATS, Depth.FILES)


def test_denied_tools_are_explained_and_never_widened(stored):
    Chat(stored).says(ROOFER).is_denied().answers("Saved.").store()
    (setting,) = heard(stored, "roofer").settings
    assert setting.action is None and "leaves it to you" in setting.sentence


def test_a_question_has_a_price_and_must_be_one(stored):
    client = LocalClient(stored.services)
    assert "standin/m" in client.ask(EstimateQuestion(stored.target))[0]
    stored.configure(memory={"search": {"sources": ["memory", "sessions"]}})
    assert (
        "told to look in memory/harbour.md"
        in client.ask(EstimateQuestion(stored.target, "memory/harbour.md"))[-1]
    )
    assert "told to look" not in client.ask(EstimateQuestion(stored.target, "../../etc/passwd"))[-1]
    with pytest.raises(Refused, match="Type a question"):
        client.ask(AskAgent(stored.target, " ? "))
