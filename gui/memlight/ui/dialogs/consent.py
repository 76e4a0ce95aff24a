"""Says what a deeper check will write, send and cost, and waits for a yes."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from memlight.api.checks import AllowCanary, CheckEstimate, EstimateCheck
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Depth
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Part, column, label, named, panel, ruled


def terms_card(sentences: Iterable[str]) -> QWidget:
    return panel(column(*ruled(map(label, sentences)), gap=10, margins=(16, 14, 16, 14)), "card")


def with_consent(
    parent: QWidget, agent_list: AgentListModel, target: Target, depth: Depth, then: Callable[[], object]
) -> None:
    def refused(message: str) -> None:
        tell(parent, _("The check cannot start"), message)

    def decide(estimate: CheckEstimate) -> None:
        if any(open_.isVisible() for open_ in parent.findChildren(QDialog, "forecast")):
            return  # a double click asks twice
        if not estimate.needs_yes:
            then()
            return
        parts: list[Part] = [terms_card(estimate.forecast.sentences)]
        agreed = then
        if estimate.forecast.writes_canary:
            keep = named(QCheckBox(_("Leave the test note in place, for quicker checks")), "keepCanary")
            keep.setChecked(estimate.keep_canary)
            parts.append(keep)

            def agreed() -> object:
                return agent_list.worker.start(
                    AllowCanary(target, keep.isChecked()), lambda saved: then(), refused
                )

        if depth is Depth.SESSION:
            title, yes = _("Before testing a new chat"), _("Start the test")
        else:
            title, yes = _("Before asking OpenClaw"), _("Ask OpenClaw")
        ask(parent, "forecast", title, *parts, yes=yes, then=agreed)

    agent_list.worker.start(EstimateCheck(target, depth), decide, refused)
