"""Starting and stopping to track what is already in the memory files. Nothing here edits them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QDate, QLocale
from PySide6.QtWidgets import QComboBox, QRadioButton, QWidget

from memlight.checks import tracking
from memlight.checks.report import FoundRecord
from memlight.model.language import _, ngettext
from memlight.model.records import Decision, Tracked
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet, ask, tell
from memlight.ui.text_view import TextView
from memlight.ui.widgets import Button, label
from memlight.ui.work import Task


def _change(parent: QWidget, board: Board, agent: Agent, change: Callable[[], object]) -> None:
    refused = partial(tell, parent, _("Nothing was changed"))
    board.worker.start(lambda job: change(), lambda changed: board.refresh(agent), refused)


def _spelled(reading: Decision) -> str:
    day = reading.expires
    return QLocale().toString(QDate(day.year, day.month, day.day), "d MMMM yyyy") if day else _("No date")


def track_found(parent: QWidget, board: Board, agent: Agent, found: FoundRecord) -> None:
    def track(reading: Decision) -> None:
        _change(
            parent, board, agent, partial(tracking.track_found, board.services, agent.target, found, reading)
        )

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
        then=partial(
            _change, parent, board, agent, partial(tracking.untrack, board.services, agent.target, tracked.id)
        ),
    )


class PassagePicker(Sheet):
    def __init__(self, parent: QWidget, board: Board, agent: Agent) -> None:
        intro = _("Choose a file, and select the lines that must not get lost. The file is not changed.")
        super().__init__(parent, "passagePicker", _("Track a passage"), intro, width=720)
        self._board, self._agent = board, agent
        self._reading: Task | None = None
        self.finished.connect(self._stop_reading)
        self.work(
            board.worker,
            lambda job: tracking.memory_files(board.services, agent.target),
            self._show_files,
            partial(self.say_stopped, _("The memory files cannot be listed")),
        )
        self.fit(560)

    def _show_files(self, paths: tuple[str, ...]) -> None:
        if not paths:
            self.say_stopped(_("There is nothing to track yet"), _("This agent has no memory files."))
            return
        self._files = QComboBox()
        self._files.setObjectName("file")
        self._files.setAccessibleName(_("Memory file"))
        self._files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._files.setStyleSheet("combobox-popup: 0")  # a scrolling list, which copes with years of notes
        self._files.addItems(paths)
        self._text = TextView(_("Its text"), name="passage")
        self._status = label(muted=True, name="selection")
        self._yes = Button(_("Track these lines"), self._track, kind="accent", name="yes")
        self._files.currentTextChanged.connect(self._read)
        self._text.selectionChanged.connect(self._selected)
        self.set_page(self._files, self._text, self._status, fill=True)
        self.set_buttons(self.cancel_button(), self._yes)
        self._read(paths[0])

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.abandon()

    def _read(self, path: str) -> None:
        self._stop_reading()
        self._text.show_text("")
        self._selected()
        self._reading = self._board.worker.start(
            lambda job: tracking.read_memory_file(self._board.services, self._agent.target, path),
            self._text.show_text,
            self._status.setText,
        )

    def _lines(self) -> tuple[int, int]:
        cursor, document = self._text.textCursor(), self._text.document()
        first, last = (document.findBlock(at) for at in (cursor.selectionStart(), cursor.selectionEnd() - 1))
        return first.blockNumber() + 1, last.blockNumber() + 1

    def _selected(self) -> None:
        chosen = bool(self._text.textCursor().selectedText().strip())
        self._yes.setEnabled(chosen)
        first, last = self._lines()
        lines = ngettext("Line {first}", "Lines {first} to {last}", last - first + 1).format(
            first=first, last=last
        )
        self._status.setText(lines if chosen else _("No lines are selected."))

    def _track(self) -> None:
        target, path = self._agent.target, self._files.currentText()
        change = partial(tracking.track_passage, self._board.services, target, path, *self._lines())
        _change(self.parentWidget() or self, self._board, self._agent, change)
        self.accept()
