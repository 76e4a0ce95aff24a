"""Read-only views of a user's text: plain, with lines shaded, or as a coloured diff."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from PySide6.QtCore import QMimeData, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFontDatabase, QPainter, QPaintEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from memlight.model.language import _
from memlight.model.visible import UNSEEN
from memlight.ui.widgets.theme import font

# Translucent, so that they suit both themes and outlast a change between them.
ADDED, REMOVED, MARKED = "#2E22B573", "#33F0483E", "#335B7CFA"
_PART_CHARS, _PART_LINES = 15_000, 600
LONGEST_BLOCK = 4_000
_HUNK = re.compile(r"^@@ -(\d+).*")
_NEW_START = re.compile(r"@@ \S+ \+(\d+)")


def _spelled_out(text: str) -> str:
    return text if text.isprintable() else re.sub(UNSEEN, lambda found: f"‹U+{ord(found[0]):04X}›", text)


class TextView(QPlainTextEdit):
    """Read-only text. With `most_lines` it is as tall as its text, up to that many lines."""

    def __init__(self, title: str, text: str = "", *, most_lines: int = 0, name: str = "") -> None:
        super().__init__()
        # Met first through `viewport()`, it has PySide load every class of widget to learn its type.
        self.findChild(QWidget, "qt_scrollarea_viewport")
        self._most_lines = most_lines
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setProperty("kind", "well" if most_lines else "")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPointSizeF(font(0.92).pointSizeF())
        self.setFont(fixed)
        self._filler = QTimer(self, singleShot=True, interval=1)
        self._filler.timeout.connect(self._add_part)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        """Shows a text. A long one is added a part at a time, so that the window never stalls."""
        self._text, self._shown = text.replace("\r\n", "\n").removesuffix("\n"), 0
        self._blocks = 0
        self._continuations: list[int] = []  # the blocks that carry on the line of the block before
        self._wanted_line: int | None = None
        self.shades: dict[int, str] = {}
        self.setPlainText(self._next_part())
        self._fit()

    def _next_part(self) -> str:
        blocks: list[str] = []
        size = 0
        while self.is_filling and size < _PART_CHARS and len(blocks) < _PART_LINES:
            blocks.append(_spelled_out(self._next_block()))
            size += len(blocks[-1])
        if self.is_filling:
            self._filler.start()
        return "\n".join(blocks)

    def _next_block(self) -> str:
        """The next line, or a piece of a very long one, which Qt would lay out in one go."""
        start = self._shown
        line = self._text[start : start + LONGEST_BLOCK + 1].partition("\n")[0]
        self._blocks += 1
        if len(line) <= LONGEST_BLOCK:
            self._shown += len(line) + 1
            return line
        self._shown += line.rfind(" ", LONGEST_BLOCK // 2, LONGEST_BLOCK) + 1 or LONGEST_BLOCK
        self._continuations.append(self._blocks)
        return self._text[start : self._shown]

    def _add_part(self) -> None:
        if not self.is_filling:  # a shorter text has taken its place
            return
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText("\n" + self._next_part())
        if self._wanted_line:
            self.go_to(self._wanted_line)

    @property
    def is_filling(self) -> bool:
        return self._shown <= len(self._text)

    def _line_of(self, block: int) -> int:
        return block + 1 - bisect_right(self._continuations, block)

    def selected_lines(self) -> tuple[int, int]:
        """The first and the last selected line, counted from 1."""
        cursor, document = self.textCursor(), self.document()
        first, last = (document.findBlock(at) for at in (cursor.selectionStart(), cursor.selectionEnd() - 1))
        return self._line_of(first.blockNumber()), self._line_of(last.blockNumber())

    def createMimeDataFromSelection(self) -> QMimeData:
        """Copies the selection. A line that is shown in pieces is copied whole."""
        # Qt's own object, emptied: one made in Python and left on the clipboard crashes the app at exit.
        cursor, data = self.textCursor(), super().createMimeDataFromSelection()
        data.text()  # it fills itself at the first reading
        data.clear()
        first = self.document().findBlock(cursor.selectionStart()).blockNumber()
        start, *rest = cursor.selectedText().split("\u2029")
        joined = set(self._continuations)
        data.setText(
            start + "".join((text if n in joined else f"\n{text}") for n, text in enumerate(rest, first + 1))
        )
        return data

    def shade(self, lines: Iterable[int], colour: str | None) -> None:
        """Shades lines, counted from 1. No colour takes the shade off."""
        self.shades.update(dict.fromkeys(lines, colour or ""))
        self.viewport().update()

    def go_to(self, line: int) -> None:
        number = bisect_left(range(self._blocks), line, key=self._line_of)
        block = self.document().findBlockByNumber(max(0, number - 2) if number < self._blocks else -1)
        self._wanted_line = None if block.isValid() else line
        if block.isValid():
            self.setTextCursor(QTextCursor(block))
            bar = self.verticalScrollBar()
            bar.setValue(block.firstLineNumber())
            if self.is_filling and bar.value() < block.firstLineNumber():  # too little below it yet
                self._wanted_line = line

    def lines_in_sight(self) -> list[tuple[int, QRectF]]:
        found: list[tuple[int, QRectF]] = []
        block = self.firstVisibleBlock()
        while block.isValid():
            area = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if area.top() > self.viewport().height() and found:
                break
            found.append((self._line_of(block.blockNumber()), area))
            block = block.next()
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the shades of the lines in sight only, however many there are."""
        with QPainter(self.viewport()) as painter:
            for line, area in self.lines_in_sight():
                if colour := self.shades.get(line):
                    area.setRight(self.viewport().width())
                    painter.fillRect(area, QColor(colour))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        if not self._most_lines:
            return
        document = self.document()
        layout = document.documentLayout()
        blocks = (document.findBlockByNumber(n) for n in range(min(document.blockCount(), self._most_lines)))
        height = sum(layout.blockBoundingRect(block).height() for block in blocks)
        self.setFixedHeight(int(min(height, self._most_lines * self.fontMetrics().lineSpacing())) + 18)


def added_lines(diff: str) -> list[int]:
    """Where a unified diff's new lines stand in the new text, counted from 1."""
    added, number = [], 0
    for line in diff.split("\n"):
        if hunk := _NEW_START.match(line):
            number = int(hunk[1])
        elif not line.startswith("-"):
            added += [number] if line.startswith("+") else []
            number += 1
    return added


def _spaced(line: str) -> str:
    """Sets a diff's sign apart from the text, where it would pass for a list mark."""
    if hunk := _HUNK.match(line):
        return _("From line {n}:", n=max(1, int(hunk[1])))
    return f"{line[0]}  {line[1:]}" if line.startswith(("+", "-", " ")) else line


def diff_view(title: str, diff: str, most_lines: int = 14) -> TextView:
    """A unified diff, with its headers put into words."""
    lines = diff.split("\n")
    heading: list[str] = []
    if diff.startswith("--- ") and len(lines) > 1:
        old, new = (line[4:] for line in lines[:2])
        heading, lines = [old if old == new else f"{old} → {new}"], lines[2:]
    lines = [_spaced(line) for line in lines]
    view = TextView(title, "\n".join(heading + lines), most_lines=most_lines, name="diff")
    for sign, colour in (("+", ADDED), ("-", REMOVED)):
        view.shade((n for n, line in enumerate(lines, len(heading) + 1) if line.startswith(sign)), colour)
    return view
