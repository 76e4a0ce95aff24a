"""The Memory view, through the window."""

from memlight.model.vocabulary import Layer, State
from tests.support.homes import MEMORY, write
from tests.support.openclaw.dreams import promotion
from tests.support.window.values import LONG, as_page

KEY = "sk-" + "ant-api03-Zq7Lm2Xw9Rt4Yb6Nc8Vd1Hs3Jk5Gf0Pa"


def test_the_files_are_listed_filtered_and_follow_the_disk(qtbot, files, launch):
    write(files.workspace / "memory/boat.txt", "The <b>dinghy</b> ![](http://127.0.0.1:9/a.png)\n")
    app = launch()
    app.click("memory")
    assert app.text("memoryText") == as_page(MEMORY) and "Every private chat" in app.text("why")
    write(files.workspace / "MEMORY.md", MEMORY + "- New.\n")
    app.wait_for(lambda: "New." in app.text("memoryText"))
    qtbot.keyClicks(app.find("filter"), "DINGHY")
    app.settle()
    assert app.find("memoryFiles").model().stringList() == ["memory/boat.txt, Never reaches it"]
    assert "<b>dinghy</b>" in app.text("memoryText") and "does not end in" in app.text("why")
    assert not app.find("editFile").isEnabled() and not app.find("outdated").isEnabled()


def test_a_file_that_is_away_for_a_moment_is_open_again_afterwards(files, launch):
    write(files.workspace / "USER.md", "Ada is vegan.\n")
    app, memory = launch(), files.workspace / "MEMORY.md"
    app.click("memory")
    text = memory.read_bytes()
    memory.unlink()
    app.wait_for(lambda: app.text("fileName") == "USER.md")
    write(memory, text)
    app.wait_for(lambda: app.text("fileName") == "MEMORY.md")


def test_a_cut_file_offers_both_ways_out(files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    assert app.find("otherStep")
    app.click("memory")
    assert "too long" in app.text("gauge") and app.find("raise-budget")
    app.begin("curate-memory")
    assert app.find("ticks").height() > 8 * app.find("ticks").sizeHintForRow(0)


def test_a_passage_is_corrected_and_one_is_added(files, launch):
    app = launch()
    app.click("memory")
    app.point_at("studio")
    app.begin("outdated")
    assert app.text("text") == "The studio opens at nine." and not app.find("yes").isEnabled()
    app.type_text("The studio opens at ten.")
    app.yes()
    app.close_dialog()
    app.begin("remember")
    app.type_text("The safe is in the cellar.")
    app.pick("when=always")
    app.yes()
    app.close_dialog()
    expected = MEMORY.replace("nine", "ten").replace("\n\n", "\n\n- The safe is in the cellar.\n\n")
    assert (files.workspace / "MEMORY.md").read_text() == expected
    assert app.text("memoryText") == as_page(expected)


def test_a_draft_outlasts_other_tabs_a_cancelled_save_and_the_agents_writing(qtbot, files, launch):
    original = "\ufeff- No\u00a0break, un\u200bseen.\r\n- Second.\r\n"
    memory = write(files.workspace / "MEMORY.md", original)
    app = launch()
    app.click("memory")
    app.click("editFile")
    app.find("draft").insertPlainText("- Typed.\n")
    app.open_history()
    app.menu("quit")
    assert app.dialog_name == "discard"
    app.close_dialog()
    write(memory, original + "- From the agent.\r\n")
    app.begin("saveDraft")
    app.close_dialog()
    app.begin("saveDraft")
    app.yes()
    app.close_dialog()
    assert memory.read_bytes().decode() == f"\ufeff- Typed.\r\n{original[1:]}- From the agent.\r\n"
    assert app.find_all("draft") == [] and "Typed" in app.text("memoryText")


def test_the_review_shows_a_key_masked_and_its_repairs_empty_it(files, launch):
    memory = write(
        files.workspace / "MEMORY.md", f"{MEMORY}- Key: {KEY}\n" + promotion("2026-11-01", "ok thanks")
    )
    app = launch()
    app.click("memory")
    assert KEY not in app.text("memoryText")
    app.click("review")
    assert "2 suggestions" in app.text("reviewCount") and KEY not in app.words()
    for name in ("fix-secret", "fix-promoted"):
        app.begin(name)
        app.yes()
        app.close_dialog()
    assert "No repeats" in app.text("reviewCount")
    assert memory.read_text().rstrip() == f"{MEMORY}- Key: [removed]"


def test_a_trace_shows_old_beside_new_and_finds_what_was_lost(files, launch):
    memory = write(
        files.workspace / "MEMORY.md", f"{MEMORY}- Dentist: Thursday 3 pm\n- The dentist’s fee is 80.\n"
    )
    write(files.workspace / "memory/2026-11-03.md", "- The dentist moved to Friday at 9.\n")
    app = launch()
    write(memory, f"{MEMORY}- Dentist: Thursday 3 pm\n")
    app.trace("dentist")
    assert (
        app.text("rivalReach") == "Always given" and app.find_all("rivalDate")[1].text() == "3 November 2026"
    )
    assert "fee is 80" in app.text("lostText")
    app.trace("fee")
    app.repair_traced()
    app.vouch()
    app.yes()
    assert "fee is 80" in memory.read_text() and app.states()[Layer.FILE] is State.OK


def test_the_recall_test_says_first_where_the_words_go_and_then_why_it_cannot(launch):
    app = launch()
    app.menu("practise")
    app.choose_agent("Practice: no fault")
    app.click("memory")
    app.click("recall")
    assert "No chat model is called" in app.words()
    app.yes()
    assert app.text("title") == "The test could not be made"
