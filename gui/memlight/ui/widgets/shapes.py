"""Draws the status shapes from their SVG files, in the theme's colours and sharp at any scale."""

from functools import cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from memlight.bundled import ICONS
from memlight.ui.widgets.theme import Colours, colours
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
