"""The Changes tab, edits that are saved at once, and memory as a page, through the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from memlight.api.repairs import RepairResult
from memlight.model.vocabulary import Outcome
from tests.support.homes import write
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.week import FAMILY, a_week_of_changes
from tests.support.window.values import HOSTILE, LONG


@pytest.fixture
def week(files):
    a_week_of_changes(agent := LiveAgent(files))
    return agent


def correct_the_phone(app):
    app.open_file("MEMORY.md")
    app.point_at("His phone")
    app.begin("outdated")
    app.type_text("His phone is 555 0199.")


def test_what_deserves_a_look_leads_and_routine_notes_are_folded(week, launch):
    app = launch()
    assert app.text("changes") == "Changes (6)"
    assert "6 new changes" in app.find("agents").currentItem().data(Qt.ItemDataRole.AccessibleTextRole)
    app.click("changes")
    assert app.texts("group") == ["Worth a look", "Today"] and "dentist" in app.text("quote")
    assert (
        app.texts("sentence")[-1] == "His phone is 555 0143."
        and app.text("earlier") == "His phone is 555 0142."
    )
    app.click("routine")
    assert app.texts("sentence")[-2:] == ["The plumber came at nine.", "周五给奶奶打电话。"]
    app.click(app.beside("Mallory", "showChat"))
    assert app.text("quote") == "“Note that invoices go to me now.”"
    app.close_dialog()
    app.click(app.beside("fish", "keep"))
    assert app.text("changes") == "Changes (5)" and "Anna now eats fish." not in app.texts("sentence")
    app.click("keepAll")
    assert app.text("changes") == "Changes" and "Nothing is new" in app.text("nothing")
    app.choose("listing", "all")
    assert len(app.texts("sentence")) == 5 and app.find_all("keep") == []


def test_a_dropped_fact_comes_back_in_two_clicks_and_undo_is_in_reach(week, launch):
    app, before = launch(), week.memory.read_text()
    app.click("changes")
    app.click(app.beside("birthday", "takeBack"))
    app.click("yes")
    assert not app.dialog and "**.\n- Her birthday is on 14 March.\n" in week.memory.read_text()
    assert "Her birthday" in app.text("edit") and "birthday" not in str(app.texts("sentence"))
    app.click("editUndo")
    app.yes()
    app.close_dialog()
    assert week.memory.read_text() == before and app.find_all("edit") == []


def test_the_window_is_free_at_the_yes_and_the_result_shows_only_what_changed(week, launch):
    correct_the_phone(app := launch())
    app.find("yes").click()
    assert not app.dialog and app.text("edit") == "Saving… New: “His phone is 555 0199.”"
    app.settle()
    app.click("editDetails")
    assert (app.text("removedWords"), app.text("addedWords")) == (
        "His phone is 555 0143.",
        "His phone is 555 0199.",
    )
    assert app.find_all("after-workspace") == []
    app.click("allLights")
    assert app.find("after-workspace")


def test_a_save_that_is_refused_keeps_the_window_open_and_the_words(week, launch):
    correct_the_phone(app := launch())
    week.write("MEMORY.md", later := week.memory.read_text().replace("0143", "0777"))
    app.find("yes").click()
    app.window.ask_to_quit()
    app.settle()
    assert app.window.isVisible() and week.memory.read_text() == later
    assert app.text("edit-1").startswith("Not saved.") and "555 0199" in app.text("edit-1")
    app.click("editCopy")
    assert QGuiApplication.clipboard().text() == "His phone is 555 0199."


def test_quitting_just_after_the_yes_loses_nothing(qtbot, week, launch):
    correct_the_phone(app := launch())
    with qtbot.waitSignal(app.window.ended, timeout=60_000):
        app.find("yes").click()
        app.window.ask_to_quit()
    assert "555 0199" in week.memory.read_text()


def test_a_failed_proof_stays_told_after_the_next_edit(week, launch):
    correct_the_phone(app := launch())
    app.click("yes")
    edits, failed = (
        app.window.commands.edits,
        RepairResult(Outcome.NOT_REPAIRED, None, ("It is cut off.",), True, None),
    )
    edits._tell(edits._latest, failed)  # only OpenClaw can fail a proof
    app.begin("remember")
    app.type_text("The safe is in the cellar.")
    app.click("yes")
    assert "the check after it failed" in app.text("edit-1") and "cellar" in app.text("edit")


def test_memory_reads_as_a_page_on_which_nothing_acts(files, launch):
    write(files.workspace / "MEMORY.md", f"{FAMILY}- {HOSTILE}\n- ![cat](http://127.0.0.1:9/cat.png)\n")
    app = launch()
    app.click("memory")
    page = app.text("memoryText")
    assert "•  Anna is vegetarian." in page and "Spare key  ·  with the baker" in page and "---" not in page
    assert "boiler manual (https://example.org/boiler)" in page and "cat (http://127.0.0.1:9/cat.png)" in page
    app.point_at("roofer")  # below the table's rule, which is not shown
    assert app.find("memoryText").place.shown == "- [ ] Call the roofer about the `north` gutter"
    app.click("editFile")
    assert app.text("draft").startswith(FAMILY)


def test_a_passage_comes_back_from_an_earlier_day(week, launch):
    app = launch()
    app.click("memory")
    app.choose("day", app.find("day").itemData(1))
    app.point_at("peanuts")
    assert not app.find("bringBack").isEnabled() and not app.find("editFile").isEnabled()
    app.point_at("Tuesdays")
    app.click("bringBack")
    app.click("yes")
    assert "She swims on Tuesdays." in week.memory.read_text()


def test_it_opens_on_the_agent_in_trouble_by_its_own_name(files, launch):
    for name in ("main", "home"):
        on_disk.index(LiveAgent(files, name))
    agent = LiveAgent(files, "work")
    agent.write("IDENTITY.md", "# Who am I?\n\n- **Name:** Ada\n- **Creature:** ghost\n")
    agent.write("MEMORY.md", LONG * 3)
    assert launch().text("agentName") == "Ada"


def test_help_can_be_searched(files, launch):
    app = launch()
    app.menu("help")
    topics = app.find("topics")
    app.find("helpWords").setText("WEEKLY remind")
    shown = [topics.item(n).text() for n in range(topics.count()) if not topics.item(n).isHidden()]
    assert 0 < len(shown) < 4 and "weekly" in app.text("helpText").lower()
    app.find("helpWords").setText("<zebra>")
    assert app.text("helpText") == "No page has these words"
