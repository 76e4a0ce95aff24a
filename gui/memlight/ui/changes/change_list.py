"""One agent's changes in order: what deserves a look, then day by day, then the routine notes."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.changes import Change, ChangeList, KeepChanges, ListChanges, ShowChangeChat
from memlight.api.chats import ChatQuote, DismissUnsaved, ListUnsaved, UnsavedItem, UnsavedOverview
from memlight.api.request import Request
from memlight.model.language import _, ngettext
from memlight.ui.changes.cards import change_card, unsaved_card
from memlight.ui.dialogs.sheet import Sheet, tell
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK, Task
from memlight.ui.widgets.basic import STRETCH, Button, card, label, panel, row
from memlight.ui.widgets.chat_story import MARGINS, passage
from memlight.ui.widgets.disclosure import more_row
from memlight.ui.widgets.lazy_column import LazyColumn
from memlight.ui.wording.findings import day_of

Reply = TypeVar("Reply")
_Row = tuple[str, Callable[[], QWidget]]
_AT_A_TIME = 20


def _heading(title: str) -> _Row:
    return f"heading {title}", lambda: panel(
        row(label(title, strong=True, name="group"), margins=(2, 8, 0, 0))
    )


def _note(text: str, name: str) -> _Row:
    return f"note {text}", lambda: card([row(label(text, name=name), margins=MARGINS)])


class ChangeListView(LazyColumn):
    moved = Signal(object)
    loaded = Signal()

    def __init__(self, agent_list: AgentListModel, agent: AgentState, *, only_new: bool) -> None:
        super().__init__()
        self._agent_list, self._agent, self._only_new = agent_list, agent, only_new
        self.changes: ChangeList | None = None
        self.unsaved: UnsavedOverview | None = None
        self._routine = ChangeList()
        self._most = {False: _AT_A_TIME, True: 0}  # by whether they are routine; those start folded
        self._tasks: dict[str, Task] = {}
        self._problems: dict[str, str] = {}

    @property
    def _unsaved_items(self) -> tuple[UnsavedItem, ...]:
        return (*self.unsaved.failed.items, *self.unsaved.never_saved.items) if self.unsaved else ()

    @property
    def has_new(self) -> bool:
        listed = self.changes and (self.changes.changes or self.changes.routine)
        return self._only_new and bool(listed or self._unsaved_items)

    def load(self) -> None:
        for routine in (each for each, most in self._most.items() if most):
            since = None if self._only_new else date.min
            request = ListChanges(self._agent.target, since, self._most[routine], routine, not self._only_new)
            self._fetch("routine" if routine else "changes", request, partial(self._take_changes, routine))
        self._fetch("unsaved", ListUnsaved(self._agent.target), self._take_unsaved)

    def stop(self) -> None:
        for task in self._tasks.values():
            task.abandon()

    def _fetch(self, part: str, request: Request[Reply], take: Callable[[Reply], None]) -> None:
        def show(problem: str) -> None:
            self._problems[part] = problem
            self.show_rows(dict(self._all_rows()))
            self.loaded.emit()

        def done(reply: Reply) -> None:
            take(reply)
            show("")

        self._tasks.get(part, NO_TASK).abandon()
        self._tasks[part] = self._agent_list.worker.start(request, done, show)

    def _take_changes(self, routine: bool, found: ChangeList) -> None:
        self.changes, self._routine = (self.changes, found) if routine else (found, self._routine)

    def _take_unsaved(self, found: UnsavedOverview) -> None:
        self.unsaved = found

    def send(self, *requests: Request[Any]) -> None:
        """Sends requests that change what is listed, and lists it again after the last."""
        refused = partial(tell, self.window(), _("That could not be saved"))
        for request in requests:
            self._agent_list.worker.start(
                request, partial(self._sent, request is requests[-1]), refused, queued=True
            )

    def _sent(self, is_last: bool, _reply: object) -> None:
        if is_last:
            self._agent_list.recount_wanted.emit(self._agent)

    def keep_all(self) -> None:
        target, last = self._agent.target, self.changes.last_number if self.changes else 0
        dismissals = (DismissUnsaved(target, item.id) for item in self._unsaved_items)
        self.send(*dismissals, KeepChanges(target, last, and_earlier=True))

    def _show_more(self, routine: bool, more: int = _AT_A_TIME) -> None:
        self._most[routine] += more
        self.load()

    def _show_chat(self, change: Change) -> None:
        sheet = Sheet(self.window(), "changeChat", _("The chat in which it was written"), width=620)

        def show(quote: ChatQuote) -> None:
            sheet.set_page(card([passage(quote)]))
            sheet.set_buttons(sheet.cancel_button(_("Close")))
            sheet.fit()

        request = ShowChangeChat(self._agent.target, change.number)
        sheet.work(
            self._agent_list.worker, request, show, partial(sheet.say_stopped, _("It cannot be shown"))
        )
        sheet.fit(260)
        sheet.open()

    def _change_row(self, change: Change) -> _Row:
        keep = partial(self.send, KeepChanges(self._agent.target, change.number))
        return repr(change), partial(
            change_card, change, self.moved.emit, keep, partial(self._show_chat, change)
        )

    def _more_row(self, found: ChangeList, routine: bool) -> Iterator[_Row]:
        if found.left:
            more = partial(more_row, found.left, partial(self._show_more, routine))
            yield f"more {routine} {found.left}", lambda: panel(row(*more()))

    def _urgent_rows(self, changes: list[Change]) -> Iterator[_Row]:
        if changes or self._unsaved_items:
            yield _heading(_("Worth a look"))
        for item in self._unsaved_items:
            dismiss = partial(self.send, DismissUnsaved(self._agent.target, item.id))
            yield repr(item), partial(unsaved_card, item, self.moved.emit, dismiss)
        yield from map(self._change_row, changes)

    def _routine_rows(self, count: int) -> Iterator[_Row]:
        most = self._most[True]
        text = ngettext("{n:,} routine change in daily notes", "{n:,} routine changes in daily notes", count)
        title, toggle = f"{'▾' if most else '▸'}  {text}", partial(self._show_more, True, -most or _AT_A_TIME)
        yield title, lambda: panel(row(Button(title, toggle, kind="link", name="routine"), STRETCH))
        if most:
            yield from map(self._change_row, self._routine.changes)
            yield from self._more_row(self._routine, True)

    def _all_rows(self) -> Iterator[_Row]:
        yield from (_note(problem, "problem") for problem in self._problems.values() if problem)
        found = self.changes or ChangeList()
        if not found.is_on:
            yield _note(_("The safety net is off, so Memlight cannot tell what changes."), "off")
        urgent = [each for each in found.changes if each.warning and each.is_new]
        yield from self._urgent_rows(urgent)
        for change in (each for each in found.changes if not (each.warning and each.is_new)):
            yield _heading(day_of(change.at.astimezone().date()))
            yield self._change_row(change)
        yield from self._more_row(found, False)
        if found.routine:
            yield from self._routine_rows(found.routine)
        elif self.changes and found.is_on and not (found.changes or self._unsaved_items):
            nothing = _("Nothing is new.") if self._only_new else _("No change is on record yet.")
            sequel = _("What {name} learns, changes or drops will show here.", name=self._agent.name)
            yield _note(f"{nothing} {sequel}", "nothing")
        if self.unsaved and (notice := self.unsaved.never_saved.notice or self.unsaved.failed.notice):
            yield notice, partial(label, notice, scale=0.92, muted=True, name="chatsNotice")
