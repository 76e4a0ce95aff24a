"""Starting and stopping to track what is already in the memory files. Nothing here edits them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QDate, QLocale, QStringListModel
from PySide6.QtWidgets import QComboBox, QListView, QRadioButton, QWidget

from memlight.api.records import ListMemory, ReadMemory, TrackDecision, TrackPassage, Untrack
from memlight.api.report import FoundRecord
from memlight.api.request import Request
from memlight.api.tracing import Match
from memlight.model.language import _, ngettext
from memlight.model.records import Decision, Tracked
from memlight.model.visible import one_line
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet, ask, tell
from memlight.ui.text_view import TextView
from memlight.ui.widgets import Button, label
from memlight.ui.work import Task


def _change(parent: QWidget, board: Board, agent: Agent, change: Request[None]) -> None:
    refused = partial(tell, parent, _("Nothing was changed"))
    board.worker.start(change, lambda changed: board.refresh(agent), refused)


def _spelled(reading: Decision) -> str:
    day = reading.expires
    return QLocale().toString(QDate(day.year, day.month, day.day), "d MMMM yyyy") if day else _("No date")


def track_found(parent: QWidget, board: Board, agent: Agent, found: FoundRecord) -> None:
    def track(reading: Decision) -> None:
        _change(parent, board, agent, TrackDecision(agent.target, found, reading))

    if len(found.readings) == 1:
        track(found.readings[0])
        return
    options = [QRadioButton(_spelled(reading)) for reading in found.readings]
    sheet = ask(
        parent,
        "whichDate",
        _("Which date is meant?"),
        TextView(_("The record"), found.text, most_lines=8),
        *options,
        yes=_("Track"),
        then=lambda: track(found.readings[[option.isChecked() for option in options].index(True)]),
    )
    yes = sheet.findChild(Button, "yes")
    assert yes
    yes.setEnabled(False)
    for option in options:
        option.toggled.connect(lambda: yes.setEnabled(True))


def untrack(parent: QWidget, board: Board, agent: Agent, tracked: Tracked) -> None:
    ask(
        parent,
        "untrackDialog",
        _("Stop tracking this record?"),
        label(_("The agent’s files stay as they are. Memlight forgets its own copy, shown here.")),
        TextView(_("The record"), tracked.text, most_lines=8),
        yes=_("Stop tracking"),
        then=partial(_change, parent, board, agent, Untrack(agent.target, tracked.id)),
    )


def track_passage(parent: QWidget, board: Board, agent: Agent) -> None:
    def track(picked: Match) -> None:
        _change(parent, board, agent, TrackPassage(agent.target, picked))

    picker = PassagePicker(parent, board, agent, _("Track these lines"), track)
    intro = _("Choose a file, and select the lines that must not get lost. The file is not changed.")
    picker.set_heading(_("Track a passage"), intro)
    picker.open()


def pick_line(parent: QWidget, board: Board, agent: Agent, then: Callable[[Match], object]) -> None:
    picker = PassagePicker(parent, board, agent, _("Trace these lines"), then)
    picker.set_heading(_("Pick a line"), _("Choose a file, and select what the agent should remember."))
    picker.open()


class PassagePicker(Sheet):
    def __init__(
        self, parent: QWidget, board: Board, agent: Agent, yes: str, then: Callable[[Match], object]
    ) -> None:
        super().__init__(parent, "passagePicker", "", width=720)
        self._board, self._agent = board, agent
        self._yes_title, self._then = yes, then
        self._reading: Task | None = None
        self.finished.connect(self._stop_reading)
        self.work(
            board.worker,
            ListMemory(agent.target),
            self._show_files,
            partial(self.say_stopped, _("The memory files cannot be listed")),
        )
        self.fit(560)

    def _show_files(self, paths: tuple[str, ...]) -> None:
        if not paths:
            self.say_stopped(_("There is nothing to pick yet"), _("This agent has no memory files."))
            return
        self._paths, self._files = paths, QComboBox()
        self._files.setObjectName("file")
        self._files.setAccessibleName(_("Memory file"))
        self._files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._files.setStyleSheet("combobox-popup: 0")  # a scrolling list, which copes with years of notes
        names = QListView()
        names.setUniformItemSizes(True)
        names.setLayoutMode(QListView.LayoutMode.Batched)
        self._files.setView(names)
        self._files.setModel(QStringListModel(list(map(one_line, paths)), self._files))
        self._text = TextView(_("Its text"), name="passage")
        self._status = label(muted=True, name="selection")
        self._yes = Button(self._yes_title, self._pick, kind="accent", name="yes")
        self._files.currentIndexChanged.connect(self._read)
        self._text.selectionChanged.connect(self._selected)
        self.set_page(self._files, self._text, self._status, fill=True)
        self.set_buttons(self.cancel_button(), self._yes)
        self._read(0)

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.abandon()

    def _read(self, index: int) -> None:
        self._stop_reading()
        self._text.show_text("")
        self._selected()
        self._reading = self._board.worker.start(
            ReadMemory(self._agent.target, self._paths[index]),
            self._show_text,
            self._status.setText,
        )

    def _show_text(self, text: str) -> None:
        self._source = text.removeprefix("\ufeff")
        self._text.show_text(self._source)

    def _selected(self) -> None:
        chosen = bool(self._text.textCursor().selectedText().strip())
        self._yes.setEnabled(chosen)
        first, last = self._text.selected_lines()
        lines = ngettext("Line {first}", "Lines {first} to {last}", last - first + 1).format(
            first=first, last=last
        )
        self._status.setText(lines if chosen else _("No lines are selected."))

    def _pick(self) -> None:
        first, last = self._text.selected_lines()
        text = "\n".join(self._source.replace("\r\n", "\n").split("\n")[first - 1 : last]).strip()
        picked = Match(self._paths[self._files.currentIndex()], first, last, text)
        self.accept()
        self._then(picked)
