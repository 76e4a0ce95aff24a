"""Draws a page's headings and emphasis. No text is read as markup, so nothing can hide or be fetched."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QFont, QFontDatabase, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from memlight.api.memory import PageLine, Style
from memlight.ui.widgets.theme import font

_SCALES = {Style.TITLE: 1.35, Style.HEADING: 1.12}
# Legible on a light page and on a dark one, so that it outlasts a change of theme.
_ASIDE = "#858B98"


def _apply(style: Style, look: QTextCharFormat) -> None:
    if style in _SCALES:
        look.setFontPointSize(font(_SCALES[style]).pointSizeF())
    match style:
        case Style.TITLE | Style.HEADING | Style.STRONG:
            look.setFontWeight(QFont.Weight.DemiBold)
        case Style.EMPHASIS:
            look.setFontItalic(True)
        case Style.STRUCK:
            look.setFontStrikeOut(True)
        case Style.CODE:
            look.setFontFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()])
        case Style.ASIDE:
            look.setForeground(QColor(_ASIDE))


class PageStyle(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, line_at: Callable[[int], PageLine | None]) -> None:
        super().__init__(document)
        self._line_at = line_at

    def highlightBlock(self, text: str) -> None:
        line = self._line_at(self.currentBlock().blockNumber())
        # A line that is shown in pieces, or with unseen characters spelled out, stays plain.
        for start, end, style in line.styles if line and line.text == text else ():
            first, last = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in (start, end))
            look = self.format(first)
            _apply(style, look)
            self.setFormat(first, last - first, look)
