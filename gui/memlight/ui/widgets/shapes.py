"""Draws the status shapes and the app's icon from their SVG files, sharp at any scale."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from memlight.bundled import ICONS
from memlight.ui.widgets.theme import DARK, Colours, colours
from memlight.ui.wording.looks import Shape


@cache
def renderer(name: str, colour: str = "", glyph: str = "") -> QSvgRenderer:
    source = (ICONS / f"{name}.svg").read_text(encoding="utf-8")
    if colour:
        source = source.replace("currentColor", colour).replace("white", glyph)
    return QSvgRenderer(source.encode())


def paint_shape(painter: QPainter, area: QRectF, shape: Shape, shades: Colours | None = None) -> None:
    shades = shades or colours()
    tints = {"pass": shades.good, "warn": shades.warn, "fail": shades.bad}
    tint = tints.get(shape.removesuffix("-predicted"), shades.neutral)
    renderer(f"status/{shape}", tint, shades.card).render(painter, area)


def paint_chevron(painter: QPainter, area: QRectF, *, opened: bool) -> None:
    renderer("controls/down" if opened else "controls/right").render(painter, area)


class ShapeView(QWidget):
    def __init__(self, side: int, shape: Shape = Shape.WAITING) -> None:
        super().__init__()
        self.shape = shape
        self.setFixedSize(side, side)

    def show_shape(self, shape: Shape) -> None:
        self.shape = shape
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_shape(painter, QRectF(self.rect()), self.shape)


class Logo(QWidget):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            renderer("memlight").render(painter, QRectF(self.rect()))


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
