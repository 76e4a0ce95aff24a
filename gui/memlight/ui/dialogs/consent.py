"""Says what a deeper check will write, send and cost, and waits for a yes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from memlight.api.checking import AllowCanary, Foresee, Outlook
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.widgets import Part, column, label, panel, rule


def with_consent(
    parent: QWidget, board: Board, target: Target, wanted: Depth | Action, then: Callable[[Depth], object]
) -> None:
    """For a check of the `wanted` depth, or for the one that the `wanted` repair needs."""
    for_repair = isinstance(wanted, Action)

    def refused(message: str) -> None:
        tell(parent, _("The check cannot start"), message)

    def decide(outlook: Outlook) -> None:
        expected, go_on = outlook.forecast, partial(then, outlook.depth)
        if any(open_.isVisible() for open_ in parent.findChildren(QDialog, "forecast")):
            return  # a double click asks twice
        if not outlook.needs_yes:
            go_on()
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
        agreed: Callable[[], object] = go_on
        if expected.writes_canary:
            keep = QCheckBox(_("Leave the test note in place, so that later checks are quicker"))
            keep.setObjectName("keepCanary")
            keep.setChecked(outlook.keep_canary)
            parts.append(keep)

            def agreed() -> object:
                return board.worker.start(
                    AllowCanary(target, keep.isChecked()), lambda saved: go_on(), refused
                )

        session = outlook.depth is Depth.SESSION
        title = _("Before testing a fresh session") if session else _("Before asking OpenClaw")
        go = _("Start the test") if session else _("Ask OpenClaw")
        if for_repair:
            title, go = _("A repair begins with a check"), _("Continue")
        ask(parent, "forecast", title, *parts, yes=go, then=agreed)

    request = Foresee(target, action=wanted) if isinstance(wanted, Action) else Foresee(target, wanted)
    board.worker.start(request, decide, refused)
