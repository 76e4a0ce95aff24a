"""What clutters or endangers the memory, each with its place, its gain and its repair."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from memlight.api.memory import KINDS, Suggestion, SuggestionKind
from memlight.api.next_steps import Repair
from memlight.model.language import _, ngettext
from memlight.model.plan import Choices, Place
from memlight.model.vocabulary import Action
from memlight.ui.widgets.basic import STRETCH, Button, Slot, card, column, label, panel, row, scrolling
from memlight.ui.widgets.disclosure import more_row

MOST_FETCHED = 500
_AT_A_TIME = 12


class ReviewPane(QWidget):
    moved = Signal(object)
    shown = Signal(object)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._found: tuple[Suggestion, ...] | None = None
        self._title = label(_("Looking through the memory…"), strong=True, name="reviewCount")
        self._all = Button(
            _("Tidy up…"), lambda: self.moved.emit(Repair(Action.TIDY_MEMORY)), kind="accent", name="tidy"
        )
        self._all.hide()
        self._list = Slot()
        back = Button(_("Back to the text"), self.left.emit, kind="link", name="leaveReview")
        self.setLayout(
            column(row(self._title, back, self._all, grow=0), scrolling(panel(column(self._list, STRETCH))))
        )

    def say(self, sentence: str) -> None:
        self._title.setText(sentence)

    def show_suggestions(self, found: tuple[Suggestion, ...]) -> None:
        if found == self._found:
            return
        self._found = found
        count = ngettext("{n} suggestion", "{n} suggestions", len(found))
        if len(found) == MOST_FETCHED:
            count = _("The first {n} suggestions")
        self.say(count if found else _("No repeats, no scraps, and nothing that looks like a key."))
        self._all.setVisible(any(each.kind is not SuggestionKind.SECRET for each in found))
        self._show(found, _AT_A_TIME)

    def _show(self, found: tuple[Suggestion, ...], most: int) -> None:
        more = more_row(len(found) - most, lambda: self._show(found, most + _AT_A_TIME))
        self._list.put(card([*map(self._row, found[:most]), *more]) if found else None)

    def _row(self, found: Suggestion) -> QWidget:
        place = _("{path}, line {line}", path=found.path, line=found.first_line)
        heading = row(
            label(KINDS[found.kind], strong=True, wrap=False), label(place, scale=0.92, muted=True), grow=1
        )
        words = column(
            heading, label(found.text, name="suggestion"), label(found.gain, scale=0.92, muted=True), gap=3
        )
        if found.kind is SuggestionKind.SECRET:
            title, at = _("Forget it for good…"), Place(found.path, found.first_line, pins=found.pins)
            repair = Repair(Action.FORGET_PASSAGE, choices=Choices(at=at))
        else:
            title = _("Take it out…")
            repair = Repair(Action.TIDY_MEMORY, choices=Choices(many=frozenset([found.key])))
        line = row(words, grow=0, margins=(16, 11, 12, 11))
        for button in (
            Button(_("Show"), lambda: self.shown.emit(found), kind="link", name="showSuggestion"),
            Button(title, lambda: self.moved.emit(repair), name=f"fix-{found.kind}"),
        ):
            line.addWidget(button, 0, Qt.AlignmentFlag.AlignVCenter)
        return panel(line)
