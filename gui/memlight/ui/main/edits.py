"""Saves and proves the owner's edits in the background, and tells in a banner how each stands."""

from collections.abc import Callable
from functools import partial

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from memlight.api.repairs import ProveEdit, RepairResult
from memlight.model.language import _
from memlight.model.vocabulary import Outcome
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.state.edit import AcceptedEdit
from memlight.ui.state.worker import Task
from memlight.ui.widgets.basic import Button
from memlight.ui.wording.looks import Shape

_TOPIC = "edit"
_LONGEST_QUOTE = 70
_ENDINGS = {
    Outcome.REPAIRED: (_("Saved, and confirmed."), Shape.PASS),
    Outcome.NOT_REPAIRED: (_("Saved, but the check after it failed."), Shape.FAIL),
    Outcome.UNVERIFIED: (_("Saved, but not confirmed."), Shape.UNKNOWN),
}


def _told(edit: AcceptedEdit, state: str) -> str:
    added, removed = edit.words.added, edit.words.removed
    if not (text := " ".join(added or removed)):
        return state
    quote = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE].rstrip()}…"
    message = _("{state} New: “{quote}”") if added else _("{state} Taken out: “{quote}”")
    return message.format(state=state, quote=quote)


class BackgroundEdits(QObject):
    """Saves one edit at a time. A proof gives way to a save and to a dialog, since both may need OpenClaw."""

    moved = Signal(object)
    undo_wanted = Signal()

    def __init__(self, window: WindowBase) -> None:
        super().__init__(window)
        self._window, self._agent_lists = window, window.agent_lists
        self._unsaved: list[AcceptedEdit] = []
        self._unproved: list[AcceptedEdit] = []
        self._proof: Task | None = None
        self._latest: AcceptedEdit | None = None
        self._troubles = 0
        self.once_saved: Callable[[], object] | None = None  # dropped at a refusal, which the owner must see

    @property
    def is_saving(self) -> bool:
        return bool(self._unsaved)

    def add(self, edit: AcceptedEdit) -> None:
        self._latest = edit
        self._unsaved.append(edit)
        self._window.banners.put(_TOPIC, _told(edit, _("Saving…")), shape=Shape.WAITING)
        if len(self._unsaved) == 1:
            self._save(edit)

    def pause(self) -> None:
        if self._proof:
            self._proof.cancel()

    def resume(self) -> None:
        waiting = (*self._unsaved, *self._unproved)
        for agent in self._agent_lists.agents:
            agent.is_confirming = any(edit.agent is agent for edit in waiting)
        if self._unproved and not (self._proof or self._unsaved or self._unproved[0].agent.in_repair):
            edit = self._unproved[0]
            self._proof = self._agent_lists.of(edit.agent).worker.start(
                ProveEdit(edit.handle),
                partial(self._proved, edit),
                lambda cause: self._proved(
                    edit, RepairResult(Outcome.UNVERIFIED, None, (cause,), True, None)
                ),
                cancelled=self._end_proof,
            )

    def forget_last(self, agent: AgentState) -> None:
        """Drops the latest edit, where another repair or an undo has taken its place as the last one."""
        if self._latest and self._latest.agent is agent:
            self._latest = None
            self._window.banners.remove(_TOPIC)

    def undone(self, agent: AgentState) -> None:
        if self._latest in self._unproved and self._latest and self._latest.agent is agent:
            self._unproved.remove(self._latest)
        self.forget_last(agent)

    def _save(self, edit: AcceptedEdit) -> None:
        self._agent_lists.of(edit.agent).worker.start(
            edit.request, partial(self._saved, edit), partial(self._refused, edit)
        )

    def _end_save(self, edit: AcceptedEdit) -> None:
        self._unsaved.remove(edit)
        edit.agent.repairs += 1
        self._agent_lists.of(edit.agent).refresh(edit.agent)
        if self._unsaved:
            self._save(self._unsaved[0])
        elif then := self.once_saved:
            self.once_saved = None
            then()
        else:
            self.resume()

    def _saved(self, edit: AcceptedEdit, handle: int) -> None:
        edit.handle = handle
        self._unproved.append(edit)
        if edit is self._latest:
            words = _told(edit, _("Saved. Checking that it arrives…"))
            self._window.banners.put(_TOPIC, words, self._undo_button(edit), shape=Shape.WAITING)
        if edit.repair.choices and edit.repair.choices.draft:
            self._window.views.end_editing(edit.agent, edit.repair.choices.draft)
        self._end_save(edit)

    def _refused(self, edit: AcceptedEdit, cause: str) -> None:
        topic, self.once_saved = self._topic_of_trouble(edit), None

        buttons = [self._button(edit, _("Start again…"), partial(self.moved.emit, edit.repair), "editAgain")]
        if typed := edit.repair.choices and edit.repair.choices.text:
            copy = partial(QGuiApplication.clipboard().setText, typed)
            buttons.append(Button(_("Copy my words"), copy, kind="link", name="editCopy"))
        words = _told(edit, _("Not saved. {cause}", cause=cause))
        self._window.banners.put(
            topic, words, *buttons, self._window.banners.dismiss_button(topic), shape=Shape.FAIL
        )
        self._window.come_forward()
        self._end_save(edit)

    def _topic_of_trouble(self, edit: AcceptedEdit) -> str:
        """A topic of its own, so that the next edit's banner does not take its place."""
        if edit is self._latest:
            self._window.banners.remove(_TOPIC)
        self._troubles += 1
        return f"{_TOPIC}-{self._troubles}"

    def _end_proof(self) -> None:
        self._proof = None
        self.resume()

    def _proved(self, edit: AcceptedEdit, result: RepairResult) -> None:
        if edit in self._unproved:
            self._unproved.remove(edit)
            agent_list = self._agent_lists.of(edit.agent)
            if result.after and edit.agent.step is None and result.after.target == edit.agent.target:
                agent_list.adopt(edit.agent, result.after)
            agent_list.refresh(edit.agent)
            if edit is self._latest or result.outcome is Outcome.NOT_REPAIRED:
                self._tell(edit, result)
        self._end_proof()

    def _tell(self, edit: AcceptedEdit, result: RepairResult) -> None:
        (state, shape), banners = _ENDINGS[result.outcome], self._window.banners
        has_failed = result.outcome is Outcome.NOT_REPAIRED
        topic = self._topic_of_trouble(edit) if has_failed else _TOPIC
        buttons = [self._button(edit, _("Details"), partial(self._show, edit, result), "editDetails")]
        if result.next_step and result.outcome is Outcome.REPAIRED:
            state = f"{state} {_('Details has a next step.')}"
        if result.can_undo and not has_failed:
            buttons.append(self._undo_button(edit))
        banners.put(topic, _told(edit, state), *buttons, banners.dismiss_button(topic), shape=shape)

    def _show(self, edit: AcceptedEdit, result: RepairResult) -> None:
        from memlight.ui.repair.result import ResultSheet

        sheet = ResultSheet(self._window)
        sheet.next_wanted.connect(self.moved)
        sheet.undo_wanted.connect(self.undo_wanted)
        shown = structs.replace(result, can_undo=result.can_undo and edit is self._latest)
        sheet.show_result(edit.before, shown, edit.words)
        sheet.open()

    def _undo_button(self, edit: AcceptedEdit) -> Button:
        return self._button(edit, _("Undo…"), self.undo_wanted.emit, "editUndo")

    def _button(self, edit: AcceptedEdit, title: str, act: Callable[[], object], name: str) -> Button:
        """A button that first goes to the edit's agent, which may no longer be in view."""

        def press() -> None:
            self._window.come_forward(edit.agent)
            if self._window.agent is edit.agent:
                act()

        return Button(title, press, kind="link", name=name)
