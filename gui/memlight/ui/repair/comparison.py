"""The lights before and after a repair, side by side."""

from PySide6.QtWidgets import QGridLayout, QWidget

from memlight.api.report import Checkup
from memlight.model.catalogue import LAYERS
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer
from memlight.ui.shapes import ShapeView
from memlight.ui.widgets import STRETCH, TOP, column, label, panel, row, rule
from memlight.ui.wording import sentence_of, shape_of, spoken, word_of


def _cell(finding: Finding, side: str, *, changed: bool) -> QWidget:
    word = label(word_of(finding), strong=changed, muted=not changed, name=f"{side}-{finding.layer}")
    word.setAccessibleName(spoken(finding))
    words = column(word, gap=2)
    if changed:
        words.addWidget(label(sentence_of(finding), scale=0.92, muted=True))
    return panel(row(column(ShapeView(18, shape_of(finding)), STRETCH), words, grow=1))


def comparison(before: Checkup, after: Checkup | None) -> QWidget:
    """Rows that changed are spelled out; the others stay quiet."""
    grid = QGridLayout()
    grid.setContentsMargins(16, 12, 16, 12)
    grid.setHorizontalSpacing(24)
    grid.setVerticalSpacing(7)
    for place, title in ((1, _("Before")), (2, _("After"))):
        grid.addWidget(label(title, strong=True), 0, place)
        grid.setColumnStretch(place, 1)
    for index, layer in enumerate(Layer, 1):
        was, now = before.diagnosis[layer], after.diagnosis[layer] if after else None
        changed = now is not None and (was.light, was.state) != (now.light, now.state)
        grid.addWidget(rule(), 2 * index - 1, 0, 1, 3)
        grid.addWidget(
            label(LAYERS[layer].title, strong=changed, muted=not changed, wrap=False), 2 * index, 0, TOP
        )
        grid.addWidget(_cell(was, "before", changed=changed), 2 * index, 1, TOP)
        later = _cell(now, "after", changed=changed) if now else label(_("Could not check"), muted=True)
        grid.addWidget(later, 2 * index, 2, TOP)
    return panel(grid, "card")
