"""What becomes of one passage at each layer, and the words that sum it up."""

from PySide6.QtWidgets import QGridLayout, QWidget

from memlight.api.traces import TraceResult
from memlight.model.catalogue import LAYERS, STATES
from memlight.model.language import _
from memlight.model.lead_finding import is_calm
from memlight.model.vocabulary import Light, Reason, State
from memlight.ui.widgets.basic import TOP, label, panel, rule
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.findings import shape_of, word_of
from memlight.ui.wording.looks import Shape


def summed_up(trace: TraceResult, *, is_gone: bool) -> tuple[Shape, str]:
    """`is_gone` says that a chat or a copy has the words. Without that, a miss proves nothing."""
    first = trace.obstacle
    if first is None:
        return Shape.PASS, _("The agent can reach this")
    if trace.match is None and first.reason is Reason.OTHER_PLUGIN:
        return shape_of(first), _("This is in none of the agent’s files")
    if first.light is Light.UNKNOWN:
        return shape_of(first), _("Nothing is in its way so far") if is_calm(first) else _(
            "Part of its way is unknown"
        )
    if trace.match is None and not is_gone:
        return Shape.UNKNOWN, _("No passage fits these words")
    if trace.match is None:
        return Shape.FAIL, _("This is in none of the agent’s files")
    if first.state is State.SCOPE_EXCLUDED:
        return Shape.NOT_IN_USE, STATES[first.state].title
    return Shape(first.light), _("This memory stops at “{layer}”", layer=LAYERS[first.layer].title)


def way(trace: TraceResult) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 9, 0, 9)
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(9)
    for place, width in ((0, 4), (4, 4)):
        grid.setColumnMinimumWidth(place, width)
    grid.setColumnStretch(3, 1)
    for index, finding in enumerate(trace.findings):
        troubled = finding.light in (Light.FAIL, Light.WARN)
        title = label(LAYERS[finding.layer].title, strong=True, wrap=False)
        title.setContentsMargins(0, 0, 16, 0)
        title.setMinimumHeight(20)
        title.setAccessibleName(f"{title.text()}, {word_of(finding)}")
        sentence = label(trace.details[finding.layer], muted=not troubled, name=f"way-{finding.layer}")
        if index:
            grid.addWidget(rule(), 2 * index - 1, 0, 1, 5)
        grid.addWidget(ShapeView(20, shape_of(finding)), 2 * index, 1, TOP)
        grid.addWidget(title, 2 * index, 2, TOP)
        grid.addWidget(sentence, 2 * index, 3)
    return panel(grid, "card")
