"""Says what a deeper check will write, send and cost, and waits for a yes."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from memlight.api.checks import AllowCanary, AllowWeeklyQuestions, CheckEstimate, EstimateCheck
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Depth
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Part, column, label, named, panel, ruled


def terms_card(sentences: Iterable[str]) -> QWidget:
    return panel(column(*ruled(map(label, sentences)), gap=10, margins=(16, 14, 16, 14)), "card")


def _box(text: str, name: str, is_checked: bool) -> QCheckBox:
    box = named(QCheckBox(text), name)
    box.setChecked(is_checked)
    return box


def with_consent(
    parent: QWidget, agent_list: AgentListModel, target: Target, depth: Depth, then: Callable[[], object]
) -> None:
    def refused(message: str) -> None:
        tell(parent, _("The check cannot start"), message)

    def save(choices: list[Request[None]]) -> None:
        if choices:
            agent_list.worker.start(choices[0], lambda saved: save(choices[1:]), refused)
        else:
            then()

    def decide(estimate: CheckEstimate) -> None:
        if any(open_.isVisible() for open_ in parent.findChildren(QDialog, "forecast")):
            return  # a double click asks twice
        if not estimate.needs_yes:
            then()
            return
        cost = estimate.questions
        parts: list[Part] = [terms_card((*estimate.forecast.sentences, *([cost.sentence] if cost else [])))]
        choices: list[Callable[[], Request[None]]] = []
        if estimate.forecast.writes_canary:
            keep = _box(
                _("Leave the test note in place, for quicker checks"), "keepCanary", estimate.keep_canary
            )
            parts.append(keep)
            choices.append(lambda: AllowCanary(target, keep.isChecked()))
        if cost and cost.is_weekly is not None:
            weekly = _box(_("Ask my questions every week, within this cost"), "weekly", cost.is_weekly)
            parts.append(weekly)
            choices.append(lambda: AllowWeeklyQuestions(target, cost if weekly.isChecked() else None))
        if depth is Depth.SESSION:
            title, yes = _("Before asking the agent"), _("Ask")
        else:
            title, yes = _("Before the check"), _("Check")
        ask(parent, "forecast", title, *parts, yes=yes, then=lambda: save([choice() for choice in choices]))

    agent_list.worker.start(EstimateCheck(target, depth), decide, refused)
