"""What an opened light says: impact, freshness, confidence, the smallest action and its proof."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.next_steps import NextStep, UiCommand
from memlight.api.report import CheckResult, Detail, Exchange
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, REASONS, STATES
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.lead_finding import UNASKED, is_calm
from memlight.model.visible import one_line
from memlight.model.vocabulary import Confidence, Layer, Light, Reason, State
from memlight.ui.widgets.basic import STRETCH, TOP, Button, Part, Slot, column, label, panel, row, table
from memlight.ui.widgets.disclosure import Disclosure
from memlight.ui.widgets.recall_chart import recall_chart
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.widgets.text_view import TextView
from memlight.ui.wording.findings import age, title_of
from memlight.ui.wording.looks import Shape

_READINGS = {
    True: (Shape.PASS, _("Right: {answer}")),
    False: (Shape.FAIL, _("Wrong: {answer}")),
    None: (Shape.UNKNOWN, _("Unclear: {answer}")),
}


def _substance(report: CheckResult, layer: Layer) -> tuple[object, ...]:
    finding = report.diagnosis[layer]
    said = report.details.get(layer), report.moves[layer], _waits(report, finding)
    return (finding.light, finding.state, finding.reason, *said)


def _waits(report: CheckResult, finding: Finding) -> bool:
    failure = report.diagnosis.leading_failure
    return (
        failure is not None
        and failure.layer is not finding.layer
        and State.SCOPE_LEAK not in (failure.state, finding.state)
        and finding.light in (Light.FAIL, Light.WARN)
    )


def _what_to_do(report: CheckResult, finding: Finding, detail: Detail) -> str:
    if detail.actions and finding.light is not Light.PASS:
        return ACTIONS[detail.actions[0]].explanation
    if finding.layer is Layer.DECISION and finding.reason in UNASKED:
        return _("This test is optional. It puts a few short questions to the agent, in new chats.")
    if finding.reason:
        return REASONS[finding.reason].next_test
    if _waits(report, finding):
        return _("Deal with the first problem before this one. Its repair may change what is needed here.")
    return STATES[finding.state].advice if finding.state in STATES else ""


class LightBody(QWidget):
    moved = Signal(object)
    help_wanted = Signal(Finding)

    def __init__(self, report: CheckResult, layer: Layer, indent: int, first_column: int) -> None:
        super().__init__()
        self.setObjectName(f"body-{layer}")
        self._layer = layer
        self._substance = _substance(report, layer)
        self._finding = finding = report.diagnosis[layer]
        self._detail = detail = report.details.get(layer, Detail())
        # The row itself asks the question until it has been checked.
        unchecked = finding.reason is Reason.NOT_CHECKED
        entry = None if is_calm(finding) else STATES.get(finding.state)
        facts = table(
            (_("Question"), "" if unchecked else LAYERS[layer].question),
            (_("Found"), "\n".join(map(one_line, detail.sentences))),
            (_("Effect"), entry.impact if entry else ""),
            (_("Next step"), _what_to_do(report, finding, detail)),
            (_("Fixed when"), entry.verification if entry else ""),
            first_column=first_column,
        )
        if detail.recall and detail.recall.by_age:
            facts.addWidget(label(_("Recall"), muted=True, wrap=False), line := facts.rowCount(), 0, TOP)
            facts.addWidget(recall_chart(detail.recall), line, 1)
        self._evidence = label()
        last = facts.rowCount()
        facts.addWidget(label(_("Evidence"), muted=True, wrap=False), last, 0, TOP)
        facts.addWidget(self._evidence, last, 1)

        self._buttons = [self._button(move) for move in report.moves[layer]]
        self._technical = Slot()
        self._fold = Button(_("Technical details"), self._unfold, kind="link", name="technical")
        links = [
            self._fold,
            Button(_("Help"), lambda: self.help_wanted.emit(finding), kind="link", name="help"),
        ]
        if layer is Layer.FILE:
            links.insert(0, self._link(UiCommand.SAFETY_NET, "safetyNet"))
        if layer is Layer.BOOTSTRAP and report.cut_map:
            links.insert(0, self._link(UiCommand.SHOW_CUT_MAP, "cutMap"))
        # Two to a line: their titles are sentences, and the window may be narrow.
        lines = [row(*self._buttons[at : at + 2], STRETCH) for at in range(0, len(self._buttons), 2)]
        said = column(facts, *([4] if lines else []), *lines, margins=(6, 0, 0, 0))
        if detail.exchanges:
            title = _("The questions, and the agent’s answers")
            said.addWidget(Disclosure(title, partial(exchanges_view, detail.exchanges), name="showAnswers"))
        self.setLayout(column(said, row(*links, STRETCH), self._technical, margins=(indent - 6, 4, 24, 12)))

    def still_fits(self, report: CheckResult) -> bool:
        """Whether a new report says the same, so that the focus and folds can stay."""
        return _substance(report, self._layer) == self._substance

    def show_evidence(self, report: CheckResult, *, busy: bool) -> None:
        self._finding = finding = report.diagnosis[self._layer]
        if finding.light is Light.UNKNOWN:
            sentence = _("None yet.") if is_calm(finding) else _("None. Memlight last tried {when}.")
        elif finding.confidence is Confidence.FILES:
            sentence = _("Worked out from the files {when}.")
        else:
            sentence = _("Confirmed by OpenClaw {when}.")
        self._evidence.setText(sentence.format(when=age(finding.checked_at)))
        for button in self._buttons:
            button.setEnabled(not busy)

    def _button(self, move: NextStep) -> Button:
        name = move.value if isinstance(move, UiCommand) else move.action.value
        return Button(title_of(move), partial(self.moved.emit, move), name=name)

    def _link(self, move: UiCommand, name: str) -> Button:
        return Button(title_of(move), partial(self.moved.emit, move), kind="link", name=name)

    def _unfold(self) -> None:
        if self._technical.content:
            self._technical.put(None)
            return
        finding = self._finding
        pairs = [(_("State"), finding.state), (_("Reason"), finding.reason), *self._detail.technical]
        facts = [*pairs, *finding.facts.items()]
        text = "\n".join(one_line(f"{name}: {value}") for name, value in facts if value is not None)
        self._technical.put(TextView(_("Technical details"), text, most_lines=14))


def exchanges_view(exchanges: Sequence[Exchange]) -> QWidget:
    parts: list[Part] = [label(_("The agent was told to answer each with one short code."), muted=True)]
    for exchange in exchanges:
        shape, words = _READINGS[exchange.is_right]
        answer = label(words.format(answer=exchange.answer), strong=True, lines=True, name="answer")
        said = column(label(exchange.question, name="question"), answer, gap=3)
        parts.append(row(column(ShapeView(18, shape), STRETCH), said, gap=10, grow=1))
    return panel(column(*parts, gap=12, margins=(6, 0, 0, 6)))
