"""Sentences that stay above the verdict, each with its own buttons."""

from functools import partial

from PySide6.QtWidgets import QWidget

from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.widgets.basic import Button, Part, Slot, column, label, panel, row
from memlight.ui.widgets.measures import PAGE_MARGIN
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.looks import Shape

_MOST_NOTICES = 5


class Banners(QWidget):
    """Shows one banner for each topic: a newer one takes the place of the older."""

    def __init__(self) -> None:
        super().__init__()
        self._slots: dict[str, Slot] = {}
        self._told: set[str] = set()
        self._notices: list[str] = []
        self._column = column(margins=(PAGE_MARGIN, 12, PAGE_MARGIN, 0), gap=6)
        self.setLayout(self._column)
        self.hide()

    def put(self, topic: str, words: str, *buttons: Button, shape: Shape | None = None) -> None:
        if topic not in self._slots:
            self._slots[topic] = Slot()
            self._column.addWidget(self._slots[topic])
        icon: list[Part] = [ShapeView(18, shape), 2] if shape else []
        text = label(words, lines=topic == "banner", name=topic)
        line = row(*icon, text, *buttons, grow=len(icon), margins=(16, 7, 10, 7))
        self._slots[topic].put(panel(line, "notice"))
        self.show()

    def remove(self, topic: str) -> None:
        if topic in self._slots:
            self._slots[topic].put(None)
            self.setVisible(any(slot.content for slot in self._slots.values()))

    def dismiss_button(self, topic: str) -> Button:
        return Button(_("Dismiss"), partial(self.remove, topic), kind="link", name=f"dismiss-{topic}")

    def notice(self, sentence: str) -> None:
        """Stays until it is dismissed. The same words are shown only once."""
        if sentence not in self._told:
            self._told.add(sentence)
            self._notices.append(one_line(sentence))
            self._show_notices()

    def _show_notices(self) -> None:
        if self._notices:
            dismiss = Button(_("Dismiss"), self._dismiss_notices, kind="link", name="dismiss")
            self.put("banner", "\n".join(self._notices[:_MOST_NOTICES]), dismiss)
        else:
            self.remove("banner")

    def _dismiss_notices(self) -> None:
        del self._notices[:_MOST_NOTICES]
        self._show_notices()
