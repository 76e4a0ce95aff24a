"""The sizes of the main page."""

from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from memlight.ui.widgets.theme import font

WIDEST = 980
PAGE_MARGIN = 32
TOP_BAR_MARGINS = (PAGE_MARGIN, 14, 26, 12)
LONGEST_NAME = 190
ABOVE_VERDICT, BELOW_VERDICT = 6, 22
VERDICT_SHAPE, ABOVE_SHAPE, BESIDE_SHAPE = 44, 2, 16
SENTENCE_SCALE, EXPLANATION_SCALE = 1.65, 1.05
BETWEEN_LINES, ABOVE_BUTTONS = 4, 10


class Measures(NamedTuple):
    """The sizes that follow the owner's font."""

    sidebar_width: int
    control_height: int


def measures() -> Measures:
    line = QFontMetrics(font()).height()
    return Measures(max(216, 13 * line), line + 16)
