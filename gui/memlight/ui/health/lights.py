"""The eight lights, each a row that opens."""

from datetime import datetime

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy, QWidget

from memlight.api.report import CheckResult
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer
from memlight.ui.health.light_body import LightBody
from memlight.ui.health.light_painter import TEXT_LEFT, LightPainter, least_height, title_width
from memlight.ui.widgets.basic import ENTER_KEYS, Slot, column, rule
from memlight.ui.widgets.shapes import paint_chevron
from memlight.ui.widgets.theme import colours
from memlight.ui.wording.findings import look_of, moment, spoken


class LightRow(QAbstractButton):
    painted = Signal()

    def __init__(self, layer: Layer, *, opens: bool = True) -> None:
        super().__init__()
        self.layer = layer
        self.finding: Finding | None = None
        self.since: datetime | None = None
        self.setObjectName(f"light-{layer}")
        self.setCheckable(opens)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover, opens)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Minimum)
        self.show_finding(None)

    def show_since(self, since: datetime | None) -> None:
        if self.finding:
            self.since = since
            self.show_finding(self.finding)

    def show_finding(self, finding: Finding | None, *, failed: bool = False) -> None:
        if not (finding and self.finding and finding.state is self.finding.state):
            self.since = None
        self.finding = finding
        look = look_of(self.layer, finding, failed=failed)
        since = _("Since {when}.", when=moment(self.since)) if self.since else ""
        self._look = look._replace(sentence=f"{look.sentence} {since}".rstrip())
        self.setAccessibleName(spoken(finding) if finding else f"{look.title}, {look.word}")
        self.setAccessibleDescription(since)
        self._heights: dict[int, int] = {}  # by width: layouts ask fifty times for each paint
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(480, least_height(self.fontMetrics()))

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = self._layout(width).height(self._look)
        return self._heights[width]

    def _layout(self, width: int) -> LightPainter:
        return LightPainter(width, opens=self.isCheckable())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, height, layout = colours(), self.height(), self._layout(self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            hovered = self.underMouse() and self.isCheckable()
            if hovered or self.hasFocus():
                painter.setPen(QPen(QColor(shades.link), 2) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(QColor(shades.hover if hovered else shades.card))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(3, 3, -3, -3), 7, 7)
            if self.isCheckable():
                place = QRectF(layout.right + 11, height // 2 - 8, 16, 16)
                paint_chevron(painter, place, opened=self.isChecked())
            layout.paint(painter, self._look, height)
        if self.finding:
            self.painted.emit()


class Lights(QFrame):
    moved = Signal(object)
    opened = Signal(QWidget)
    help_wanted = Signal(Finding)

    def __init__(self, *, opens: bool = True) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.rows = {layer: LightRow(layer, opens=opens) for layer in Layer}
        self._bodies = {layer: Slot() for layer in Layer}
        self._report: CheckResult | None = None
        self._busy = False
        parts: list[QWidget] = []
        for layer, light in self.rows.items():
            light.toggled.connect(lambda _opened, layer=layer: self._toggle(layer))
            parts += [rule(), light, self._bodies[layer]]
        self.setLayout(column(*parts[1:], gap=0))
        # With a finding. The later rows may be scrolled away.
        self.painted = self.rows[Layer.BOOTSTRAP].painted

    def show_report(self, report: CheckResult | None, *, busy: bool = False, failed: bool = False) -> None:
        if report and report is self._report and busy == self._busy:
            return
        self._report, self._busy = report, busy
        for layer, light in self.rows.items():
            light.show_finding(report.diagnosis[layer] if report else None, failed=failed)
            if light.isChecked():
                self._fill(layer)

    def close_rows(self) -> None:
        for light in self.rows.values():
            light.setChecked(False)

    def _toggle(self, layer: Layer) -> None:
        self._fill(layer)
        if body := self._bodies[layer].content:
            self.opened.emit(body)

    def _fill(self, layer: Layer) -> None:
        slot = self._bodies[layer]
        if not (self._report and self.rows[layer].isChecked()):
            slot.put(None)
            return
        if not isinstance(body := slot.content, LightBody) or not body.still_fits(self._report):
            body = LightBody(self._report, layer, TEXT_LEFT, title_width())
            body.moved.connect(self.moved)
            body.help_wanted.connect(self.help_wanted)
            slot.put(body)
        body.show_evidence(self._report, busy=self._busy)
