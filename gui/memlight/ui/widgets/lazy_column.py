"""A long column of widgets that is built a few at a time, so that the window never stalls."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from memlight.ui.widgets.basic import column, order_tabs

_AT_A_TIME = 3
Rows = Mapping[str, Callable[[], QWidget]]


class LazyColumn(QWidget):
    """A row whose key it had before is kept as it is, and so is the place to which the owner has scrolled."""

    def __init__(self) -> None:
        super().__init__()
        self._column = column(gap=6)
        self.setLayout(self._column)
        self._rows: Rows = {}
        self._built: dict[str, QWidget] = {}
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._build_some)

    @property
    def is_filling(self) -> bool:
        return len(self._built) < len(self._rows)

    def show_rows(self, rows: Rows) -> None:
        self._rows = rows
        for key in self._built.keys() - rows.keys():
            gone = self._built.pop(key)
            self._column.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        self._build_some()

    def _build_some(self) -> None:
        built = 0
        for index, (key, build) in enumerate(self._rows.items()):
            if key not in self._built:
                if built == _AT_A_TIME:
                    self._timer.start()
                    return
                self._built[key], built = build(), built + 1
            if self._column.indexOf(widget := self._built[key]) != index:
                self._column.removeWidget(widget)
                self._column.insertWidget(index, widget)
                widget.show()
        order_tabs(self.window())
