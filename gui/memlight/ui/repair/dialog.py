"""One repair from end to end: preview and evidence, yes, action, evidence again, and the next step."""

from functools import partial
from typing import Literal

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.checks import AllowCanary, CheckEstimate, EstimateCheck
from memlight.api.next_steps import Repair
from memlight.api.repairs import (
    ApplyRepair,
    BeginRepair,
    ChangeChoices,
    Preview,
    RepairResult,
    RepairStart,
    SaveEdit,
)
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.ui.dialogs.consent import terms_card
from memlight.ui.repair.decision_form import DecisionView
from memlight.ui.repair.forms import EditTextView
from memlight.ui.repair.preview import PlanView
from memlight.ui.repair.result import ResultSheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.edit import AcceptedEdit
from memlight.ui.state.worker import NO_TASK, Task
from memlight.ui.widgets.basic import Button, label


class RepairDialog(ResultSheet):
    edit_accepted = Signal(object)  # it is saved and proved once this has closed

    def __init__(
        self, parent: QWidget, agent_list: AgentListModel, agent: AgentState, repair: Repair
    ) -> None:
        super().__init__(parent, ACTIONS[repair.action].title)
        self._agent_list, self._agent, self.repair = agent_list, agent, repair
        self._gathering: Task | None = None
        self._planning = NO_TASK
        self.plan: Preview | None = None  # None while what is shown may not match the forms
        self.finished.connect(self._stop_work)
        self._begin()
        self.fit(420)

    def _begin(self) -> None:
        self._evidence: int | None = None  # the handle of the first preview that rests on OpenClaw's word
        self._agreed: Preview | None = None  # what the owner said yes to, while it waits for that evidence
        self.set_heading(ACTIONS[self.repair.action].title)
        estimate_check = EstimateCheck(self._agent.target, action=self.repair.action)
        self.work(self._agent_list.worker, estimate_check, self._look, self._refused)

    def _request(self, *, at_once: bool = False) -> BeginRepair:
        asked, target, depth = self.repair, self._agent.target, self._estimate.depth
        return BeginRepair(
            target, asked.action, depth, asked.record_id, asked.passage, asked.choices, at_once=at_once
        )

    def _look(self, estimate: CheckEstimate) -> None:
        self._estimate = estimate
        self.work(self._agent_list.worker, self._request(at_once=True), self._open, self._refused)

    def _open(self, start: RepairStart) -> None:
        """Shows the preview while OpenClaw is asked, unless the asking needs the owner's yes too."""
        self._before = start.before
        if not self.repair.passage:
            self._agent_list.adopt(self._agent, start.before)
        if start.preview or not self.repair.passage:
            self._preview(start)
            if start.preview and not (self._estimate.needs_yes or self._is_instant(start.preview)):
                self._gather()
        elif self._estimate.needs_yes:
            # Only a real search shows what this passage needs.
            self.set_heading(ACTIONS[self.repair.action].title, _("This needs a test search first."))
            self.set_page(terms_card(self._estimate.forecast.sentences))
            go_on = Button(_("Continue"), self._search_first, kind="accent", name="continue")
            self.set_buttons(self.cancel_button(), go_on)
            self.fit()
        else:
            self._search_first()

    def _is_instant(self, plan: Preview) -> bool:
        """The repair of a trace is judged by that trace, so it waits for its evidence."""
        return plan.edit is not None and not self.repair.passage

    def _search_first(self) -> None:
        def show(start: RepairStart) -> None:
            if self._take_evidence(start):
                self._preview(start)

        self._note_consent()
        self.work(self._agent_list.worker, self._request(), show, self._refused)

    def _note_consent(self) -> None:
        if self._estimate.needs_yes and self._estimate.forecast.writes_canary:
            allow = AllowCanary(self._agent.target, self._estimate.keep_canary)
            self._agent_list.worker.start(allow, lambda saved: None, lambda cause: None)

    def _gather(self) -> None:
        def taken(start: RepairStart) -> None:
            if self._take_evidence(start):
                self._replan()

        def stepped(step: str) -> None:
            if self._agreed:
                self._hint.setText(_("{step}…", step=step))

        self._gathering = self._agent_list.worker.start(self._request(), taken, self._refused, step=stepped)

    def _take_evidence(self, start: RepairStart) -> bool:
        self._before, self._gathering = start.before, None
        self._agent_list.adopt(self._agent, start.before)
        if start.preview is None:
            self._refused(start.refusal or "")
            return False
        self._handle = self._evidence = start.preview.handle
        return True

    def _refused(self, message: str) -> None:
        self._stop_work()
        self._stopped(_("This cannot be done now"), message)

    def _stopped(self, title: str, message: str) -> None:
        self.say_stopped(title, message, Button(_("Start again"), self._begin, name="again"))
        self.fit()

    def _preview(self, start: RepairStart) -> None:
        plan = start.preview
        if plan is None:
            title = _("There is nothing to do") if start.has_nothing_to_do else _("This cannot be done now")
            self.say_stopped(title, start.refusal or "")
            self.fit()
            return
        self._view = PlanView(self.repair.choices or Choices(record_id=self.repair.record_id))
        self._view.answered.connect(self._replan)
        self._view.readiness_changed.connect(self._show_readiness)
        kind: Literal["plain", "accent"] = "plain" if plan.is_grave else "accent"
        self._yes = Button(plan.yes_label, self._say_yes, kind=kind, name="yes")
        self._hint = label(scale=0.92, muted=True, name="blocker")
        self.set_page(*self._checking_terms(), self._view)
        self.set_buttons(self.cancel_button(), self._yes, left=self._hint)
        self._show_plan(plan)
        self.fit()
        if fields := self._view.findChild(DecisionView) or self._view.findChild(EditTextView):
            fields.begin_typing()

    def _checking_terms(self) -> list[QWidget]:
        if self._evidence is not None or not self._estimate.needs_yes:
            return []
        said = (_("Memlight proves the change with a check."), *self._estimate.forecast.sentences)
        return [label(" ".join(said), scale=0.92, muted=True, name="checkingTerms")]

    def _show_plan(self, plan: Preview) -> None:
        self.plan, self._handle = plan, plan.handle
        self.set_heading(ACTIONS[self.repair.action].title, self.plan.summary)
        self._view.show_plan(plan)
        self._yes.setText(plan.yes_label)
        self.grow()
        self._show_readiness()

    def _show_readiness(self) -> None:
        self._yes.setEnabled(bool(self.plan and not self.plan.blocker and not self._view.awaits_review))
        if self.plan:
            unread = _("Read the text, and tick the box below it.") if self._view.awaits_review else ""
            self._hint.setText(self.plan.blocker or unread or _("Nothing has been changed yet."))

    def _stop_work(self) -> None:
        self._planning.abandon()
        if self._gathering:
            self._gathering.abandon()
            self._gathering = None

    def _replan(self) -> None:
        self._planning.abandon()
        if self._view.choices.text is not None:  # typed words outlast a new start
            self.repair = structs.replace(self.repair, choices=self._view.choices)
        self.plan = None
        self._show_readiness()
        request = ChangeChoices(self._handle, self._view.choices)
        done, refused = (
            (self._compare, self._refused) if self._agreed else (self._show_plan, self._hint.setText)
        )
        self._planning = self._agent_list.worker.start(request, done, refused, queued=True)

    def _say_yes(self) -> None:
        assert self.plan
        if self.plan.edit and self._is_instant(self.plan):
            self._note_consent()
            save = SaveEdit(self.plan.handle, self._view.vouched)
            self.edit_accepted.emit(
                AcceptedEdit(self._agent, self.repair, self._before, self.plan.edit, save)
            )
            self.accept()
            return
        if self._evidence is not None:
            self._carry_out(ApplyRepair(self.plan.handle, self._view.vouched))
            return
        self._agreed = self.plan
        self.show_waiting(True)
        self._view.setEnabled(False)
        self._yes.setEnabled(False)
        self._hint.setText(_("Asking OpenClaw how things stand…"))
        if not self._gathering:
            self._note_consent()
            self._gather()

    def _compare(self, fresh: Preview) -> None:
        """Applies the repair if OpenClaw's answer changes nothing that the owner read."""
        agreed, self._agreed = self._agreed, None
        if agreed and agreed.gist == fresh.gist:
            self._carry_out(ApplyRepair(agreed.handle, self._view.vouched, fresh.handle))
            return
        self.show_waiting(False)
        self._view.setEnabled(True)
        self._show_plan(fresh)
        if not fresh.blocker:
            self._hint.setText(_("OpenClaw’s answer has changed this preview. Please read it again."))

    def _carry_out(self, work: ApplyRepair) -> None:
        self.set_heading(
            ACTIONS[self.repair.action].title, _("Making the change, then checking whether it worked.")
        )
        stopped = partial(self._stopped, _("The repair stopped"))
        self.work(self._agent_list.worker, work, self._show_result, stopped, changes_things=True)

    def _show_result(self, result: RepairResult) -> None:
        self._agent_list.adopt(self._agent, result.after)
        self.show_result(self._before, result)
