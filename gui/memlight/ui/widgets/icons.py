"""The app's icon, for the window's frame and the tray."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from memlight.ui.widgets.shapes import paint_shape, renderer
from memlight.ui.widgets.theme import DARK
from memlight.ui.wording.looks import Shape


def app_icon() -> QIcon:
    pixmap = QPixmap(256, 256)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        renderer("memlight").render(painter)
    return QIcon(pixmap)


def tray_icon(shape: Shape) -> QIcon:
    """The lantern, with the light as a badge. Panels have any colour, so the badge brings its own ground."""
    icon = QIcon()
    for side in (22, 32, 44, 64):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(side / 32, side / 32)
            renderer("memlight").render(painter, QRectF(0, 0, 32, 32))
            if shape not in (Shape.WAITING, Shape.NOT_IN_USE):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(DARK.card))
                painter.drawEllipse(QRectF(11, 11, 21, 21))
                paint_shape(painter, QRectF(11.5, 11.5, 20, 20), shape, DARK)
        icon.addPixmap(pixmap)
    return icon
