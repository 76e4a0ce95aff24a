"""The small parts that every screen is built from. None of them reads its text as markup."""

import html
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Literal, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from memlight.model.language import _
from memlight.model.visible import one_line, visible
from memlight.ui.widgets.theme import font

STRETCH = None
GUTTER = 12  # the width of a scroll bar in the style sheet
Part = QWidget | QLayout | int | None  # a number is a gap
Margins = tuple[int, int, int, int]
Box = TypeVar("Box", bound=QBoxLayout)
Widget = TypeVar("Widget", bound=QWidget)
TOP = Qt.AlignmentFlag.AlignTop
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _Label(QLabel):
    """A label whose text cannot hide or reorder anything, nor start a line unless it `has_lines`."""

    has_lines = False

    def setText(self, text: str) -> None:
        super().setText(visible(text) if self.has_lines else one_line(text))


def label(
    text: str = "",
    *,
    scale: float = 1,
    strong: bool = False,
    muted: bool = False,
    wrap: bool = True,
    lines: bool = False,
    name: str = "",
) -> QLabel:
    made = _Label()
    made.has_lines = lines
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setObjectName(name)
    if wrap:
        made.setWordWrap(True)
        made.setMinimumWidth(1)  # one very long word must not widen the window
    if muted:
        made.setProperty("tone", "muted")
    if strong or scale != 1:
        made.setFont(font(scale, strong=strong))
    return made


def struck(text: str, name: str = "") -> QLabel:
    """A label for words that were taken out."""
    made, face = label(text, muted=True, name=name), QFont(font())
    face.setStrikeOut(True)
    made.setFont(face)
    made.setAccessibleName(_("Before: {text}", text=made.text()))
    return made


def named(widget: Widget, name: str, spoken: str = "") -> Widget:
    """Gives one of Qt's widgets its name for tests and the style sheet, and one for screen readers."""
    widget.setObjectName(name)
    if spoken:
        widget.setAccessibleName(spoken)
    return widget


def say(target: QLabel, text: str) -> None:
    """Sets a label's text, and hides the label if that is empty."""
    target.setText(text)
    target.setVisible(bool(text))


def plain_tip(*lines: str) -> str:
    """A tooltip as escaped markup, since Qt would otherwise guess whether it is markup."""
    text = "\n".join(map(one_line, filter(None, lines)))
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>'


def no_mnemonic(text: str) -> str:
    return one_line(text).replace("&", "&&")


class Button(QPushButton):
    """A button that takes the focus from the keyboard only, so its ring shows only then."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        *,
        kind: Literal["plain", "accent", "link"] = "plain",
        name: str = "",
    ) -> None:
        super().__init__(text)
        self.setObjectName(name)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def set_kind(self, kind: Literal["plain", "accent"]) -> None:
        if kind != self.property("kind"):
            self.setProperty("kind", kind)
            self.setStyleSheet(f"/* {kind} */")  # only a new sheet makes Qt look at the property again

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


class SearchBox(QLineEdit):
    """A search field. Escape empties it, and only then goes on to close a dialog."""

    downward = Signal()

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.setProperty("kind", "search")
        self.setPlaceholderText(hint)
        self.setAccessibleName(hint)
        self.setMaxLength(500)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance(self.placeholderText()) + 56, super().sizeHint().height()
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        elif event.key() in (Qt.Key.Key_Down, *ENTER_KEYS):
            self.downward.emit()
        else:
            super().keyPressEvent(event)


def _fill(box: Box, parts: tuple[Part, ...], gap: int, margins: Margins) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def column(*parts: Part, gap: int = 8, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins)


def row(*parts: Part, gap: int = 8, margins: Margins = (0, 0, 0, 0), grow: int | None = None) -> QHBoxLayout:
    """A horizontal layout. `grow` is the index of the part that takes the spare width."""
    box = _fill(QHBoxLayout(), parts, gap, margins)
    if grow is not None:
        box.setStretch(grow, 1)
    return box


def panel(layout: QLayout, kind: Literal["", "card", "notice"] = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("kind", kind)
    frame.setLayout(layout)
    return frame


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("kind", "rule")
    line.setFixedHeight(1)
    return line


def ruled(parts: Iterable[Part]) -> list[Part]:
    """The parts, with a rule between each two."""
    return [each for part in parts for each in (rule(), part)][1:]


def card(parts: Iterable[Part]) -> QFrame:
    return panel(column(*ruled(parts), gap=0), "card")


def table(*pairs: tuple[str, str], first_column: int = 0) -> QGridLayout:
    """A grid of names and sentences. A pair with no sentence is left out."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(8)
    grid.setColumnMinimumWidth(0, max(0, first_column - grid.horizontalSpacing()))
    grid.setColumnStretch(1, 1)
    for index, (name, sentence) in enumerate(pair for pair in pairs if pair[1]):
        grid.addWidget(label(name, muted=True, wrap=False), index, 0, TOP)
        grid.addWidget(label(sentence, lines=True), index, 1)
    return grid


def busy_bar() -> QProgressBar:
    bar = QProgressBar()
    bar.setRange(0, 0)
    bar.setTextVisible(False)
    bar.setFixedHeight(4)
    return bar


def scrolling(content: QWidget) -> QScrollArea:
    """A scroll area whose bar always has its room, and is invisible while idle.

    A width that depended on the bar would rewrap the text, which can take the bar away again, without end.
    """
    area = QScrollArea()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda _least, most: bar.setEnabled(most > 0))
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Slot(QWidget):
    """Holds one widget at a time, and no room while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.content: QWidget | None = None
        self._box = column()
        self.setLayout(self._box)
        self.hide()

    def put(self, content: QWidget | None) -> None:
        if self.content:
            self._box.removeWidget(self.content)
            self.content.hide()
            self.content.deleteLater()
        self.content = content
        if content:
            self._box.addWidget(content)
            content.show()
        self.setVisible(content is not None)
        if content:
            order_tabs(self.window())


def order_tabs(window: QWidget) -> None:
    """Orders the tab stops by the layout, since Qt goes by the order in which widgets were made."""
    for first, second in pairwise(_tab_stops(window)):
        QWidget.setTabOrder(first, second)


def _tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for index in range(part.count()):
            if item := part.itemAt(index):
                yield from _tab_stops(item.widget() or item.layout())
    elif isinstance(part, QScrollArea):
        yield from _tab_stops(part.widget())
    elif part is not None:
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        else:
            yield from _tab_stops(part.layout())
