"""Very long lines are shown in pieces, and still count as one line each."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor, QTextCursor

from memlight.ui.widgets.text_view import LONGEST_BLOCK, TextView

LENGTHS = st.sampled_from([0, 1, 70, LONGEST_BLOCK - 1, LONGEST_BLOCK, LONGEST_BLOCK + 1, 3 * LONGEST_BLOCK])
LINES = st.builds(
    lambda word, length: (word * length)[:length], st.sampled_from(["x", "a b ", "🙂"]), LENGTHS
)


@given(st.lists(LINES, min_size=1, max_size=4).map(lambda lines: [*lines, "end"]))
def test_no_text_is_lost_and_each_piece_knows_its_line(qtbot, lines):
    view = TextView("Text", "\n".join(lines))
    qtbot.waitUntil(lambda: not view.is_filling)
    rebuilt = [""] * len(lines)
    for number in range(view.blockCount()):
        block = view.document().findBlockByNumber(number)
        assert len(block.text()) <= LONGEST_BLOCK
        view.setTextCursor(QTextCursor(block))
        rebuilt[view.selected_lines()[0] - 1] += block.text()
    assert rebuilt == lines


@pytest.mark.parametrize("word", ["word ", "x", "\0"])
def test_one_huge_line_arrives_in_parts(shown, word):
    view = shown(TextView("Text", word * 400_000))
    assert view.is_filling and len(view.toPlainText()) < 60_000


def test_the_line_after_a_long_one_is_found_and_shaded(qtbot, shown):
    view = shown(TextView("Text", "word " * 20_000 + "\n" + "".join(f"line {n}\n" for n in range(2, 200))))
    view.shade([5], "#FF0000")
    view.go_to(5)
    qtbot.waitUntil(lambda: not view.is_filling)
    assert view.textCursor().block().text() == "line 3"
    picture, shaded = view.viewport().grab().toImage(), []
    for number in range(3, 8):
        place = view.cursorRect(view.document().find(f"line {number}"))
        shaded.append(picture.pixelColor(picture.width() - 5, place.center().y()) == QColor("red"))
    assert shaded == [False, False, True, False, False]


def test_a_short_text_that_replaces_a_long_one_gains_nothing(qtbot, shown):
    view = shown(TextView("Text", "line\n" * 5000))
    view.show_text("short")
    qtbot.wait(30)
    assert view.toPlainText() == "short"


def test_the_first_view_does_not_have_pyside_load_every_class_of_widget():
    script = """
from PySide6 import QtWidgets
from memlight.ui.widgets.text_view import TextView
app = QtWidgets.QApplication([])
TextView("Text", "A line").shade([1], "red")
print("QPlainTextEdit" in vars(QtWidgets), "QMdiArea" in vars(QtWidgets))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True False\n"


def test_a_line_near_the_end_of_one_part_still_comes_to_the_top(qtbot, shown):
    view = shown(TextView("Text"))
    view.show_text("A line.\n" * 5000)
    line = view.blockCount() - 1
    view.go_to(line)
    qtbot.waitUntil(lambda: not view.is_filling)
    assert view.lines_in_sight()[0][0] == line - 2
