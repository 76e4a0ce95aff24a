"""The questions of a decision test, and what the agent answered."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from memlight.api.report import Exchange
from memlight.model.language import _
from memlight.ui.widgets.basic import STRETCH, Part, column, label, panel, row
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.looks import Shape

_READINGS = {
    True: (Shape.PASS, _("Right: {answer}")),
    False: (Shape.FAIL, _("Wrong: {answer}")),
    None: (Shape.UNKNOWN, _("Unclear: {answer}")),
}


def exchanges_view(exchanges: Sequence[Exchange]) -> QWidget:
    parts: list[Part] = [label(_("The agent was told to answer each with one short code."), muted=True)]
    for exchange in exchanges:
        shape, words = _READINGS[exchange.is_right]
        answer = label(words.format(answer=exchange.answer), strong=True, lines=True, name="answer")
        said = column(label(exchange.question, name="question"), answer, gap=3)
        parts.append(row(column(ShapeView(18, shape), STRETCH), said, gap=10, grow=1))
    return panel(column(*parts, gap=12, margins=(6, 0, 0, 6)))
