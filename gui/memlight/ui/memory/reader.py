"""The files on the left, the chosen one on the right, and what can be done with a passage."""

from datetime import date
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from memlight.api.memory import REACHES, FileText, ListMemory, Match, MemoryFiles, ReadMemory
from memlight.api.next_steps import Repair
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action
from memlight.ui.memory.files import FileList
from memlight.ui.memory.text import MarkedText
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK
from memlight.ui.widgets.basic import Button, SearchBox, column, label, named, panel, row
from memlight.ui.wording.findings import day_of

_PAUSE_MS = 150


class Reader(QWidget):
    moved = Signal(object)
    edit_wanted = Signal(str)
    trace_wanted = Signal(object)
    track_wanted = Signal(object)

    def __init__(self, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__()
        self._agent_list, self._agent = agent_list, agent
        self._listing = self._reading = NO_TASK
        self._wanted: tuple[str, int, int] | None = None
        self._away: str | None = None  # the open file, while a save has it off the disk for a moment
        self.privacy: str | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.load)
        self.filter, self.files, self.text = SearchBox(_("Filter")), FileList(), MarkedText()
        self.filter.setObjectName("filter")
        self.filter.setSizePolicy(
            self.files.sizePolicy().horizontalPolicy(), self.filter.sizePolicy().verticalPolicy()
        )
        self.filter.textChanged.connect(lambda: self._pause.start())
        self.filter.downward.connect(self.files.setFocus)
        self.files.chosen.connect(self._choose_file)
        self.text.pointed.connect(self._show_choice)
        left = panel(column(self.filter, self.files))
        left.setFixedWidth(11 * self.fontMetrics().height())
        self._name, self._why = label(strong=True, name="fileName"), label(scale=0.92, muted=True, name="why")
        self._edit = Button(_("Edit"), lambda: self.edit_wanted.emit(self.files.path), name="editFile")
        self._days = named(QComboBox(), "day", _("The file as it was"))
        self._days.activated.connect(lambda: self._read_day(self._days.currentData()))
        self._day: tuple[str, date] | None = None  # the file that is shown as it was
        heading = row(column(self._name, self._why, gap=0), self._days, self._edit, grow=0)
        self.setLayout(row(left, column(heading, self.text, self._choice_bar()), gap=14, grow=1))
        self._show_file(None)

    def _choice_bar(self) -> QWidget:
        self._chosen = label(scale=0.92, muted=True, name="chosen")
        self._outdated = Button(
            _("This is outdated…"), partial(self._repair, Action.CORRECT_PASSAGE), name="outdated"
        )
        self._bring_back = Button(
            _("Bring it back…"), lambda: self.moved.emit(self._way_back()), name="bringBack"
        )
        self._more, menu = Button(_("More…"), name="passageMenu"), QMenu(self)
        for name, title, act in (
            ("remove", _("Take it out…"), partial(self._repair, Action.CORRECT_PASSAGE, "")),
            ("forget", _("Forget it for good…"), partial(self._repair, Action.FORGET_PASSAGE)),
            ("trace", _("Does it reach the agent?"), lambda: self.trace_wanted.emit(self._match())),
            ("track", _("Never forget this…"), lambda: self.track_wanted.emit(self._match())),
        ):
            action = menu.addAction(title)
            action.setObjectName(f"passage-{name}")
            action.triggered.connect(lambda _checked=False, act=act: act())
        self._more.setMenu(menu)
        return panel(row(self._chosen, self._bring_back, self._outdated, self._more, grow=0))

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def _match(self) -> Match:
        place = self.text.place
        assert place
        return Match(place.path, place.line, place.line + place.shown.count("\n"), place.shown.strip())

    def _repair(self, action: Action, text: str | None = None) -> None:
        self.moved.emit(Repair(action, choices=Choices(at=self.text.place, text=text)))

    def _way_back(self) -> Repair | None:
        file, place = self.text.file, self.text.place
        return file.gone.get(place.line) if file and place else None

    def stop(self) -> None:
        self._pause.stop()
        self._listing.abandon()
        self._reading.abandon()

    def load(self) -> None:
        request = ListMemory(self._agent.target, self.filter.text())
        self._listing.abandon()
        self._listing = self._agent_list.worker.start(request, self._show_files, self._show_refusal)

    def point_at(self, path: str, first: int, last: int = 0) -> None:
        self._wanted, self._day = (path, first, last), None
        self.filter.clear()
        self._pause.stop()
        self.load()

    def _show_files(self, found: MemoryFiles) -> None:
        self.privacy = found.privacy
        wanted = self._wanted[0] if self._wanted else self._away or self.files.path
        self.files.show_files(found.files, wanted)
        self._away = None if self.files.path == wanted or self.filter.text() else wanted
        self._read()

    def _choose_file(self) -> None:
        self._away = None
        self._read()

    def _read_day(self, day: str) -> None:
        self._day = (self.files.path, date.fromisoformat(day)) if day and self.files.path else None
        self._read()

    def _show_days(self, file: FileText | None) -> None:
        self._days.clear()
        self._days.addItem(_("Now"), "")
        for day in file.earlier_days if file else ():
            self._days.addItem(day_of(day), day.isoformat())
        self._days.setCurrentIndex(self._days.findData(file.day.isoformat() if file and file.day else ""))
        self._days.setVisible(self._days.count() > 1)

    def _read(self) -> None:
        if self._day and self._day[0] != self.files.path:
            self._day = None
        if path := self.files.path:
            request = ReadMemory(self._agent.target, path, day=self._day[1] if self._day else None)
            self._reading.abandon()
            self._reading = self._agent_list.worker.start(request, self._show_file, self._show_refusal)
        elif self.filter.text():
            self._show_refusal(_("No file has these words."))
        else:
            self._show_refusal(_("Nothing has been saved yet. “Remember this” makes a start."))

    def _show_refusal(self, message: str) -> None:
        self._show_file(None)
        self._why.setText(message)

    def _show_file(self, file: FileText | None) -> None:
        self._name.setText(file.path if file else "")
        self._why.setText(file.why if file else "")
        self._edit.setEnabled(bool(file and file.can_be_edited))
        self._show_days(file)
        self.text.show_file(file)
        self._show_choice()
        wanted, self._wanted = self._wanted, None if file else self._wanted
        if file and wanted and wanted[0] == file.path:
            self.text.point_at(*wanted[1:])
        elif (
            not self.text.place
            and (words := self.filter.text().strip())
            and (line := self.text.first_line_with(words))
        ):
            self.text.point_at(line)

    def _show_choice(self) -> None:
        place, file = self.text.place, self.text.file
        self._outdated.setEnabled(bool(place and file and file.can_be_edited))
        self._more.setEnabled(place is not None)
        is_past = bool(file and file.day)
        self._outdated.setVisible(not is_past)
        self._more.setVisible(not is_past)
        self._bring_back.setVisible(is_past)
        self._bring_back.setEnabled(self._way_back() is not None)
        if place:
            reach = REACHES[self.text.reach_of(place.line)]
            self._chosen.setText(_("Line {line}  ·  {reach}", line=place.line, reach=reach))
        elif is_past:
            self._chosen.setText(_("Click a passage that is gone to bring it back."))
        else:
            self._chosen.setText(_("Click a passage to correct it.") if file else "")
        self.text.setAccessibleDescription(self._chosen.text())
