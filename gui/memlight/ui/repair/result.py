"""How a repair ended: the outcome, the words and lights that changed, and what can be done next."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.next_steps import Repair
from memlight.api.repairs import EditedWords, RepairResult
from memlight.api.report import CheckResult
from memlight.model.language import _
from memlight.model.vocabulary import Outcome
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.repair.comparison import comparison
from memlight.ui.widgets.basic import Button, column, label, panel, struck
from memlight.ui.widgets.chat_story import MARGINS
from memlight.ui.wording.findings import title_of
from memlight.ui.wording.looks import Shape

OUTCOMES = {
    Outcome.REPAIRED: (_("Done, and confirmed"), Shape.PASS),
    Outcome.NOT_REPAIRED: (_("That did not repair it"), Shape.FAIL),
    Outcome.UNVERIFIED: (_("Done, but not confirmed"), Shape.UNKNOWN),
}


def _words_card(words: EditedWords) -> QWidget:
    removed = (struck(text, "removedWords") for text in words.removed)
    added = (label(text, name="addedWords") for text in words.added)
    return panel(column(*removed, *added, gap=4, margins=MARGINS), "card")


class ResultSheet(Sheet):
    next_wanted = Signal(Repair)
    undo_wanted = Signal()

    def __init__(self, parent: QWidget, title: str = "") -> None:
        super().__init__(parent, "repair", title, width=820)
        self.ending: RepairResult | None = None

    def show_result(
        self, before: CheckResult, result: RepairResult, words: EditedWords | None = None
    ) -> None:
        self.ending = result
        title, shape = OUTCOMES[result.outcome]
        # Beyond two sentences, a paragraph would hide the places that each of them names.
        lead = result.sentences if len(result.sentences) <= 2 else result.sentences[:1]
        parts = [terms_card(result.sentences[1:])] if lead != result.sentences else []
        if words and (words.removed or words.added):
            parts.insert(0, _words_card(words))
        self.set_heading(title, " ".join(lead), shape)
        self.set_page(*parts, comparison(before, result.after))
        undo = Button(_("Undo…"), self._undo, name="undo") if result.can_undo else None
        if following := result.next_step:
            text = _("Next: {repair}", repair=title_of(following))
            onward = Button(text, partial(self._go_on, following), kind="accent", name="next")
            self.set_buttons(self.cancel_button(_("Close")), onward, left=undo)
        elif result.outcome is Outcome.NOT_REPAIRED:
            self.set_buttons(self.cancel_button(_("Close")), left=undo)
        else:
            self.set_buttons(Button(_("Done"), self.reject, kind="accent", name="cancel"), left=undo)
        self.fit()

    def _go_on(self, following: Repair) -> None:
        self.accept()
        self.next_wanted.emit(following)

    def _undo(self) -> None:
        self.accept()
        self.undo_wanted.emit()
