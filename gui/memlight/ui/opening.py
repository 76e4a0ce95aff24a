"""The first agent's verdict and lights, drawn where the page will have them, while the rest still loads."""

import sys

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from memlight.ui import measures as size
from memlight.ui.light_painter import LightPainter
from memlight.ui.looks import Glance
from memlight.ui.shapes import paint_shape
from memlight.ui.theme import colours, font


def _write(painter: QPainter, text: str, place: QRect, ink: str, face: QFont) -> int:
    """Returns the height of the text."""
    painter.setFont(face)
    painter.setPen(QColor(ink))
    flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
    height = painter.fontMetrics().boundingRect(place, Qt.TextFlag.TextWordWrap, text).height()
    painter.drawText(QRect(place.left(), 0, place.width(), height), flags, text)
    return height


class Opening(QWidget):
    painted = Signal()

    def __init__(self, glance: Glance) -> None:
        super().__init__()
        self._glance = glance
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName(glance.verdict.sentence)

    def paintEvent(self, event: QPaintEvent) -> None:
        sidebar = size.measures().sidebar_width
        menu = 0 if sys.platform == "darwin" else size.measures().menu_height
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().window))
            painter.fillRect(0, 0, sidebar, self.height(), QColor(colours().sidebar))
            painter.fillRect(sidebar - 1, 0, 1, self.height(), QColor(colours().line))
            painter.fillRect(0, 0, self.width(), menu, QColor(colours().sidebar))
            painter.fillRect(0, menu - 1, self.width(), 1, QColor(colours().line))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(sidebar, menu)
            page = self.width() - sidebar
            self._paint_name(painter, page)
            width = min(size.WIDEST, page - 2 * size.PAGE_MARGIN)
            painter.translate((page - width) // 2, size.ABOVE_VERDICT)
            self._paint_verdict(painter, width)
            self._paint_lights(painter, width)
        self.painted.emit()

    # Each of these moves the painter down past what it drew.

    def _paint_name(self, painter: QPainter, page: int) -> None:
        left, top, right, bottom = size.TOP_BAR_MARGINS
        height = size.measures().control_height
        painter.setFont(font(strong=True))
        painter.setPen(QColor(colours().text))
        name = painter.fontMetrics().elidedText(
            self._glance.agent, Qt.TextElideMode.ElideRight, size.LONGEST_NAME
        )
        left += max(0, page - left - right - size.WIDEST) // 2
        painter.drawText(QRect(left, top, page, height), Qt.AlignmentFlag.AlignVCenter, name)
        painter.translate(0, top + height + bottom)

    def _paint_verdict(self, painter: QPainter, width: int) -> None:
        verdict, side = self._glance.verdict, size.VERDICT_SHAPE
        paint_shape(painter, QRectF(0, size.ABOVE_SHAPE, side, side), verdict.shape)
        place = QRect(side + size.BESIDE_SHAPE, 0, width - side - size.BESIDE_SHAPE, self.height())
        for text, ink, face in (
            (verdict.sentence, colours().text, font(size.SENTENCE_SCALE, strong=True)),
            (verdict.explanation, colours().muted, font(size.EXPLANATION_SCALE)),
        ):
            painter.translate(0, _write(painter, text, place, ink, face) + size.BETWEEN_LINES)
        painter.translate(0, size.ABOVE_BUTTONS + size.measures().control_height + size.BELOW_VERDICT)

    def _paint_lights(self, painter: QPainter, width: int) -> None:
        rows, line = LightPainter(self._glance.columns, width - 2), QColor(colours().line)
        heights = [rows.height(look) for look in self._glance.lights]
        painter.setPen(line)
        painter.setBrush(QColor(colours().card))
        painter.drawRoundedRect(QRectF(0.5, 0.5, width - 1, sum(heights) + len(heights)), 9.5, 9.5)
        painter.translate(1, 1)
        for number, (look, height) in enumerate(zip(self._glance.lights, heights, strict=True)):
            if number:
                painter.fillRect(0, -1, width - 2, 1, line)
            rows.paint(painter, look, height)
            painter.translate(0, height + 1)
