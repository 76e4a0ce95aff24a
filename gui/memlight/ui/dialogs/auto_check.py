"""The one consent that lets Memlight ask OpenClaw by itself, and the way to take it back."""

from functools import partial

from PySide6.QtWidgets import QWidget

from memlight.api.auto_check import AllowAutoCheck, AutoCheckTerms, ShowAutoCheckTerms
from memlight.model.language import _
from memlight.model.lead_finding import leading
from memlight.model.vocabulary import Depth
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Button


class AutoCheckDialog(Sheet):
    """Asks for consent to automatic checks. Where it is `offered`, one check is possible without."""

    def __init__(
        self, parent: QWidget, agent_list: AgentListModel, agent: AgentState, *, offered: bool
    ) -> None:
        super().__init__(parent, "askingDialog", _("Automatic checks"), width=600)
        self._agent_list, self._agent = agent_list, agent
        self._stands_in = bool(offered and agent.report and leading(agent.report.diagnosis))
        self._stopped = partial(self.say_stopped, _("Nothing was changed"))
        self.work(agent_list.worker, ShowAutoCheckTerms(agent.private_target), self._show, self._stopped)
        self.fit(400)

    def _show(self, terms: AutoCheckTerms) -> None:
        self.set_page(terms_card(terms.sentences))
        name, refuse = self._agent.name, partial(self._answer, False)
        if terms.is_on:
            self.set_heading(_("Memlight keeps {name} checked", name=name))
            self.set_buttons(self.cancel_button(_("Done")), left=Button(_("Switch off"), refuse, name="off"))
        else:
            self.set_heading(
                _("Let Memlight keep {name} checked?", name=name),
                _("It asks OpenClaw by itself. You can switch that off under Agent, Automatic checks."),
            )
            once = Button(_("Just this once") if self._stands_in else _("No, thanks"), refuse, name="once")
            yes = Button(_("Keep it checked"), partial(self._answer, True), kind="accent", name="yes")
            self.set_buttons(once, yes, left=self.cancel_button())
        self.fit()

    def _answer(self, on: bool) -> None:
        agent_list, agent = self._agent_list, self._agent

        def saved(_nothing: None) -> None:
            if on:
                agent_list.ask_now(agent)
            elif self._stands_in:
                agent_list.check(agent, Depth.RUNTIME)
            else:
                agent_list.refresh(agent)
            self.accept()

        request = AllowAutoCheck(agent.private_target, on)
        self.work(agent_list.worker, request, saved, self._stopped, changes_things=True)
