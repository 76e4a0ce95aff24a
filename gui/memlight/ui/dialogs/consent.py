"""Says what a deeper check will write, send and cost, and waits for a yes."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from memlight.api.report import Forecast
from memlight.engine.check.runner import forecast
from memlight.engine.store.store import Habits
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Depth
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.widgets import Part, column, label, panel, rule


def with_consent(
    parent: QWidget,
    board: Board,
    target: Target,
    depth: Depth,
    then: Callable[[], object],
    *,
    for_repair: bool = False,
) -> None:
    habits = board.services.store.agent(target).habits

    def refused(message: str) -> None:
        tell(parent, _("The check cannot start"), message)

    def decide(found: tuple[Forecast, Habits]) -> None:
        expected, usual = found
        if any(open_.isVisible() for open_ in parent.findChildren(QDialog, "forecast")):
            return  # a double click asks twice
        if depth is not Depth.SESSION and (usual.canary_announced or not expected.writes_canary):
            then()
            return
        lines: list[Part] = []
        twice = (
            [_("A repair is checked before and after the change, so this happens twice.")]
            if for_repair
            else []
        )
        for sentence in (*expected.sentences, *twice):
            lines += [rule(), label(sentence)]
        parts: list[Part] = [panel(column(*lines[1:], gap=10, margins=(16, 14, 16, 14)), "card")]
        agreed = then
        if expected.writes_canary:
            keep = QCheckBox(_("Leave the test note in place, so that later checks are quicker"))
            keep.setObjectName("keepCanary")
            keep.setChecked(usual.keep_canary)
            parts.append(keep)

            def agreed() -> object:
                kept = keep.isChecked()
                return board.worker.start(
                    lambda job: habits.set(canary_announced=True, keep_canary=kept),
                    lambda saved: then(),
                    refused,
                )

        session = depth is Depth.SESSION
        title = _("Before testing a fresh session") if session else _("Before asking OpenClaw")
        go = _("Start the test") if session else _("Ask OpenClaw")
        if for_repair:
            title, go = _("A repair begins with a check"), _("Continue")
        ask(parent, "forecast", title, *parts, yes=go, then=agreed)

    board.worker.start(lambda job: (forecast(board.services, target, depth), habits.load()), decide, refused)
