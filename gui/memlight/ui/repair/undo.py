"""Undoing the last repair, with its own preview. What was written since is shown, never overwritten."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.repairs import ApplyUndo, BeginUndo, UndoPreview
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.repair.preview import PlanView
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Button, Part, label
from memlight.ui.widgets.text_view import diff_view
from memlight.ui.wording.findings import age
from memlight.ui.wording.looks import Shape


class UndoDialog(Sheet):
    undone = Signal()

    def __init__(self, parent: QWidget, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__(parent, "undoDialog", _("Undo the last repair"), width=720)
        self._agent_list = agent_list
        refused = partial(self.say_stopped, _("It cannot be undone now"))
        self.work(agent_list.worker, BeginUndo(agent.target), self._preview, refused)
        self.fit(320)

    def _preview(self, undo: UndoPreview | None) -> None:
        if undo is None:
            self._end(
                _("There is nothing to undo"),
                _("Memlight has made no change to this agent that it could take back."),
            )
            return
        intro = _("{summary} That was {when}.", summary=undo.preview.summary, when=age(undo.repaired_at))
        self.set_heading(_("Undo the last repair"), intro)
        conflicts: list[Part] = []
        for conflict in undo.conflicts:
            changed = _("Changed since the repair: {name}", name=conflict.path.name)
            conflicts += [label(changed, strong=True, name="conflict"), diff_view(changed, conflict.diff)]
        view = PlanView(Choices())
        view.show_plan(undo.preview)
        blocker = undo.preview.blocker or (
            _("Undoing would overwrite what was written since.") if conflicts else ""
        )
        unread = _("Read the text, and tick the box below it.") if view.awaits_review else ""
        yes = Button(_("Undo"), lambda: self._undo(undo, view.vouched), kind="accent", name="yes")
        yes.setEnabled(not blocker and not unread)
        view.readiness_changed.connect(lambda: yes.setEnabled(not blocker and view.vouched))
        self.set_page(*conflicts, view)
        view.setVisible(not conflicts)  # steps that will not be taken
        hint = label(blocker or unread, scale=0.92, muted=True, name="blocker")
        self.set_buttons(self.cancel_button(), yes, left=hint)
        self.fit()

    def _undo(self, undo: UndoPreview, vouched: bool) -> None:
        request = ApplyUndo(undo.preview.handle, vouched)
        stopped = partial(self.say_stopped, _("The undo stopped"))
        self.work(self._agent_list.worker, request, self._undone, stopped, changes_things=True)

    def _undone(self, sentences: tuple[str, ...]) -> None:
        self.undone.emit()
        self._end(
            _("Undone"), " ".join((_("What the repair changed is as it was before."), *sentences)), Shape.PASS
        )

    def _end(self, title: str, sentence: str, shape: Shape | None = None) -> None:
        self.set_heading(title, sentence, shape)
        self.set_page()
        self.set_buttons(self.cancel_button(_("Close")))
        self.fit()
