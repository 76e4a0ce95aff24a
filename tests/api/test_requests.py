"""What the window and the command line both rely on, at depth `files`."""

import importlib
import pkgutil

import pytest

import memlight.api
from memlight.api import wire
from memlight.api.agents import FindAgent, ListAgents, WatchAgents
from memlight.api.checks import Check, EstimateCheck
from memlight.api.events import Alarm, Notice
from memlight.api.next_steps import Repair
from memlight.api.repairs import ApplyRepair, ApplyUndo, BeginRepair, BeginUndo, ChangeChoices
from memlight.api.request import Request
from memlight.api.stored_data import ShowHistory, ShowSafetyNet
from memlight.api.traces import EndTrace, FindPassages, TraceWords
from memlight.engine.handlers.state import HANDLERS, MOST_HANDLES
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, SessionKind, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.client import LocalClient
from tests.support.homes import MEMORY, ODD_NAME, TOKEN, write


@pytest.fixture
def client(offline):
    recipes.search_off(offline)
    client = LocalClient(offline.services)
    yield client
    if watcher := client.engine._state.watcher:
        watcher.stop()


def alarms(client):
    return [event for event in client.events if isinstance(event, Alarm)]


def test_every_request_has_a_handler_and_can_be_sent():
    for module in pkgutil.iter_modules(memlight.api.__path__, "memlight.api."):
        importlib.import_module(module.name)
    importlib.import_module("memlight.engine.handlers.others")
    assert set(HANDLERS) == set(Request.__subclasses__())


def test_a_check_holds_its_next_step(offline, client):
    recipes.truncated(offline)
    [profile] = client.ask(ListAgents()).profiles
    report = client.ask(Check(profile.agents[0].target))
    assert report.next_step == report.moves[Layer.BOOTSTRAP][0] == Repair(Action.RAISE_BUDGET)


def test_a_repair_is_applied_once_recorded_and_undone(offline, client):
    recipes.utf16(offline)
    garbled = offline.memory.read_bytes()
    preview = client.ask(BeginRepair(offline.target)).preview
    assert preview.action is Action.CONVERT_TEXT and offline.memory.read_bytes() == garbled
    ending = client.ask(ApplyRepair(preview.handle))
    assert (ending.outcome, ending.can_undo) == (Outcome.UNVERIFIED, True)
    assert ending.after.diagnosis[Layer.FILE].light is Light.PASS
    with pytest.raises(Refused, match="out of date"):
        client.ask(ApplyRepair(preview.handle))
    assert client.ask(ShowHistory(offline.target)).events[0].action is Action.CONVERT_TEXT
    client.ask(ApplyUndo(client.ask(BeginUndo(offline.target)).preview.handle))
    assert offline.memory.read_bytes() == garbled
    client.ask(Check(offline.target, attended=True))
    assert alarms(client) == []


def test_the_preview_of_a_setting_carries_no_token(offline, client):
    recipes.truncated(offline)
    assert TOKEN in offline.home.config_path.read_text()
    start = client.ask(BeginRepair(offline.target, Action.RAISE_BUDGET))
    assert start.preview.steps
    assert TOKEN not in repr(start) and TOKEN.encode() not in wire.encode(wire.Replied(1, start))


def test_only_a_few_plans_are_held_and_the_one_in_use_is_among_them(offline, client):
    recipes.utf16(offline)
    first = client.ask(BeginRepair(offline.target)).preview.handle
    later = [client.ask(ChangeChoices(first, Choices())).handle for _more in range(MOST_HANDLES + 1)]
    with pytest.raises(Refused, match="out of date"):
        client.ask(ApplyRepair(later[0]))
    with pytest.raises(Refused, match="out of date"):
        LocalClient(offline.services).ask(ApplyRepair(later[-1]))
    assert client.ask(ApplyRepair(later[-1])).can_undo


