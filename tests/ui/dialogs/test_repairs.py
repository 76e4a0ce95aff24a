"""Repairs and records through the window, on real files. With no OpenClaw program, nothing is confirmed."""

import itertools
from datetime import date

from PySide6.QtWidgets import QRadioButton

from memlight.api.next_steps import Repair, UiCommand
from memlight.engine.repair.apply.executor import Executor
from memlight.model.catalogue import STATES
from memlight.model.plan import Resolution
from memlight.model.steps import ChangeFile, Regular
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, State
from memlight.model.work import Job
from tests.support import recipes
from tests.support.crashes.killing import clear_like_openclaw, killed_at
from tests.support.homes import MEMORY, write
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.window.driver import Driver
from tests.support.window.values import LONG

GARBLED = MEMORY.encode("utf-16")


def test_preview_yes_result_and_undo(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    app.press_main()
    assert app.dialog.plan.action is Action.CONVERT_TEXT
    assert memory.read_bytes() == GARBLED
    app.yes()
    assert memory.read_text(encoding="utf-8-sig") == MEMORY
    assert app.outcome() is Outcome.UNVERIFIED
    assert (app.text("before-file"), app.text("after-file")) == ("Problem", "Working")
    app.undo()
    assert memory.read_bytes() == GARBLED
    assert app.verdict() is State.UNREADABLE_TEXT


def test_cancelling_the_preview_changes_nothing_and_leaves_nothing_to_undo(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    app.press_main()
    app.close_dialog()
    app.menu("undo")
    assert app.text("title") == "There is nothing to undo"
    assert memory.read_bytes() == GARBLED


def test_a_write_between_preview_and_yes_stops_the_repair(files, launch):
    files.services().store.agent(files.target()).switches.set(canary_announced=True)
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    app.press_main()
    write(memory, later := (MEMORY + "- New.\n").encode("utf-16"))
    app.yes()
    assert app.text("title") == "The repair stopped"
    assert memory.read_bytes() == later
    app.click("again")
    app.yes()
    assert "- New." in memory.read_text()


def test_undo_shows_a_conflict_and_cannot_be_confirmed(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    app.press_main()
    app.yes()
    app.close_dialog()
    write(memory, MEMORY + "- Written since.\n")
    app.menu("undo")
    assert "Written since" in app.text("diff")
    assert not app.find("yes").isEnabled()


def test_a_decision_is_added_renewed_and_retired(files, launch):
    app = launch()
    app.menu("addDecision")
    app.answer_forecast()
    assert not app.find("yes").isEnabled()
    app.fill_decision(forbidden="Start the migration", condition="A-42 is approved", owner="Ops")
    app.click("showSteps")
    assert "Start the migration" in app.text("diff")
    app.yes()
    app.close_dialog()
    [record] = app.report.records
    assert "Do not: Start the migration" in app.words()

    app.change_record(record.tracked.id, Action.RENEW_RECORD)
    app.fill_decision(expires=date(2099, 3, 4))
    app.yes()
    app.close_dialog()
    assert app.report.records[0].tracked.decision.expires == date(2099, 3, 4)

    app.change_record(record.tracked.id, Action.RETIRE_RECORD)
    app.yes()
    app.close_dialog()
    assert app.report.records == ()


def test_a_passage_is_tracked_without_an_edit_and_missed_when_it_goes(files, launch):
    memory = files.workspace / "MEMORY.md"
    app = launch()
    app.click("memory")
    assert not app.find("passageMenu").isEnabled()
    app.point_at("The studio")
    app.with_passage("track")
    assert not app.find("yes").isEnabled()
    app.find("question").setText("When does it open?")
    app.yes()
    [record] = app.report.records
    assert app.text("questionsSummary") == "Answers that reach the agent: 1 of 1."
    app.change_record(record.tracked.id, "reword")
    app.find("question").setText("When does the studio open?")
    app.yes()
    assert "When does the studio open?" in app.words() and record.tracked.id not in app.words()
    assert record.tracked.text.strip() == "- The studio opens at nine."
    assert memory.read_text() == MEMORY

    write(memory, "# Memory\n")
    app.menu("checkAgain")
    assert app.lights()[Layer.WRITE] is Light.FAIL
    app.change_record(record.tracked.id, "untrack")
    app.yes()
    assert app.report.records == ()


def test_a_repair_that_is_no_longer_needed_gives_way_to_the_real_next_step(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    write(memory, LONG)
    app.press_main()
    assert app.text("title") == "This cannot be done now"
    assert app.verdict() is State.BOOTSTRAP_TRUNCATED


def test_the_gauge_and_the_yes_follow_the_ticked_sections(files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    app.start_repair(Layer.BOOTSTRAP, Action.CURATE_MEMORY)
    assert app.text("gauge") == "It will fit"
    app.tick_only()
    assert "too long" in app.text("gauge")
    assert not app.find("yes").isEnabled()
    app.tick_only(*list(app.options())[-9:])
    assert app.text("gauge") == "It will fit"
    assert app.find("yes").isEnabled()


def test_a_conflict_between_two_folders_is_resolved_as_chosen(files, launch):
    write(files.workspace / "memory/plan.md", "old plan\n")
    write(files.state / "workspace-old/MEMORY.md", MEMORY)
    write(files.state / "workspace-old/memory/plan.md", "new plan\n")
    (files.workspace / "MEMORY.md").unlink()
    app = launch()
    app.start_repair(Layer.WORKSPACE, Action.MIGRATE_WORKSPACE)
    app.resolve("memory/plan.md", Resolution.TAKE_THERE)
    app.vouch()
    app.yes()
    assert (files.workspace / "memory/plan.md").read_text() == "new plan\n"
    assert (files.workspace / "MEMORY.md").read_text() == MEMORY


def test_an_ambiguous_date_is_asked_about_before_tracking(files, launch):
    typed = "## decision-7f3b\n- Owner: Ops\n- Forbidden: Deploy\n- Expires: 03/04/2099\n"
    write(files.workspace / "memory/rules.md", typed)
    app = launch()
    app.click("track-decision-7f3b")
    assert not app.find("yes").isEnabled()
    app.click(next(o for o in app.dialog.findChildren(QRadioButton) if o.text() == "3 April 2099"))
    app.yes()
    assert app.report.records[0].tracked.decision.expires == date(2099, 4, 3)
    assert app.find_all("track-decision-7f3b") == []


def test_the_test_note_is_announced_once_and_a_session_every_time(files, launch):
    app = launch()
    switches = files.services().store.agent(files.target()).switches
    app.ask_openclaw()
    app.close_dialog()
    assert not switches.load().canary_announced
    app.ask_openclaw()
    app.answer_forecast(keep_canary=True)
    assert switches.load().canary_announced and switches.load().keep_canary
    app.ask_openclaw()
    assert app.dialog is None
    app.menu("testSession")
    assert app.dialog_name == "forecast" and "model" in app.words()


def test_a_token_is_not_kept_without_a_keyring(launch):
    app = launch()
    app.window.commands.make(UiCommand.ENTER_TOKEN)
    assert not app.find("yes").isEnabled()
    app.find("token").setText("a-token")
    app.yes()
    assert app.text("title") == "The token was not kept"


def test_the_first_repair_tells_of_the_test_note_in_its_preview_and_checks_only_after_the_yes(files, launch):
    write(files.workspace / "MEMORY.md", GARBLED)
    switches = files.services().store.agent(files.target()).switches
    app = launch()
    app.press_main(agree=False)
    assert app.dialog_name == "repair" and "test note" in app.text("checkingTerms")
    assert app.report.diagnosis.depth is Depth.FILES and not switches.load().canary_announced
    app.find("yes").click()
    assert app.find("waiting") and not app.find("yes").isEnabled()
    app.settle()
    assert app.outcome() and switches.load().canary_announced and app.find_all("waiting") == []


def test_the_form_opens_at_once_and_evidence_is_taken_while_it_is_read(files, launch):
    files.services().store.agent(files.target()).switches.set(canary_announced=True)
    app = launch()
    app.click("addDecision")
    assert app.dialog.focusWidget() is app.find("forbidden")
    assert app.report.diagnosis.depth is Depth.RUNTIME and app.find_all("checkingTerms") == []
    app.fill_decision(forbidden="Give out the door code", owner="Studio")
    app.yes()
    app.close_dialog()
    [record] = app.report.records
    assert (record.tracked.decision.condition, record.tracked.decision.expires) == (None, None)


def test_a_yes_does_not_hold_for_a_preview_that_the_evidence_changes(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    app = launch()
    app.press_main()
    write(memory, later := (MEMORY + "- New.\n" * 40).encode("utf-16"))
    app.yes()
    assert "read it again" in app.text("blocker") and memory.read_bytes() == later
    app.yes()
    assert "- New." in memory.read_text()


def test_a_repair_of_the_decision_light_calls_no_model_before_the_yes(files, launch):
    files.services().store.agent(files.target()).switches.set(canary_announced=True)
    agent = recipes.track(LiveAgent(files), path="memory/decisions.md")
    app = launch()
    app.window.commands.make(Repair(Action.MOVE_RECORD, recipes.DECISION.id))
    app.settle()
    assert "the agent’s model" in app.text("checkingTerms") and app.report.diagnosis.depth is Depth.FILES
    app.yes()
    assert app.report.diagnosis.depth is Depth.SESSION and recipes.DECISION.id in agent.memory.read_text()


def test_the_history_tells_of_an_undo(files, launch):
    write(files.workspace / "MEMORY.md", MEMORY.encode("utf-16"))
    app = launch()
    for name in ("mainButton", "yes", "cancel"):
        app.click(name)
    app.undo()
    app.open_history()
    assert "Undone: Save it as plain text" in app.words()


def test_a_repair_that_was_killed_is_settled_at_the_next_start_and_told_of(files, launch):
    memory = write(files.workspace / "MEMORY.md", GARBLED)
    kept = files.services().store.agent(files.target())
    executor = Executor(kept, clear_like_openclaw)
    steps = (
        ChangeFile("Convert", memory, Regular(GARBLED, 0o644), Regular(MEMORY.encode(), 0o644)),
        ChangeFile("Add", memory.with_name("USER.md"), None, Regular(b"Ada\n", 0o644)),
    )
    memory.chmod(0o644)
    for number in itertools.count(1):
        assert killed_at(number, lambda: executor.apply(Action.CONVERT_TEXT, steps, Job()))
        if memory.read_bytes() != GARBLED:
            break
        executor.recover(Job())
    app = launch()
    assert "was cut short. Everything is back" in app.text("banner")
    assert memory.read_bytes() == GARBLED and app.verdict() is State.UNREADABLE_TEXT
    app.click("dismiss")
    assert app.find_all("banner") == []


def test_beside_a_leak_the_cut_leads_and_closing_the_leak_is_never_accented(files, qtbot):
    agent = on_disk.healthy(files.folder, "2026.7.1-2")
    agent.home.configure({"channels": {"telegram": {"groupPolicy": "open"}}})
    recipes.truncated(agent)
    with Driver(qtbot, agent.services, patience=60) as app:
        assert app.states()[Layer.SCOPE] is State.SCOPE_LEAK
        assert (app.text("verdict"), app.text("mainButton")) == (
            STATES[State.BOOTSTRAP_TRUNCATED].title,
            "Raise the size limit…",
        )
        app.start_repair(Layer.SCOPE, Action.CLOSE_LEAK)
        assert app.find("yes").property("kind") == "plain"
