"""Read-only views of a user's text: plain, with lines shaded, or as a coloured diff."""

import re
from collections.abc import Iterable
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QResizeEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from memlight.model.language import _
from memlight.ui.theme import font

# Translucent, so that they suit both themes and outlast a change between them.
ADDED, REMOVED, MARKED = "#2E22B573", "#33F0483E", "#335B7CFA"
_HUNK = re.compile(r"^@@ -(\d+).*")
# These would hide or reorder text that the operator vouches for, or start a line where OpenClaw sees none.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufdd0\ufdd1\U000e0000-\U000e007f]"
)


class TextView(QPlainTextEdit):
    """With `most_lines` it is as tall as its text, up to that many lines."""

    def __init__(self, title: str, text: str = "", *, most_lines: int = 0, name: str = "") -> None:
        super().__init__()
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
        self.show_text(text)

    def show_text(self, text: str) -> None:
        text = text.replace("\r\n", "\n").removesuffix("\n")
        self.setPlainText(_UNSEEN.sub(lambda match: f"‹U+{ord(match[0]):04X}›", text))
        self._fit()

    def shade(self, lines: Iterable[int], colour: str | None) -> None:
        """Lines count from 1. No colour takes the shade off."""
        shading = QTextBlockFormat()
        if colour:
            shading.setBackground(QColor(colour))
        document = self.document()
        cursor = QTextCursor(document)
        cursor.beginEditBlock()
        present = sorted(line for line in lines if 1 <= line <= document.blockCount())
        for _offset, group in groupby(enumerate(present), lambda pair: pair[1] - pair[0]):
            run = [line for _index, line in group]
            cursor.setPosition(document.findBlockByNumber(run[0] - 1).position())
            cursor.setPosition(
                document.findBlockByNumber(run[-1] - 1).position(), QTextCursor.MoveMode.KeepAnchor
            )
            cursor.setBlockFormat(shading)
        cursor.endEditBlock()

    def go_to(self, line: int) -> None:
        block = self.document().findBlockByNumber(max(0, line - 3))
        if block.isValid():
            self.setTextCursor(QTextCursor(block))
            self.verticalScrollBar().setValue(block.firstLineNumber())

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


def diff_view(title: str, diff: str, most_lines: int = 14) -> TextView:
    """A unified diff, with its headers put into words."""
    lines = diff.split("\n")
    heading: list[str] = []
    if diff.startswith("--- ") and len(lines) > 1:
        old, new = (line[4:] for line in lines[:2])
        heading, lines = [old if old == new else f"{old} → {new}"], lines[2:]
    lines = [
        _HUNK.sub(lambda hunk: _("From line {n}:").format(n=max(1, int(hunk[1]))), line) for line in lines
    ]
    view = TextView(title, "\n".join(heading + lines), most_lines=most_lines, name="diff")
    for sign, colour in (("+", ADDED), ("-", REMOVED)):
        view.shade((n for n, line in enumerate(lines, len(heading) + 1) if line.startswith(sign)), colour)
    return view
