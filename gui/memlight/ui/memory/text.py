"""A memory file as readable text, with a margin that says which lines reach the agent."""

from bisect import bisect_right
from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from memlight.api.memory import REACHES, FileText, PageLine, Reach
from memlight.model.language import _
from memlight.model.plan import Place
from memlight.ui.memory.page_style import PageStyle
from memlight.ui.widgets.text_view import MARKED, TextView
from memlight.ui.widgets.theme import colours, font

_COLOURS = {
    Reach.ALWAYS: "good",
    Reach.SEARCH: "link",
    Reach.CUT: "bad",
    Reach.NEVER: "bad",
    Reach.UNKNOWN: "faint",
    Reach.STILL_THERE: "faint",
    Reach.GONE: "warn",
}
_MARGIN_SCALE = 0.85


class _Margin(QWidget):
    def __init__(self, text: "MarkedText") -> None:
        super().__init__(text)
        self._text = text
        self.setFont(font(_MARGIN_SCALE))
        self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, REACHES.values())) + 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the margin. A stretch that began further up is named again at the top."""
        above = None
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().muted))
            for line, area in self._text.lines_in_sight():
                reach = self._text.reach_of(line)
                painter.fillRect(
                    QRectF(self.width() - 9, area.top(), 3, area.height()), QColor(colour_of(reach))
                )
                height = self._text.fontMetrics().height()
                if reach is not above and area.bottom() >= height:
                    words = QRectF(0, max(area.top(), 0), self.width() - 18, height)
                    painter.drawText(
                        words, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, REACHES[reach]
                    )
                    above = reach


class MarkedText(TextView):
    pointed = Signal()

    def __init__(self) -> None:
        self._numbers: list[int] = []  # of the file's lines that are shown
        super().__init__(_("The file’s text"), name="memoryText")
        self.file: FileText | None = None
        self.place: Place | None = None  # the passage that is chosen
        self._lines: list[str] = []
        self.setFont(font())
        self._style = PageStyle(self.document(), self._page_line)
        self._margin = _Margin(self)
        self.setViewportMargins(self._margin.width(), 0, 0, 0)
        self.updateRequest.connect(lambda: self._margin.update())

    def show_file(self, file: FileText | None) -> None:
        earlier, self.file = self.file, file
        if not (
            file and earlier and (file.path, file.text, file.day) == (earlier.path, earlier.text, earlier.day)
        ):
            top = self.lines_in_sight()[0][0] if file and earlier and file.path == earlier.path else 1
            text = file.text.removeprefix("\ufeff") if file else ""
            self._lines = text.replace("\r\n", "\n").split("\n")
            self.show_text(self._as_page(file.page) if file and file.page else self._as_written(text))
            if top > 1:
                self.go_to(top + 2)
            self._choose(0, -1)
        self._margin.update()

    def _as_written(self, text: str) -> str:
        self._numbers = []
        return text

    def _as_page(self, page: Mapping[int, PageLine | None]) -> str:
        lines = {n: page[n] if n in page else PageLine(text) for n, text in enumerate(self._lines, 1)}
        self._numbers = [number for number, line in lines.items() if line]
        return "\n".join(line.text for line in lines.values() if line)

    def _page_line(self, block: int) -> PageLine | None:
        return self.file.page.get(self._line_of(block)) if self.file else None

    def _line_of(self, block: int) -> int:
        shown = super()._line_of(block)
        return self._numbers[min(max(shown, 1), len(self._numbers)) - 1] if self._numbers else shown

    def reach_of(self, line: int) -> Reach:
        stretches = self.file.stretches if self.file else ()
        index = bisect_right(stretches, line, key=lambda stretch: stretch[0])
        return stretches[index - 1][1] if index else Reach.UNKNOWN

    def point_at(self, first: int, last: int = 0) -> None:
        self.go_to(first)
        if first <= len(self._lines):
            self._choose(first, last or first)

    def first_line_with(self, words: str) -> int | None:
        wanted = words.casefold()
        return next((number for number, line in enumerate(self._lines, 1) if wanted in line.casefold()), None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._follow_cursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.textCursor().position()
        super().keyPressEvent(event)
        if self.textCursor().position() != before:
            self._follow_cursor()

    def _follow_cursor(self) -> None:
        first, last = self.selected_lines()
        if first <= len(self._lines):
            is_selection = self.textCursor().hasSelection() and last > first
            self._choose(first, last if is_selection else first)

    def _choose(self, first: int, last: int) -> None:
        """Chooses every passage that has text in these lines."""
        chosen = [
            each for each in (self.file.passages if self.file else ()) if each[0] <= last and first <= each[1]
        ]
        self.place = None
        self.shades.clear()
        if self.file and chosen:
            first, last = chosen[0][0], chosen[-1][1]
            shown = "\n".join(self._lines[first - 1 : last])
            self.place = Place(self.file.path, first, shown, tuple(pin for _first, _last, pin in chosen))
        self.shade(range(first, last + 1) if self.place else (), MARKED)
        self.pointed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inside = self.viewport().geometry()
        self._margin.setGeometry(
            inside.left() - self._margin.width(), inside.top(), self._margin.width(), inside.height()
        )


def colour_of(reach: Reach) -> str:
    return str(getattr(colours(), _COLOURS[reach]))
