"""The sizes of the main page."""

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


def sidebar_width() -> int:
    return max(216, 13 * QFontMetrics(font()).height())


def control_height() -> int:
    return QFontMetrics(font()).height() + 16
