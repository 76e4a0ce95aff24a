"""The list of memory files. It copes with years of notes."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from memlight.api.memory import REACHES, MemoryFile, Reach
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.memory.text import colour_of
from memlight.ui.widgets.theme import colours, font

Index = QModelIndex | QPersistentModelIndex


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "FileList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        file, shades, area = self._view.files[index.row()], colours(), option.rect.adjusted(10, 5, -8, -5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if index == self._view.currentIndex():
            painter.setBrush(QColor(shades.selected))
            painter.drawRoundedRect(QRectF(option.rect), 6, 6)
        painter.setBrush(QColor(colour_of(file.reach)))
        painter.drawEllipse(QRectF(area.left(), area.bottom() - option.fontMetrics.height() / 2 - 2, 7, 7))
        painter.setPen(QColor(shades.text))
        name = option.fontMetrics.elidedText(
            one_line(file.path).removeprefix("memory/"), Qt.TextElideMode.ElideMiddle, area.width()
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextSingleLine, name)
        painter.setFont(font(0.85))
        painter.setPen(QColor(shades.muted))
        word = _("Partly cut off") if file.reach is Reach.CUT else REACHES[file.reach]
        painter.drawText(area.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignBottom, word)
        painter.restore()


class FileList(QListView):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.files: Sequence[MemoryFile] = ()
        self._names = QStringListModel(self)  # for screen readers; it never calls into Python
        self.setObjectName("memoryFiles")
        self.setAccessibleName(_("Memory files"))
        self.setModel(self._names)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self.chosen)

    @property
    def path(self) -> str | None:
        return self.files[self.currentIndex().row()].path if self.currentIndex().isValid() else None

    def show_files(self, files: Sequence[MemoryFile], wanted: str | None) -> None:
        self.blockSignals(True)
        if files != self.files:
            self.files = files
            self._names.setStringList([f"{one_line(file.path)}, {REACHES[file.reach]}" for file in files])
        row = next((row for row, file in enumerate(files) if file.path == wanted), 0)
        self.setCurrentIndex(self._names.index(row))
        self.blockSignals(False)
