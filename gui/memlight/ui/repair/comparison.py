"""The lights before and after a repair, side by side."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from memlight.api.report import CheckResult
from memlight.model.catalogue import LAYERS
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Layer, Light
from memlight.ui.widgets.basic import STRETCH, TOP, column, label, panel, row, rule
from memlight.ui.widgets.disclosure import Disclosure
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.findings import sentence_of, shape_of, spoken, word_of


def _cell(finding: Finding, side: str, *, stands_out: bool) -> QWidget:
    word = label(word_of(finding), strong=stands_out, muted=not stands_out, name=f"{side}-{finding.layer}")
    word.setAccessibleName(spoken(finding))
    words = column(word, gap=2)
    if stands_out:
        words.addWidget(label(sentence_of(finding), scale=0.92, muted=True))
    return panel(row(column(ShapeView(18, shape_of(finding)), STRETCH), words, grow=1))


def _is_news(was: Finding, now: Finding) -> bool:
    if was.light is Light.PASS and now.is_too_early:  # the test note was needed only before
        return False
    changed = (word_of(was), sentence_of(was)) != (word_of(now), sentence_of(now))
    return changed or now.light in (Light.FAIL, Light.WARN)


def comparison(before: CheckResult, after: CheckResult | None) -> QWidget:
    """The lights that changed or are in trouble, with all eight one click away."""
    news = [each for each in Layer if after and _is_news(before.diagnosis[each], after.diagnosis[each])]
    changed = (
        _table(before, after, news) if news else label(_("No light changed."), muted=True, name="steady")
    )
    title = _("All lights, before and after")
    whole = Disclosure(title, partial(_table, before, after, list(Layer)), name="allLights")
    return panel(column(*([changed] if after else []), whole))


def _table(before: CheckResult, after: CheckResult | None, layers: list[Layer]) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(16, 12, 16, 12)
    grid.setHorizontalSpacing(24)
    grid.setVerticalSpacing(7)
    for place, title in ((1, _("Before")), (2, _("After"))):
        grid.addWidget(label(title, strong=True), 0, place)
        grid.setColumnStretch(place, 1)
    for index, layer in enumerate(layers, 1):
        was, now = before.diagnosis[layer], after.diagnosis[layer] if after else None
        stands_out = now is not None and _is_news(was, now)
        grid.addWidget(rule(), 2 * index - 1, 0, 1, 3)
        grid.addWidget(
            label(LAYERS[layer].title, strong=stands_out, muted=not stands_out, wrap=False), 2 * index, 0, TOP
        )
        grid.addWidget(_cell(was, "before", stands_out=stands_out), 2 * index, 1, TOP)
        later = _cell(now, "after", stands_out=stands_out) if now else label(_("Could not check"), muted=True)
        grid.addWidget(later, 2 * index, 2, TOP)
    return panel(grid, "card")
