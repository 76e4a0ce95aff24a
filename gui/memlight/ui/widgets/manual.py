"""The user manual that ships with the app, and a view that shows its pages with their pictures."""

import re

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QImage, QPaintEvent, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from memlight.bundled import MANUAL
from memlight.model.language import _
from memlight.ui.widgets.theme import colours

_FRONT_PAGE = "README.md"
_MARGIN = 18
_STYLE = """
h1 {{ font-size: x-large; font-weight: 600; }}
h2 {{ font-size: large; font-weight: 600; margin: 22px 0 0; }}
p, ol, ul, table {{ margin-top: 10px; margin-bottom: 0; }}
li {{ margin-bottom: 4px; }}
a {{ color: {link}; }}
strong {{ font-weight: 600; }}
table {{ border-collapse: collapse; }}
th {{ color: {muted}; font-weight: 400; text-align: left; }}
th, td {{ padding: 6px 14px 6px 0; border-bottom: 1px solid {line}; }}
"""


def pages() -> dict[str, tuple[str, str]]:
    """Each page's title and HTML by its file's name, in the order in which the front page links to them."""
    markdown = MarkdownIt("commonmark").enable("table")
    linked = re.findall(r"\]\(([\w-]+\.md)\)", (MANUAL / _FRONT_PAGE).read_text("utf-8"))
    texts = {name: (MANUAL / name).read_text("utf-8") for name in (_FRONT_PAGE, *linked)}
    return {
        name: (text.partition("\n")[0].lstrip("# "), markdown.render(text)) for name, text in texts.items()
    }


class PageView(QTextBrowser):
    """Shows a page of the manual. It follows no link by itself."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("helpText")
        self.setAccessibleName(_("Help text"))
        self.setOpenLinks(False)
        self.document().setDocumentMargin(_MARGIN)
        self._html, self._colours = "", colours()
        self._pictures: dict[str, QImage] = {}

    def show_page(self, html: str) -> None:
        self._html, self._colours = html, colours()
        self.document().setDefaultStyleSheet(_STYLE.format_map(colours()._asdict()))
        names = re.findall(r'<img src="(.*?)"', html)
        self._pictures = {name: QImage(str(MANUAL / name)) for name in names}
        self.setHtml(html)
        self._fit_pictures()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._colours is not colours():  # a page keeps the colours that it was made with
            QTimer.singleShot(0, self, lambda: self.show_page(self._html))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_pictures()

    def _fit_pictures(self) -> None:
        """Scales the pictures to the page, which Qt would do coarsely or not at all."""
        document, ratio = self.document(), self.devicePixelRatioF()
        # Room is left for the scroll bar, or its coming and going would change the width again.
        room = self.width() - 3 * _MARGIN - self.verticalScrollBar().sizeHint().width()
        for name, picture in self._pictures.items():
            fitted = picture.scaledToWidth(
                round(max(room, 1) * ratio), Qt.TransformationMode.SmoothTransformation
            )
            fitted.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), fitted)
        document.markContentsDirty(0, document.characterCount())
