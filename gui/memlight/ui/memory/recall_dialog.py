"""On request: how many of the noted things a search gives back, by age."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.checks import CheckEstimate, EstimateCheck, MeasureRecall
from memlight.api.next_steps import Repair
from memlight.api.report import CheckResult
from memlight.model.catalogue import headline
from memlight.model.language import _
from memlight.model.vocabulary import Depth, Layer
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Button, label
from memlight.ui.widgets.recall_chart import recall_chart
from memlight.ui.wording.findings import title_of
from memlight.ui.wording.looks import Shape


class RecallDialog(Sheet):
    moved = Signal(object)

    def __init__(self, parent: QWidget, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__(parent, "recallDialog", _("Test what it recalls"), width=620)
        self._agent_list, self._agent = agent_list, agent
        self._stopped = partial(self.say_stopped, _("The test could not be made"))
        self.work(agent_list.worker, EstimateCheck(agent.target, Depth.RUNTIME), self._ask, self._stopped)
        self.fit(360)

    def _ask(self, estimate: CheckEstimate) -> None:
        what = _("Memlight searches for passages of every age, and counts those that reach the agent.")
        self.set_page(label(what), terms_card(estimate.forecast.sentences))
        self.offer(_("Start the test"), self._start)
        self.fit()

    def _start(self) -> None:
        self.work(self._agent_list.worker, MeasureRecall(self._agent.target), self._show, self._stopped)
        self.fit(360)

    def _show(self, result: CheckResult) -> None:
        self._agent_list.adopt(self._agent, result)
        finding, detail = result.diagnosis[Layer.SEARCH], result.details[Layer.SEARCH]
        if not detail.recall:
            self._stopped(" ".join((headline(finding), *detail.sentences)))
            return
        shape = {None: Shape.UNKNOWN, True: Shape.WARN, False: Shape.PASS}[detail.recall.has_faded]
        self.set_heading(_("What a search brings back"), detail.recall.sentence(self._agent.name), shape)
        self.set_page(recall_chart(detail.recall))
        repairs = (each for each in result.moves[Layer.SEARCH][:1] if isinstance(each, Repair))
        onward = (Button(title_of(x), partial(self._go_on, x), kind="accent", name="next") for x in repairs)
        self.set_buttons(self.cancel_button(_("Close")), *onward)
        self.fit()

    def _go_on(self, repair: Repair) -> None:
        self.accept()
        self.moved.emit(repair)
