"""A line that opens to show more. What it holds is built only when it is opened."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from memlight.model.language import _
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, column, row


def more_row(left: int, show_more: Callable[[], object]) -> list[Part]:
    """The last row of a list that is shown a part at a time, or none if nothing is `left`."""
    if left <= 0:
        return []
    more = Button(_("Show more ({n} left)", n=left), show_more, kind="link", name="more")
    return [row(more, STRETCH, margins=(10, 6, 10, 6))]


class Disclosure(QWidget):
    def __init__(self, title: str, build: Callable[[], QWidget], *, name: str) -> None:
        super().__init__()
        self._title, self._slot = title, Slot()
        self._button = Button("", kind="link", name=name)
        self._button.setCheckable(True)
        self._button.setAccessibleName(title)
        self._button.toggled.connect(self._toggle)
        self.setLayout(column(row(self._button, STRETCH), self._slot, gap=6))
        self.fill_with(build)

    def open(self) -> None:
        self._button.setChecked(True)

    def fill_with(self, build: Callable[[], QWidget]) -> None:
        self._build = build
        is_open = self._button.isChecked()
        self._button.setText(f"{'▾' if is_open else '▸'}  {self._title}")
        self._slot.put(build() if is_open else None)

    def _toggle(self) -> None:
        self.fill_with(self._build)
        window = self.window()
        if hasattr(window, "grow"):  # a sheet makes room
            window.grow()
