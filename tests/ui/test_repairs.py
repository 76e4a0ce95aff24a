"""Repairs and records through the window, on real files. With no OpenClaw program, nothing is confirmed."""

from datetime import date

from PySide6.QtGui import QTextCursor

from memlight.model.vocabulary import Action, Layer, Light, Outcome, State
from tests.support.homes import MEMORY, write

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
    app.click("trackPassage")
    assert not app.find("yes").isEnabled()
    text = app.find("passage")
    cursor = QTextCursor(text.document().findBlockByNumber(2))
    cursor.movePosition(QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor)
    text.setTextCursor(cursor)
    assert app.text("selection") == "Line 3"
    app.yes()
    [record] = app.report.records
    assert record.tracked.text.strip() == "- The studio opens at nine."
    assert memory.read_text() == MEMORY

    write(memory, "# Memory\n")
    app.menu("checkAgain")
    assert app.lights()[Layer.WRITE] is Light.FAIL
    app.change_record(record.tracked.id, "untrack")
    app.yes()
    assert app.report.records == ()
