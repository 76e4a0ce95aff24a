"""A bar for each age of notes: how many of the sampled passages a search gave back."""

from PySide6.QtWidgets import QGridLayout, QWidget

from memlight.model.language import _
from memlight.model.recall import AGES, Recall
from memlight.ui.widgets.basic import label, named, panel
from memlight.ui.widgets.cut_map import Bar


def recall_chart(recall: Recall) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 4, 0, 4)
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    for line, tally in enumerate(recall.by_age):
        bar = Bar()
        bar.show_parts([(tally.returned, "accent")], tally.tried)
        count = _("{returned} of {tried}", returned=tally.returned, tried=tally.tried)
        grid.addWidget(label(AGES[tally.age], scale=0.92, muted=True, wrap=False), line, 0)
        grid.addWidget(bar, line, 1)
        grid.addWidget(label(count, scale=0.92, wrap=False), line, 2)
    return named(panel(grid), "recallChart")
