"""How the startup files share the budget, and whether MEMORY.md fits."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from memlight.model.cutmap import CutMap
from memlight.model.language import _, ngettext
from memlight.ui.widgets.basic import column, label, row
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.widgets.theme import colours
from memlight.ui.wording.looks import Shape


class Bar(QWidget):
    """Parts of a whole, side by side. Each part's colour is named by its field in `Colours`."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(8)
        self._parts: list[tuple[int, str]] = []
        self._whole = 1

    def show_parts(self, parts: list[tuple[int, str]], whole: int) -> None:
        self._parts, self._whole = [part for part in parts if part[0] > 0], max(whole, 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 4, 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, QColor(colours().line))
            left = 0.0
            for size, colour in self._parts:
                width = self.width() * size / self._whole
                part = QPainterPath()
                gap = 1.5 if left else 0
                part.addRect(QRectF(left + gap, 0, max(width - gap, 1), self.height()))
                painter.fillPath(part.intersected(outline), QColor(getattr(colours(), colour)))
                left += width


class Shares(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title, self._bar = label(strong=True), Bar()
        self._legend = label(scale=0.92, muted=True, name="shares")
        self.setLayout(column(self._title, self._bar, self._legend, gap=6))

    def show_map(self, cut: CutMap) -> None:
        title = _("All startup files: {spent:,} of {total:,}")
        self._title.setText(title.format(spent=sum(share.spent for share in cut.shares), total=cut.total))
        memory = cut.shares[-1] if cut.raw and cut.shares else None  # it is loaded last
        parts = [(share.spent, "link" if share is memory else "faint") for share in cut.shares]
        self._bar.show_parts(parts, cut.total)
        self._legend.setText("  ·  ".join(f"{share.name}\N{NBSP}{share.spent:,}" for share in cut.shares))


class Gauge(QWidget):
    def __init__(self, fits: str) -> None:
        super().__init__()
        self._fits = fits
        self._shape, self._title, self._bar = ShapeView(16), label(strong=True, name="gauge"), Bar()
        self._figures = label(scale=0.92, muted=True)
        self.setLayout(column(row(self._shape, self._title, gap=6, grow=1), self._bar, self._figures, gap=6))

    def show_map(self, cut: CutMap) -> None:
        over = max(0, cut.raw - cut.limit)
        too_long = ngettext("{n:,} character too long", "{n:,} characters too long", over)
        self._title.setText(too_long if over else self._fits)
        self._shape.show_shape(Shape.FAIL_PREDICTED if over else Shape.PASS_PREDICTED)
        self._bar.show_parts([(cut.raw - over, "faint" if over else "good"), (over, "bad")], cut.limit + over)
        figures = _("MEMORY.md: {raw:,} characters, with room for {limit:,}")
        self._figures.setText(figures.format(raw=cut.raw, limit=cut.limit))


class Meters(QWidget):
    def __init__(self, fits: str) -> None:
        super().__init__()
        self._meters = Gauge(fits), Shares()
        box = row(gap=28)
        for meter in self._meters:
            box.addWidget(meter, 1, Qt.AlignmentFlag.AlignTop)
        self.setLayout(box)

    def show_map(self, cut: CutMap) -> None:
        for meter in self._meters:
            meter.show_map(cut)