def test_a_repair_that_does_not_fit_still_brings_the_new_evidence(offline, client):
    recipes.truncated(offline)
    start = client.ask(BeginRepair(offline.target, Action.CONVERT_TEXT))
    assert start.preview is None and "not the next step" in start.refusal
    assert start.before.diagnosis.verdict is State.BOOTSTRAP_TRUNCATED


def test_the_free_check_keeps_what_a_deeper_one_met(offline, client):
    assert client.ask(Check(offline.target)).diagnosis.depth is Depth.FILES
    client.ask(Check(offline.target, Depth.RUNTIME))
    kept = client.ask(Check(offline.target)).diagnosis
    assert kept.depth is Depth.RUNTIME
    assert Reason.OPENCLAW_NOT_FOUND in {finding.reason for finding in kept.findings}


def test_a_model_call_always_needs_a_yes(offline, client):
    estimate = client.ask(EstimateCheck(offline.target, action=Action.MOVE_RECORD))
    assert (estimate.depth, estimate.needs_yes) == (Depth.SESSION, True)
    assert client.ask(EstimateCheck(offline.target, action=Action.RAISE_BUDGET)).depth is Depth.RUNTIME


def test_alarms_and_history_go_by_the_private_session_whichever_is_asked_for(offline, client):
    group = client.ask(FindAgent(session_kind=SessionKind.GROUP))
    client.ask(WatchAgents((offline.target,)))
    client.ask(Check(group))
    recipes.truncated(offline)
    report = client.ask(Check(group))
    assert (report.diagnosis.verdict, report.private.verdict) == (
        State.SCOPE_EXCLUDED,
        State.BOOTSTRAP_TRUNCATED,
    )
    assert [alarm.failures for alarm in alarms(client)] == [{State.BOOTSTRAP_TRUNCATED}]
    assert client.ask(ShowHistory(offline.target)).events[0].verdict is State.BOOTSTRAP_TRUNCATED


def test_a_loss_comes_with_the_check_and_is_an_alarm_once(offline, client):
    offline.write(
        "MEMORY.md", MEMORY + "".join(f"- The key to room {n} is with the baker.\n" for n in range(20))
    )
    client.ask(Check(offline.target))
    assert client.ask(ShowSafetyNet(offline.target)).files == 2
    offline.write("MEMORY.md", MEMORY)
    for _again in range(2):
        assert client.ask(Check(offline.target)).diagnosis.verdict is State.MEMORY_LOST
    [alarm] = alarms(client)
    assert "room" not in alarm.title + alarm.body
    assert "room 7" in client.ask(TraceWords(offline.target, "room 7")).lost[0].text


def test_damage_to_our_own_files_is_told_once(offline, client):
    path = write(offline.services.store.settings.path, "{ damaged")
    for _again in range(2):
        assert client.ask(ListAgents()).profiles
    [notice] = client.events
    assert isinstance(notice, Notice) and str(path) in notice.sentence


def test_a_note_whose_name_is_not_text_is_traced_and_its_text_let_go_of(offline, client):
    name = f"memory/{ODD_NAME}.txt"
    write(offline.workspace / name, "The dinghy is red.\n")
    [way] = client.ask(TraceWords(offline.target, "dinghy")).ways
    assert (way.match.path, way.can_be_watched) == (name, False)
    client.ask(EndTrace())
    assert client.engine._state.finder is None


@pytest.mark.parametrize("name", ["memory/house.md", "memory/new.md", "memory/.hidden/new.md"])
def test_what_is_written_after_a_search_in_vain_is_followed(offline, client, name):
    write(offline.workspace / "memory/house.md", "The roof is green.\n")
    (offline.workspace / "memory/.hidden").mkdir()
    assert not client.ask(FindPassages(offline.target, "dinghy")).best_first
    write(offline.workspace / name, "The dinghy is red.\n")
    [way] = client.ask(TraceWords(offline.target, "dinghy")).ways
    assert way.match.path == name
