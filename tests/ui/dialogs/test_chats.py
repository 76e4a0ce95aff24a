"""What was only ever said, in the window."""

from PySide6.QtWidgets import QAbstractButton

from memlight.model.vocabulary import Action, Layer, State
from tests.support.live import LiveAgent
from tests.support.openclaw.chats import Chat
from tests.support.window.values import HOSTILE

ROOFER = "Remember: the roofer is Ilse Brandt."


def accented(app):
    buttons = app.window.findChildren(QAbstractButton)
    return [each.text() for each in buttons if each.isVisible() and each.property("kind") == "accent"]


def test_the_story_leads_to_a_note_in_the_owners_words(files, launch):
    Chat(LiveAgent(files), "telegram:direct:1").says(ROOFER).answers().store("reset")
    app = launch()
    app.trace("rofer")
    assert app.text("traceVerdict") == "It was said, but not written down"
    assert app.text("lead").startswith("You told the agent") and app.text("quote") == f"“{ROOFER}”"
    assert "It wrote nothing down. That chat was started afresh" in app.text("sequel")
    assert accented(app) == ["Remember this…"] and app.find("prevent-save-at-reset")

    app.repair_traced()
    assert app.find("text").toPlainText() == "the roofer is Ilse Brandt."
    app.find("text").setPlainText("Our roofer is Ilse Brandt.")
    app.settle()
    app.yes()
    assert app.text("title") == "Done, but not confirmed"  # there is no OpenClaw here to search
    app.close_dialog()
    assert (app.traced.match.path, app.traced.match.text) == (
        "memory/remembered.md",
        "Our roofer is Ilse Brandt.",
    )
    assert app.find_all("rememberSaid") == []


def test_a_strangers_words_stay_text_and_are_not_filled_in(files, launch):
    Chat(LiveAgent(files)).says(f"The roofer {HOSTILE}", owner=False, name=HOSTILE).answers(HOSTILE).store()
    app = launch()
    app.trace("roofer")
    assert HOSTILE in app.text("quote")
    app.repair_traced()
    assert app.find("text").toPlainText() == "" and not app.find("yes").isEnabled()


def test_words_that_are_nowhere_can_be_saved(files, launch):
    app = launch()
    app.trace("The dinghy is red")
    app.repair_traced()
    assert app.dialog.plan.action is Action.REMEMBER
    assert app.find("text").toPlainText() == "The dinghy is red"


def test_a_newer_word_in_a_chat_is_shown_beside_the_line_in_the_file(files, launch):
    Chat(LiveAgent(files)).says("The studio opens at ten now.").answers("Noted.").store()
    app = launch()
    assert app.trace("studio opens").match.path == "MEMORY.md"
    assert "at ten" in app.text("quote") and app.text("traceButton") == "Remember this…"
    assert app.text("traceVerdict") == "It was said, but not written down"


def test_failed_saves_are_saved_or_dismissed_and_reading_is_switched_off(files, launch):
    chat = Chat(LiveAgent(files)).says(ROOFER).fails_to_edit("Roofer: Ilse Brandt").answers("Saved.")
    chat.says("Remember: the van is in bay twelve.").answers().store()
    app = launch()
    assert app.report.diagnosis[Layer.WRITE].state is State.WRITE_FAILING
    app.menu("changes")
    assert app.texts("quote") == [
        "“Roofer: Ilse Brandt”",
        "“Remember: the van is in bay twelve.”",
    ]
    app.find_all("dismissUnsaved")[1].click()
    app.settle()
    app.click("saveUnsaved")
    app.answer_forecast()
    app.find("text").setPlainText("Ilse does our roof.")
    app.settle()
    app.yes()
    app.close_dialog()
    assert app.report.diagnosis[Layer.WRITE].state is not State.WRITE_FAILING

    app.menu("changes")
    assert "Nothing is new" in app.text("nothing")
    app.click("readChats")
    app.trace("van")
    assert app.find_all("quote") == [] and "switched off" in app.text("chatsNotice")


def test_a_question_is_priced_before_it_is_asked(files, launch):
    Chat(LiveAgent(files)).says(ROOFER).answers().says("Who is the roofer?").answers("No idea.").store()
    app = launch()
    app.trace("roofer")
    app.click("askAgent")
    assert app.text("question") == "Who is the roofer?" and "standin/m" in app.words()
    app.yes()
    assert app.text("title") == "The agent could not be asked"
