"""Shows what an update of OpenClaw would change for an agent, or has changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from memlight.api.next_steps import Repair
from memlight.api.updates import ForecastUpdate, ReleaseComparison, ReviewUpdate
from memlight.model.language import _
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.worker import Worker
from memlight.ui.widgets.basic import Button, Part, label
from memlight.ui.widgets.text_view import TextView
from memlight.ui.wording.findings import title_of
from memlight.ui.wording.looks import Shape

SHAPES = {True: Shape.PASS, False: Shape.WARN, None: Shape.UNKNOWN}


class UpdateDialog(Sheet):
    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        request: ForecastUpdate | ReviewUpdate,
        make: Callable[[Repair], object],
    ) -> None:
        self._is_ahead = isinstance(request, ForecastUpdate)
        title = _("Before an update") if self._is_ahead else _("After the update")
        super().__init__(parent, "updateDialog", title, width=700)
        self._make = make
        self.work(worker, request, self._show, partial(self._stop, title))
        self.fit(320)

    def _stop(self, title: str, message: str) -> None:
        self.say_stopped(title, message)
        self.fit()

    def _show(self, found: ReleaseComparison) -> None:
        intro = (
            _("This is a forecast from the files. Memlight does not update OpenClaw.")
            if self._is_ahead
            else ""
        )
        self.set_heading(found.title, intro, SHAPES[found.is_harmless])
        parts: list[Part] = [terms_card(found.losses)] if found.losses else []
        if found.passages:
            title = _("What is left out")
            text = "\n".join(f"{each.path}: {each.text}" for each in found.passages)
            parts += [label(title, strong=True), TextView(title, text, most_lines=6, name="leftOut")]
        if found.others:
            parts += [label(_("What else changes"), strong=True), terms_card(found.others)]
        self.set_page(*parts)
        repairs = [
            Button(
                title_of(each),
                partial(self._repair, each),
                kind="plain" if place else "accent",
                name=each.action,
            )
            for place, each in enumerate(found.repairs)
        ]
        self.set_buttons(self.cancel_button(_("Close")), *reversed(repairs))
        self.fit()

    def _repair(self, repair: Repair) -> None:
        self.accept()
        self._make(repair)
