"""What the window and the command line both rely on, at depth `files`."""

import importlib
import os
import pkgutil

import pytest

import memlight.api
from memlight.api import wire
from memlight.api.agents import FindAgent, ListAgents, Watch
from memlight.api.checks import Check, Foresee
from memlight.api.events import Alarm, Notice
from memlight.api.next_steps import Repair
from memlight.api.repairs import Apply, BeginRepair, BeginUndo, Choose, Undo
from memlight.api.request import Request
from memlight.api.stored_data import ShowHistory, ShowSafetyNet
from memlight.api.traces import EndTrace, Find, Follow
from memlight.engine.handlers.state import HANDLERS, MOST_HANDLES
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, SessionKind, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.door import Door
from tests.support.homes import MEMORY, TOKEN, write


@pytest.fixture
def door(offline):
    recipes.search_off(offline)
    door = Door(offline.services)
    yield door
    if watcher := door.engine._state.watcher:
        watcher.stop()


def alarms(door):
    return [event for event in door.events if isinstance(event, Alarm)]


def test_every_request_has_a_handler_and_can_be_sent():
    for module in pkgutil.iter_modules(memlight.api.__path__, "memlight.api."):
        importlib.import_module(module.name)
    importlib.import_module("memlight.engine.handlers.others")
    assert set(HANDLERS) == set(Request.__subclasses__())


def test_a_check_holds_its_next_step(offline, door):
    recipes.truncated(offline)
    [profile] = door.ask(ListAgents()).profiles
    report = door.ask(Check(profile.agents[0].target))
    assert report.next_step == report.moves[Layer.BOOTSTRAP][0] == Repair(Action.RAISE_BUDGET)


def test_a_repair_is_applied_once_recorded_and_undone(offline, door):
    recipes.utf16(offline)
    garbled = offline.memory.read_bytes()
    preview = door.ask(BeginRepair(offline.target)).preview
    assert preview.action is Action.CONVERT_TEXT and offline.memory.read_bytes() == garbled
    ending = door.ask(Apply(preview.handle))
    assert (ending.outcome, ending.can_undo) == (Outcome.UNVERIFIED, True)
    assert ending.after.diagnosis[Layer.FILE].light is Light.PASS
    with pytest.raises(Refused, match="out of date"):
        door.ask(Apply(preview.handle))
    assert door.ask(ShowHistory(offline.target)).events[0].action is Action.CONVERT_TEXT
    door.ask(Undo(door.ask(BeginUndo(offline.target)).preview.handle))
    assert offline.memory.read_bytes() == garbled
    door.ask(Check(offline.target, attended=True))
    assert alarms(door) == []


def test_the_preview_of_a_setting_carries_no_token(offline, door):
    recipes.truncated(offline)
    assert TOKEN in offline.home.config_path.read_text()
    begun = door.ask(BeginRepair(offline.target, Action.RAISE_BUDGET))
    assert begun.preview.steps
    assert TOKEN not in repr(begun) and TOKEN.encode() not in wire.encode(wire.Replied(1, begun))


def test_only_a_few_plans_are_held_and_the_one_in_use_is_among_them(offline, door):
    recipes.utf16(offline)
    first = door.ask(BeginRepair(offline.target)).preview.handle
    later = [door.ask(Choose(first, Choices())).handle for _more in range(MOST_HANDLES + 1)]
    with pytest.raises(Refused, match="out of date"):
        door.ask(Apply(later[0]))
    with pytest.raises(Refused, match="out of date"):
        Door(offline.services).ask(Apply(later[-1]))
    assert door.ask(Apply(later[-1])).can_undo


def test_a_repair_that_does_not_fit_still_brings_the_new_evidence(offline, door):
    recipes.truncated(offline)
    begun = door.ask(BeginRepair(offline.target, Action.CONVERT_TEXT))
    assert begun.preview is None and "not the next step" in begun.refusal
    assert begun.before.diagnosis.verdict is State.BOOTSTRAP_TRUNCATED


def test_the_free_check_keeps_what_a_deeper_one_met(offline, door):
    assert door.ask(Check(offline.target)).diagnosis.depth is Depth.FILES
    door.ask(Check(offline.target, Depth.RUNTIME))
    kept = door.ask(Check(offline.target)).diagnosis
    assert kept.depth is Depth.RUNTIME
    assert Reason.OPENCLAW_NOT_FOUND in {finding.reason for finding in kept.findings}


def test_a_model_call_always_needs_a_yes(offline, door):
    outlook = door.ask(Foresee(offline.target, action=Action.MOVE_RECORD))
    assert (outlook.depth, outlook.needs_yes) == (Depth.SESSION, True)
    assert door.ask(Foresee(offline.target, action=Action.RAISE_BUDGET)).depth is Depth.RUNTIME


def test_alarms_and_history_go_by_the_private_session_whichever_is_asked_for(offline, door):
    group = door.ask(FindAgent(session_kind=SessionKind.GROUP))
    door.ask(Watch((offline.target,)))
    door.ask(Check(group))
    recipes.truncated(offline)
    report = door.ask(Check(group))
    assert (report.diagnosis.verdict, report.private.verdict) == (
        State.SCOPE_EXCLUDED,
        State.BOOTSTRAP_TRUNCATED,
    )
    assert [alarm.failures for alarm in alarms(door)] == [{State.BOOTSTRAP_TRUNCATED}]
    assert door.ask(ShowHistory(offline.target)).events[0].verdict is State.BOOTSTRAP_TRUNCATED


def test_a_loss_comes_with_the_check_and_is_an_alarm_once(offline, door):
    offline.write(
        "MEMORY.md", MEMORY + "".join(f"- The key to room {n} is with the baker.\n" for n in range(20))
    )
    door.ask(Check(offline.target))
    assert door.ask(ShowSafetyNet(offline.target)).files == 2
    offline.write("MEMORY.md", MEMORY)
    for _again in range(2):
        assert door.ask(Check(offline.target)).diagnosis.verdict is State.MEMORY_LOST
    [alarm] = alarms(door)
    assert "room" not in alarm.title + alarm.body
    assert "room 7" in door.ask(Follow(offline.target, "room 7")).lost[0].text


def test_damage_to_our_own_files_is_told_once(offline, door):
    path = write(offline.services.store.settings.path, "{ damaged")
    for _again in range(2):
        assert door.ask(ListAgents()).profiles
    [notice] = door.events
    assert isinstance(notice, Notice) and str(path) in notice.sentence


def test_a_note_whose_name_is_not_text_is_traced_and_its_text_let_go_of(offline, door):
    name = os.fsdecode(b"memory/caf\xe9.txt")
    write(offline.workspace / name, "The dinghy is red.\n")
    [way] = door.ask(Follow(offline.target, "dinghy")).ways
    assert (way.match.path, way.can_be_watched) == (name, False)
    door.ask(EndTrace())
    assert door.engine._state.finder is None


@pytest.mark.parametrize("name", ["memory/house.md", "memory/new.md", "memory/.hidden/new.md"])
def test_what_is_written_after_a_search_in_vain_is_followed(offline, door, name):
    write(offline.workspace / "memory/house.md", "The roof is green.\n")
    (offline.workspace / "memory/.hidden").mkdir()
    assert not door.ask(Find(offline.target, "dinghy")).best_first
    write(offline.workspace / name, "The dinghy is red.\n")
    [way] = door.ask(Follow(offline.target, "dinghy")).ways
    assert way.match.path == name
