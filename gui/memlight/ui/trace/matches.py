"""The passages that fit the typed words or come close, best first."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from memlight.api.memory import Match
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.widgets.basic import plain_tip
from memlight.ui.widgets.theme import colours, font

_PLACE, _IS_CLOSE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_ROWS_IN_SIGHT = 5
Index = QModelIndex | QPersistentModelIndex


def _place(match: Match) -> str:
    where = _("{path}, line {line}", path=one_line(match.path), line=match.start_line)
    return _("{where}, in another folder", where=where) if match.folder else where


class _Painter(QStyledItemDelegate):
    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        shades, area = colours(), option.rect.adjusted(12, 0, -12, 0)
        line = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.row() == self._view.currentRow():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shades.selected))
            painter.drawRoundedRect(QRectF(option.rect), 6, 6)
        painter.setFont(font(0.92))
        painter.setPen(QColor(shades.muted))
        place = painter.fontMetrics().elidedText(
            index.data(_PLACE), Qt.TextElideMode.ElideMiddle, area.width() // 2
        )
        painter.drawText(area, line | Qt.AlignmentFlag.AlignRight, place)
        room = area.width() - painter.fontMetrics().horizontalAdvance(place) - 20
        painter.setFont(font())
        painter.setPen(QColor(shades.muted if index.data(_IS_CLOSE) else shades.text))
        painter.drawText(
            area, line, painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, room)
        )
        painter.restore()


class MatchList(QListWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._matches: Sequence[Match] = ()
        self.setObjectName("matches")
        self.setAccessibleName(_("Matching passages"))
        self.setItemDelegate(_Painter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self.chosen)

    @property
    def match(self) -> Match | None:
        return self._matches[self.currentRow()] if self.currentRow() >= 0 else None

    def show_matches(self, fitting: Sequence[Match], close: Sequence[Match] = ()) -> None:
        """Chooses the first that fits. One that is only close is for the owner to choose."""
        self._matches = matches = (*fitting, *close)
        self.blockSignals(True)
        self.clear()
        for match in matches:
            text = one_line(" ".join(match.text[:600].split()).removeprefix("- "))
            item = QListWidgetItem(text, self)
            item.setData(_IS_CLOSE, self.count() > len(fitting))
            item.setData(_PLACE, _place(match))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, _place(match))
            item.setToolTip(plain_tip(text, str(match.folder or "")))
        self.setCurrentRow(0 if fitting else -1)
        self.setVisible(bool(matches))
        self.blockSignals(False)
        self.setFixedHeight(min(len(matches), _ROWS_IN_SIGHT) * self.sizeHintForRow(0) + 8)
