"""One repair from end to end: evidence before, preview, yes, action, evidence after, and the next step."""

from functools import partial
from typing import Literal

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.moves import Repair
from memlight.api.repairing import Apply, BeginRepair, Begun, Choose, Ending, Preview
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Outcome
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.looks import Shape
from memlight.ui.repair.comparison import comparison
from memlight.ui.repair.decision_form import DecisionView
from memlight.ui.repair.preview import PlanView
from memlight.ui.repair.text_form import EditTextView
from memlight.ui.widgets import Button, label
from memlight.ui.wording import title_of
from memlight.ui.work import Task

_OUTCOMES = {
    Outcome.REPAIRED: (_("Done, and confirmed"), Shape.PASS),
    Outcome.NOT_REPAIRED: (_("That did not repair it"), Shape.FAIL),
    Outcome.UNVERIFIED: (_("Done, but not confirmed"), Shape.UNKNOWN),
}


class RepairDialog(Sheet):
    next_wanted = Signal(Repair)
    undo_wanted = Signal()

    def __init__(self, parent: QWidget, board: Board, agent: Agent, repair: Repair, depth: Depth) -> None:
        super().__init__(parent, "repair", ACTIONS[repair.action].title, width=820)
        self._board, self._agent, self.repair = board, agent, repair
        self._depth = depth
        self._planning: Task | None = None
        self.plan: Preview | None = None  # None while what is shown may not match the forms
        self.ending: Ending | None = None
        self.finished.connect(self._stop_planning)
        self._begin()
        self.fit(420)

    def _begin(self) -> None:
        action, record_id, passage = self.repair.action, self.repair.record_id, self.repair.passage
        self.set_heading(
            ACTIONS[action].title, _("First, a look at how things stand. Your files are not changed yet.")
        )
        self.work(
            self._board.worker,
            BeginRepair(self._agent.target, action, self._depth, record_id, passage, self.repair.choices),
            self._preview,
            partial(self._stopped, _("This cannot be done now")),
        )

    def _stopped(self, title: str, message: str) -> None:
        self.say_stopped(title, message, Button(_("Start again"), self._begin, name="again"))
        self.fit()

    def _preview(self, begun: Begun) -> None:
        self._before, plan = begun.before, begun.preview
        self._board.adopt(self._agent, begun.before)
        if plan is None:
            self.say_stopped(_("This cannot be done now"), begun.refusal or "")
            self.fit()
            return
        self._view = PlanView(self.repair.choices or Choices(record_id=self.repair.record_id))
        self._view.answered.connect(self._replan)
        self._view.readiness_changed.connect(self._show_readiness)
        # Closing a leak switches group chats off, which nothing should nudge the owner into.
        kind: Literal["plain", "accent"] = "plain" if plan.action is Action.CLOSE_LEAK else "accent"
        self._yes = Button(ACTIONS[plan.action].title, self._carry_out, kind=kind, name="yes")
        self._hint = label(scale=0.92, muted=True, name="blocker")
        self.set_page(self._view)
        self.set_buttons(self.cancel_button(), self._yes, left=self._hint)
        self._show_plan(plan)
        # A form's answers can lengthen the preview, so it gets all the room from the start.
        self.fit(720 if plan.forms else 0)
        if fields := self._view.findChild(DecisionView) or self._view.findChild(EditTextView):
            fields.setFocus()

    def _show_plan(self, plan: Preview) -> None:
        self.plan, self._handle = plan, plan.handle
        self.set_heading(ACTIONS[self.repair.action].title, self.plan.summary)
        self._view.show_plan(plan)
        self._show_readiness()

    def _show_readiness(self) -> None:
        self._yes.setEnabled(bool(self.plan and not self.plan.blocker and not self._view.awaits_review))
        if self.plan:
            unread = _("Read the text, and tick the box below it.") if self._view.awaits_review else ""
            self._hint.setText(self.plan.blocker or unread or _("Nothing has been changed yet."))

    def _stop_planning(self) -> None:
        if self._planning:
            self._planning.abandon()

    def _replan(self) -> None:
        self._stop_planning()
        if self._view.choices.text is not None:  # typed words outlast a new start
            self.repair = structs.replace(self.repair, choices=self._view.choices)
        self.plan = None
        self._show_readiness()
        request = Choose(self._handle, self._view.choices)
        self._planning = self._board.worker.start(request, self._show_plan, self._hint.setText, queued=True)

    def _carry_out(self) -> None:
        assert self.plan
        work = Apply(self.plan.handle, self._view.vouched)
        self.set_heading(
            ACTIONS[self.repair.action].title, _("Making the change, then checking whether it worked.")
        )
        stopped = partial(self._stopped, _("The repair stopped"))
        self.work(self._board.worker, work, self._show_result, stopped, changes_things=True)

    def _show_result(self, result: Ending) -> None:
        self.ending = result
        self._board.adopt(self._agent, result.after)
        title, shape = _OUTCOMES[result.outcome]
        self.set_heading(title, " ".join(result.sentences), shape)
        self.set_page(comparison(self._before, result.after))
        undo = Button(_("Undo…"), self._undo, name="undo") if result.can_undo else None
        if following := result.next_step:
            text = _("Next: {repair}").format(repair=title_of(following))
            onward = Button(text, partial(self._go_on, following), kind="accent", name="next")
            self.set_buttons(self.cancel_button(_("Close")), onward, left=undo)
        else:
            self.set_buttons(Button(_("Done"), self.reject, kind="accent", name="cancel"), left=undo)
        self.fit()

    def _go_on(self, following: Repair) -> None:
        self.accept()
        self.next_wanted.emit(following)

    def _undo(self) -> None:
        self.accept()
        self.undo_wanted.emit()
