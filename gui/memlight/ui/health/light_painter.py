"""Lays out and draws one light. Painted rather than built from labels, the columns line up."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from memlight.ui.widgets.shapes import paint_shape
from memlight.ui.widgets.theme import colours, font
from memlight.ui.wording.findings import COLUMN_TEXTS
from memlight.ui.wording.looks import LightLook, Shape

TEXT_LEFT = 48


@cache
def _widths(font_key: str) -> tuple[int, int, int, int]:
    """The widths of the title, word and source columns, and the least that a sentence needs."""
    strong = QFontMetrics(font(strong=True))
    title, word, source = (max(map(strong.horizontalAdvance, column)) for column in COLUMN_TEXTS)
    return title + 28, word + 20, source, 17 * strong.height()


def title_width() -> int:
    return _widths(font().key())[0]


def least_height(metrics: QFontMetrics) -> int:
    return 2 * metrics.height() + 10


class LightPainter:
    """Paints rows of one width. Those that open keep room on the right for a chevron."""

    def __init__(self, width: int, *, opens: bool) -> None:
        title, word, source, least = _widths(font().key())
        self._word_left = TEXT_LEFT + title
        self._sentence_left = self._word_left + word
        self.right = width - (40 if opens else 16)
        # Short of room, the sentence comes first: the shape tells a prediction from an observation too.
        has_room = self.right - source - self._sentence_left >= least
        self._source_left = self.right - source if has_room else self.right

    def height(self, look: LightLook) -> int:
        metrics = QFontMetrics(font())
        room = QRect(0, 0, self._source_left - 8 - self._sentence_left, 0)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, look.sentence).height()
        return max(least_height(metrics), needed + 10)

    def paint(self, painter: QPainter, look: LightLook, height: int) -> None:
        shades = colours()

        def write(text: str, start: int, end: int, ink: str, flags: int = Qt.TextFlag.TextWordWrap) -> None:
            painter.setPen(QColor(ink))
            place = QRect(start, 0, end - start, height)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | flags, text)

        paint_shape(painter, QRectF(16, height // 2 - 10, 20, 20), look.shape)
        painter.setFont(font(strong=True))
        write(look.title, TEXT_LEFT, self._word_left, shades.text)
        painter.setFont(font(strong=look.troubled))
        is_quiet = look.shape in (Shape.WAITING, Shape.NOT_IN_USE)
        write(look.word, self._word_left, self._sentence_left, shades.muted if is_quiet else shades.text)
        painter.setFont(font())
        ink = shades.text if look.troubled else shades.muted
        write(look.sentence, self._sentence_left, self._source_left - 8, ink)
        if self._source_left < self.right:
            painter.setFont(font(0.88))
            write(look.source, self._source_left, self.right, shades.muted, Qt.AlignmentFlag.AlignRight)
