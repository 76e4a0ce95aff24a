"""The length of MEMORY.md over time, against its budget."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from memlight.api.history import MemorySize
from memlight.model.language import _
from memlight.ui.widgets.theme import colours, font
from memlight.ui.wording.findings import moment

_ALIGN = Qt.AlignmentFlag


def _steps(points: Iterable[QPointF], right: float) -> QPainterPath:
    """A stepped line, in which a value holds until the next one was seen."""
    first, *others = points
    path = QPainterPath(first)
    for point in others:
        path.lineTo(point.x(), path.currentPosition().y())
        path.lineTo(point)
    path.lineTo(right, path.currentPosition().y())
    return path


def _filled(line: QPainterPath, area: QRectF) -> QPainterPath:
    shape = QPainterPath(line)
    shape.lineTo(area.bottomRight())
    shape.lineTo(line.pointAtPercent(0).x(), area.bottom())
    shape.closeSubpath()
    return shape


def _tick(most: int) -> int:
    """A round step that gives at most four grid lines."""
    power = int(10 ** max(0, len(str(most)) - 2))
    return next(step * power for step in (1, 2, 5, 10, 20, 50) if step * power * 4 >= most)


class SizePlot(QWidget):
    def __init__(self, sizes: Sequence[MemorySize]) -> None:
        super().__init__()
        self._sizes = sorted(sizes, key=lambda size: size.time)
        self.setObjectName("sizePlot")
        self.setFixedHeight(9 * self.fontMetrics().height())
        spoken = _("MEMORY.md went from {first:,} to {last:,} characters")
        self.setAccessibleName(spoken.format(first=sizes[0].raw_chars, last=sizes[-1].raw_chars))

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, sizes = colours(), self._sizes
        most = max(10, *(max(size.raw_chars, size.limit_chars or 0) for size in sizes))
        start, span = sizes[0].time, (sizes[-1].time - sizes[0].time).total_seconds()
        with QPainter(self) as painter:
            painter.setFont(font(0.85))
            line = painter.fontMetrics().height()
            left = painter.fontMetrics().horizontalAdvance(f"{most:,}") + 14
            area = QRectF(left, 2, self.width() - left - 1, self.height() - line - 8)

            def height(chars: int) -> float:
                return area.bottom() - area.height() * chars / (most * 1.12)

            def place(size: MemorySize, chars: int) -> QPointF:
                # The latest value keeps some room, or a change just now would not show.
                share = 0.94 * (size.time - start).total_seconds() / span if span else 0
                return QPointF(area.left() + area.width() * share, height(chars))

            for chars in range(0, int(most * 1.05) + 1, _tick(most)):
                top = round(height(chars))
                painter.setPen(QColor(shades.line))
                painter.drawLine(left, top, self.width(), top)
                painter.setPen(QColor(shades.muted))
                painter.drawText(QRectF(0, top - line / 2, left - 8, line), _ALIGN.AlignRight, f"{chars:,}")
            below = QRectF(left, area.bottom() + 6, area.width(), line)
            painter.drawText(below, _ALIGN.AlignLeft, moment(start))
            if moment(sizes[-1].time) != moment(start):
                painter.drawText(below, _ALIGN.AlignRight, moment(sizes[-1].time))

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            length = _steps((place(size, size.raw_chars) for size in sizes), area.right())
            # Without a budget, as when the file is withheld, nothing is over it.
            fitting = _steps(
                (place(size, min(size.raw_chars, size.limit_chars or size.raw_chars)) for size in sizes),
                area.right(),
            )
            over = _filled(length, area)
            over.addPath(_filled(fitting, area))
            for shape, name, opacity in ((_filled(fitting, area), shades.link, 36), (over, shades.bad, 110)):
                tint = QColor(name)
                tint.setAlpha(opacity)
                painter.fillPath(shape, tint)
            painter.strokePath(length, QPen(QColor(shades.link), 1.8))
            if limits := [place(size, size.limit_chars) for size in sizes if size.limit_chars]:
                dashed = QPen(QColor(shades.neutral), 1.3, Qt.PenStyle.DashLine)
                painter.strokePath(_steps(limits, area.right()), dashed)
                painter.setPen(QColor(shades.text))
                painter.drawText(limits[0] + QPointF(4, -5), _("Size limit"))
