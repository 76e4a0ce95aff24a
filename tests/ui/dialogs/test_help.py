import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from memlight.bundled import MANUAL
from memlight.ui.dialogs.help import Help


@pytest.fixture
def manual(shown):
    dialog = shown(Help(shown(QWidget())))
    return dialog.findChild(QWidget, "topics"), dialog.findChild(QWidget, "helpText")


def test_help_opens_on_the_manual_and_has_each_of_its_pages(manual):
    topics, text = manual
    assert text.toPlainText().startswith("Using Memlight")
    for page in MANUAL.glob("*.md"):
        title = page.read_text("utf-8").splitlines()[0].removeprefix("# ")
        (item,) = topics.findItems(title, Qt.MatchFlag.MatchExactly)
        topics.setCurrentItem(item)
        assert text.toPlainText().startswith(title)
        assert not {"*", "|", "`", "#"} & set(text.toPlainText())
        assert text.horizontalScrollBar().maximum() == 0


def test_a_link_is_followed_by_keyboard(manual, qtbot):
    topics, text = manual
    qtbot.keyClick(text, Qt.Key.Key_Tab)
    qtbot.keyClick(text, Qt.Key.Key_Return)
    assert topics.currentItem().text() == "Installing"
    assert text.toPlainText().startswith("Installing")


def test_a_picture_fills_the_width_of_the_page(manual, qtbot):
    _topics, text = manual
    text.anchorClicked.emit(QUrl("checking.md"))
    name = QUrl("../images/window-light.png")

    def spare():
        return text.viewport().width() - text.document().resource(QTextDocument.ImageResource, name).width()

    assert 0 < spare() < 80
    before = text.width()
    text.window().resize(text.window().width() + 200, 600)
    qtbot.waitUntil(lambda: text.width() > before)
    assert 0 < spare() < 80
