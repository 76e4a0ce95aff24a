"""On request: how many passages a search really returns."""

from functools import partial

from PySide6.QtWidgets import QWidget

from memlight.api.memory import SampleSearch, SearchSample
from memlight.model.language import _, ngettext
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Part, label
from memlight.ui.widgets.text_view import TextView
from memlight.ui.wording.looks import Shape

_SAMPLES = 10


class SamplingDialog(Sheet):
    def __init__(
        self, parent: QWidget, agent_list: AgentListModel, target: Target, privacy: str | None
    ) -> None:
        super().__init__(parent, "samplingDialog", _("Test the search"), width=620)
        self._agent_list, self._target = agent_list, target
        what = _("Memlight picks up to {n} lines from the memory, and has OpenClaw search for each.")
        self.set_page(
            label(" ".join((what.format(n=_SAMPLES), privacy or _("The words stay on this computer."))))
        )
        self.offer(_("Start the test"), self._sample)
        self.fit()

    def _sample(self) -> None:
        stopped = partial(self.say_stopped, _("The search was not tested"))
        self.work(self._agent_list.worker, SampleSearch(self._target, _SAMPLES), self._show, stopped)
        self.fit(360)

    def _show(self, result: SearchSample) -> None:
        title = ngettext(
            "Search found {found} of {n} passage",
            "Search found {found} of {n} passages",
            result.tried,
            found=result.returned,
        )
        parts: list[Part] = []
        if result.missed:
            place = _("{path}, line {match.start_line}:\n{match.text}")
            missed = "\n\n".join(place.format(path=one_line(each.path), match=each) for each in result.missed)
            parts.append(TextView(_("Not found"), missed, most_lines=14, name="missed"))
            intro = _("These were not found. To learn why, type their words at the top of the window.")
        else:
            intro = _("A search for its own words found each of them.")
        self.set_heading(title, intro, Shape.WARN if result.missed else Shape.PASS)
        self.set_page(*parts)
        self.set_buttons(self.cancel_button(_("Close")))
        self.fit()
