"""The box at the top of the window, on real files."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

from memlight.model.vocabulary import Action, State
from tests.support.homes import MEMORY, write
from tests.support.window.values import HOSTILE, LONG

CUT = LONG.replace("## Topic 12\n", "## Topic 12\n- The café’s key is with the baker.\n")


def test_typed_words_lead_to_the_cut_passage_and_escape_leads_back(qtbot, files, launch):
    write(files.workspace / "MEMORY.md", CUT)
    app = launch()
    qtbot.waitUntil(app.window.isActiveWindow)
    app.menu("trace")
    box = app.window.focusWidget()
    qtbot.keyClicks(box, "cafe bakre")
    app.settle()
    assert app.traced.verdict is State.BOOTSTRAP_TRUNCATED and "baker" in app.traced.match.text
    assert app.text("traceVerdict") == "This memory stops at “Startup”"
    buttons = app.window.findChildren(QAbstractButton)
    accented = [button for button in buttons if button.isVisible() and button.property("kind") == "accent"]
    assert accented == app.find_all("traceButton")

    qtbot.keyClick(box, Qt.Key.Key_Escape)
    app.settle()
    assert app.find("verdict")


def test_each_match_has_its_own_way(qtbot, files, launch):
    write(files.workspace / "MEMORY.md", MEMORY + "- The dinghy is red.\n")
    write(files.workspace / "memory/boat.txt", "The dinghy is moored at the quay.\n")
    app = launch()
    assert app.trace("dinghy").match.path == "MEMORY.md"
    qtbot.keyClick(app.find("matches"), Qt.Key.Key_Down)
    app.settle()
    assert app.traced.verdict is State.NOTES_IGNORED and app.find_all("neverForget") == []


def test_words_that_are_nowhere_are_found_once_they_are_written(files, launch):
    app = launch()
    assert app.trace("zebra crossing").verdict is State.WRITE_MISSING
    write(files.workspace / "MEMORY.md", MEMORY + f"- Meet at the zebra crossing. {HOSTILE}\n")
    app.wait_for(lambda: app.traced.match)
    assert HOSTILE in app.find("matches").currentItem().text()


def test_what_is_no_word_gets_a_sentence(launch):
    app = launch()
    assert app.trace("?!") is None
    assert "Type a few words" in app.text("traceSentence")


def test_the_trace_ends_in_a_repair_for_that_passage(files, launch):
    write(files.state / "workspace-old/MEMORY.md", "# Memory\n\n- The lighthouse keeper is paid in March.\n")
    app = launch()
    assert app.trace("lighthouse").verdict is State.WRONG_WORKSPACE
    assert app.verdict() is not State.WRONG_WORKSPACE
    app.repair_traced()
    assert app.dialog.plan.action is Action.MIGRATE_WORKSPACE
    app.vouch()
    app.yes()
    app.close_dialog()
    assert app.traced.match.folder is None and app.traced.verdict is not State.WRONG_WORKSPACE


def test_a_search_says_first_where_the_words_go(launch):
    app = launch()
    app.menu("practise")
    app.choose_agent("Practice: no fault")
    words = app.report.cut_map.text.strip().rpartition("\n")[2].strip("- ")
    app.trace(words)
    app.click("traceButton")
    assert app.dialog_name == "privacy" and words in app.words() and "The words " in app.words()
    app.yes()
    assert app.text("traceButton") == "Find the OpenClaw program…"


def test_a_picked_line_is_traced_and_can_be_watched(files, launch):
    app = launch()
    app.click("memory")
    app.point_at("Invoices")
    app.with_passage("trace")
    assert (app.text("words"), app.traced.match.start_line) == ("Invoices go out on Fridays.", 4)
    app.click("neverForget")
    app.find("question").setText("When do invoices go out?")
    app.yes()
    [record] = app.report.records
    assert record.tracked.query == "When do invoices go out?"
    assert app.find(f"record-{record.tracked.id}")
    assert (files.workspace / "MEMORY.md").read_text() == MEMORY
