"""The eight lights, each a row that opens."""

from datetime import datetime
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy, QWidget

from memlight.checks.report import Report
from memlight.model.catalogue import LAYERS, LIGHTS
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer, Light
from memlight.ui.shapes import paint_chevron, paint_shape
from memlight.ui.theme import colours, font
from memlight.ui.widgets import ENTER_KEYS, Slot, column, rule
from memlight.ui.wording import Shape, moment, sentence_of, shape_of, source_of, spoken, word_of

TEXT_LEFT = 48


@cache
def _widths(font_key: str) -> tuple[int, int, int, int]:
    """Of the title, word and source columns, and the least that a sentence needs. Layouts ask very often."""
    strong = QFontMetrics(font(strong=True))
    titles = (entry.title for entry in LAYERS.values())
    words = (*LIGHTS.values(), _("Not checked yet"), _("Could not check"))
    sources = (_("From files"), _("Observed"))
    title, word, source = (max(map(strong.horizontalAdvance, texts)) for texts in (titles, words, sources))
    return title + 28, word + 20, source, 17 * strong.height()


class LightRow(QAbstractButton):
    """Painted whole rather than built from labels: the first screen appears sooner, and columns line up."""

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
        self.since = since
        self.show_finding(self.finding)

    def show_finding(self, finding: Finding | None) -> None:
        if not (finding and self.finding and finding.state is self.finding.state):
            self.since = None
        self.finding = finding
        self._sentence = sentence_of(finding) if finding else LAYERS[self.layer].question
        since = _("Since {when}.").format(when=moment(self.since)) if self.since else ""
        self._sentence = f"{self._sentence} {since}".rstrip()
        self._source = source_of(finding) if finding else ""
        self.setAccessibleName(spoken(finding) if finding else LAYERS[self.layer].title)
        self.setAccessibleDescription(since)
        self._heights: dict[int, int] = {}  # by width: layouts ask fifty times for each paint
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(480, 2 * self.fontMetrics().height() + 10)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = self._height_at(width)
        return self._heights[width]

    def _height_at(self, width: int) -> int:
        _word_left, sentence_left, source_left, _right = self._columns(width)
        room = QRect(0, 0, source_left - 8 - sentence_left, 0)
        needed = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self._sentence).height()
        return max(self.sizeHint().height(), needed + 10)

    def _columns(self, width: int) -> tuple[int, int, int, int]:
        """Where the word, the sentence and the source begin, and where the text ends."""
        title, word, source, least = _widths(self.font().key())
        sentence_left = TEXT_LEFT + title + word
        right = width - (40 if self.isCheckable() else 16)
        # Short of room, the sentence comes first: the shape tells a prediction from an observation too.
        with_source = right - source - sentence_left >= least
        return TEXT_LEFT + title, sentence_left, right - source if with_source else right, right

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades, finding, height = colours(), self.finding, self.height()
        shape = shape_of(finding) if finding else Shape.WAITING
        troubled = finding is not None and finding.light in (Light.FAIL, Light.WARN)
        ink = shades.muted if shape in (Shape.WAITING, Shape.NOT_IN_USE) else shades.text
        word_left, sentence_left, source_left, right = self._columns(self.width())
        with QPainter(self) as painter:

            def write(
                text: str, start: int, end: int, colour: str, flags: int = Qt.TextFlag.TextWordWrap
            ) -> None:
                painter.setPen(QColor(colour))
                painter.drawText(
                    QRect(start, 0, end - start, height), Qt.AlignmentFlag.AlignVCenter | flags, text
                )

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            hovered = self.underMouse() and self.isCheckable()
            if hovered or self.hasFocus():
                painter.setPen(QPen(QColor(shades.link), 2) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(QColor(shades.hover if hovered else shades.card))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(3, 3, -3, -3), 7, 7)
            paint_shape(painter, QRectF(16, height // 2 - 10, 20, 20), shape)
            if self.isCheckable():
                paint_chevron(painter, QRectF(right + 11, height // 2 - 8, 16, 16), opened=self.isChecked())
            painter.setFont(font(strong=True))
            write(LAYERS[self.layer].title, TEXT_LEFT, word_left, shades.text)
            painter.setFont(font(strong=troubled))
            write(word_of(finding) if finding else _("Not checked yet"), word_left, sentence_left, ink)
            painter.setFont(font())
            write(self._sentence, sentence_left, source_left - 8, shades.text if troubled else shades.muted)
            painter.setFont(font(0.88))
            if source_left < right:
                write(self._source, source_left, right, shades.muted, Qt.AlignmentFlag.AlignRight)
        if finding:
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
        self._report: Report | None = None
        self._busy = False
        parts: list[QWidget] = []
        for layer, light in self.rows.items():
            light.toggled.connect(lambda _opened, layer=layer: self._toggle(layer))
            parts += [rule(), light, self._bodies[layer]]
        self.setLayout(column(*parts[1:], gap=0))
        self.painted = self.rows[
            Layer.BOOTSTRAP
        ].painted  # with a finding; the later rows may be scrolled away

    def show_report(self, report: Report | None, *, busy: bool = False) -> None:
        if report is self._report and busy == self._busy:
            return
        self._report, self._busy = report, busy
        for layer, light in self.rows.items():
            light.show_finding(report.diagnosis[layer] if report else None)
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
        from memlight.ui.light_body import LightBody

        slot = self._bodies[layer]
        if not (self._report and self.rows[layer].isChecked()):
            slot.put(None)
            return
        if not isinstance(body := slot.content, LightBody) or not body.still_fits(self._report):
            body = LightBody(self._report, layer, TEXT_LEFT, _widths(self.font().key())[0])
            body.moved.connect(self.moved)
            body.help_wanted.connect(self.help_wanted)
            slot.put(body)
        body.show_evidence(self._report, busy=self._busy)
