"""A plan as the owner sees it before saying yes."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from memlight.api.repairs import Preview
from memlight.model.language import _
from memlight.model.plan import (
    Choices,
    Curation,
    EditText,
    FolderReview,
    Form,
    PickMany,
    PickOne,
    Pointed,
    Review,
)
from memlight.ui.repair.curation import CurationView
from memlight.ui.repair.decision_form import DecisionView
from memlight.ui.repair.folder_review import FolderReviewView
from memlight.ui.repair.forms import EditTextView, FormView, PickManyView, PickOneView, PointedView
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, card, column, label, named, panel, row
from memlight.ui.widgets.disclosure import Disclosure, more_row
from memlight.ui.widgets.text_view import MARKED, TextView, added_lines, diff_view

_OPEN_STEPS = 4
_STEPS_AT_A_TIME = 25
_AVOIDING = _(
    "To keep this from happening again, ask the agent to make changes, or make them here in Memlight. "
    "An edit in any other program puts the file at risk again."
)


def _view(form: Form) -> FormView:
    match form:
        case PickOne():
            return PickOneView(form)
        case PickMany():
            return PickManyView(form)
        case Pointed():
            return PointedView(form)
        case Curation():
            return CurationView(form)
        case FolderReview():
            return FolderReviewView(form)
        case EditText():
            return EditTextView(form)
        case _:
            return DecisionView(form)


def _review(review: Review) -> list[Part]:
    text = TextView(review.name, review.text, most_lines=12, name="reviewText")
    advice = _("The agent will follow whatever it says. Look for anything that you did not intend.")
    changes: list[Part] = []
    if review.changes:
        title = _("What changed since OpenClaw last trusted it")
        changes = [Disclosure(title, partial(diff_view, title, review.changes, 8), name="showChanges")]
        if new := added_lines(review.changes):
            text.shade(new, MARKED)
            text.go_to(new[0])
            advice += " " + _("The marked lines are new or changed.")
    elif not review.trusted_now:
        advice += " " + _("Memlight cannot tell which lines have changed, so read all of it.")
    heading = label(_("Is all of {name} yours?", name=review.name), strong=True)
    return [heading, label(advice, muted=True, name="advice"), text, *changes]


class _StepView(QWidget):
    def __init__(self, number: int, title: str, diff: str, *, opened: bool) -> None:
        super().__init__()
        self._title, self._diff, self._slot = title, diff, Slot()
        parts: list[Part] = [label(f"{number}.", muted=True, wrap=False), label(title, name="stepTitle")]
        if diff and not opened:
            parts.append(Button(_("Show the change"), self._toggle, kind="link", name="showChange"))
        self.setLayout(column(row(*parts, grow=1), self._slot, margins=(16, 11, 16, 11)))
        if diff and opened:
            self._toggle()

    def _toggle(self) -> None:
        self._slot.put(None if self._slot.content else diff_view(self._title, self._diff))


class PlanView(QWidget):
    answered = Signal()
    readiness_changed = Signal()

    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self.choices = choices
        self._forms: list[Slot] = []
        self._form_column = column(gap=16)
        self._notes, self._reviews = Slot(), Slot()
        self._steps = Disclosure(_("The steps that Memlight takes"), QWidget, name="showSteps")
        self._reviewed: tuple[Review, ...] = ()
        self._boxes: list[QCheckBox] = []
        self.setLayout(column(self._form_column, self._reviews, self._notes, self._steps, gap=16))

    @property
    def vouched(self) -> bool:
        return bool(self._boxes) and all(box.isChecked() for box in self._boxes)

    @property
    def awaits_review(self) -> bool:
        return bool(self._boxes) and not self.vouched

    def show_plan(self, plan: Preview) -> None:
        self._show_forms(plan.forms)
        if plan.reviews != self._reviewed:  # a tick holds only for the text that it was given to
            self._show_reviews(plan.reviews)
        notes = [label(note, name="note") for note in plan.notes]
        self._notes.put(panel(column(*notes, gap=6, margins=(16, 12, 16, 12)), "notice") if notes else None)
        self._steps.setVisible(bool(plan.steps))
        self._show_steps(plan, _STEPS_AT_A_TIME)
        if plan.shows_diffs:
            self._steps.open()

    def _show_forms(self, forms: tuple[Form, ...]) -> None:
        while len(self._forms) < len(forms):
            self._forms.append(Slot())
            self._form_column.addWidget(self._forms[-1])
        for slot in self._forms[len(forms) :]:
            slot.put(None)
        for slot, form in zip(self._forms, forms, strict=False):
            if not (isinstance(slot.content, FormView) and slot.content.take(form)):
                view = _view(form)
                view.changed.connect(self._answer)
                slot.put(view)

    def _answer(self) -> None:
        view = self.sender()
        assert isinstance(view, FormView)
        self.choices = view.answer(self.choices)
        self.answered.emit()

    def _show_reviews(self, reviews: tuple[Review, ...]) -> None:
        self._reviewed, self._boxes = reviews, []
        parts: list[Part] = []
        for review in reviews:
            box = named(QCheckBox(_("I have read it, and this text is mine")), "vouch")
            box.setAccessibleDescription(review.name)
            box.toggled.connect(self.readiness_changed)
            self._boxes.append(box)
            parts += [*_review(review), row(box, STRETCH)]
        if any(not review.trusted_now for review in reviews):
            parts.append(label(_AVOIDING, muted=True, name="avoiding"))
        self._reviews.put(panel(column(*parts)) if parts else None)

    def _show_steps(self, plan: Preview, most: int) -> None:
        self._steps.fill_with(partial(self._step_list, plan, most))

    def _step_list(self, plan: Preview, most: int) -> QWidget:
        steps = plan.steps
        parts: list[Part] = []
        for number, step in enumerate(steps[:most], 1):
            diff = "" if step.diff.strip() == step.label else step.diff
            parts.append(_StepView(number, step.label, diff, opened=number <= _OPEN_STEPS))
        more = more_row(len(steps) - most, lambda: self._show_steps(plan, most + _STEPS_AT_A_TIME))
        return card(parts + more)
