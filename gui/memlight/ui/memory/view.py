"""What one agent remembers: who uses the size limit, the files, the editor and the review."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.memory import FileText, ReadMemory, ReviewMemory, Suggestion
from memlight.api.next_steps import Repair
from memlight.model.language import _
from memlight.model.plan import Choices, Draft
from memlight.model.vocabulary import Action
from memlight.ui.dialogs.sheet import tell
from memlight.ui.memory.editor import Editor
from memlight.ui.memory.reader import Reader
from memlight.ui.memory.recall_dialog import RecallDialog
from memlight.ui.memory.review import MOST_FETCHED, ReviewPane
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK
from memlight.ui.widgets.basic import STRETCH, Button, Slot, column, panel, row
from memlight.ui.widgets.cut_map import Meters
from memlight.ui.wording.findings import title_of


class MemoryView(QWidget):
    moved = Signal(object)

    def __init__(self, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__()
        self._agent_list, self._agent = agent_list, agent
        self._basis: object = None
        self._reviewing = self._opening = NO_TASK
        self._meters = Meters(_("MEMORY.md fits"))
        self.reader, self._instead = Reader(agent_list, agent), Slot()
        self.reader.moved.connect(self.moved)
        self.reader.edit_wanted.connect(self._edit)
        self._remedies = panel(row(*map(self._button, (Action.RAISE_BUDGET, Action.CURATE_MEMORY)), STRETCH))
        self._tools = self._tool_rows()
        layout = column(self._meters, self._remedies, self.reader, self._instead, self._tools, gap=14)
        for grown in (2, 3):
            layout.setStretch(grown, 1)
        self.setLayout(layout)

    def _tool_rows(self) -> QWidget:
        remember = partial(self.moved.emit, Repair(Action.REMEMBER))
        forget = partial(self.moved.emit, Repair(Action.FORGET_WORDS, choices=Choices(every_agent=True)))
        find_lost = partial(self.moved.emit, Repair(Action.RESTORE_MEMORY))
        buttons = (
            Button(_("Remember this…"), remember, kind="accent", name="remember"),
            Button(_("Forget or replace…"), forget, name="forgetWords"),
            Button(_("Review"), self._review, name="review"),
        )
        links = (
            Button(_("Look for lost text…"), find_lost, kind="link", name="findLost"),
            Button(_("Test what it recalls…"), self._test_recall, kind="link", name="recall"),
        )
        return panel(column(row(*buttons, STRETCH), row(*links, STRETCH), gap=4))

    def _button(self, action: Action) -> Button:
        return Button(title_of(Repair(action)), partial(self.moved.emit, Repair(action)), name=action.value)

    @property
    def has_draft(self) -> bool:
        return isinstance(self._instead.content, Editor) and self._instead.content.has_changes

    def follow(self) -> None:
        """Reads again only what a new report says has changed."""
        report = self._agent.report
        cut = report.cut_map if report else None
        self._meters.setVisible(cut is not None)
        self._remedies.setVisible(bool(cut and cut.raw > cut.limit) and not self._instead.content)
        if cut:
            self._meters.show_map(cut)
        basis = report and (
            report.diagnosis.snapshot,
            [(each.state, each.reason) for each in report.diagnosis.findings],
        )
        if (basis, self._agent.repairs) != self._basis and not self._agent.in_repair:
            self._basis = basis, self._agent.repairs
            self.reader.load()
            self._load_review()

    def discard(self) -> None:
        self.reader.stop()
        self._reviewing.abandon()
        self._opening.abandon()
        self.deleteLater()

    def show_cut(self) -> None:
        report = self._agent.report
        if report and report.cut_map and not isinstance(self._instead.content, Editor):
            self._put(None)
            self.reader.point_at("MEMORY.md", min(report.cut_map.lost_lines, default=1))

    def _put(self, pane: Editor | ReviewPane | None) -> None:
        self._reviewing.abandon()
        if pane:
            pane.moved.connect(self.moved)
            pane.left.connect(partial(self._put, None))
        self.reader.setVisible(pane is None)
        self._tools.setVisible(pane is None)
        self._instead.put(pane)
        self.follow()
        (pane or self.reader.files).setFocus()

    def _edit(self, path: str) -> None:
        def opened(file: FileText) -> None:
            if not self.has_draft:
                self._put(Editor(file))

        refused = partial(tell, self.window(), _("This file cannot be edited"))
        self._opening = self._agent_list.worker.start(
            ReadMemory(self._agent.target, path, for_editing=True), opened, refused
        )

    def end_editing(self, saved: Draft) -> None:
        """Leaves the editor, unless the owner has typed on since the yes."""
        if isinstance(editor := self._instead.content, Editor) and editor.draft == saved:
            self._put(None)

    def _review(self) -> None:
        pane = ReviewPane()
        pane.shown.connect(self._show_suggestion)
        self._put(pane)
        self._load_review()

    def _load_review(self) -> None:
        if isinstance(pane := self._instead.content, ReviewPane):
            self._reviewing.abandon()
            request = ReviewMemory(self._agent.target, MOST_FETCHED)
            self._reviewing = self._agent_list.worker.start(request, pane.show_suggestions, pane.say)

    def _show_suggestion(self, found: Suggestion) -> None:
        self._put(None)
        self.reader.point_at(found.path, found.first_line, found.last_line)

    def _test_recall(self) -> None:
        dialog = RecallDialog(self.window(), self._agent_list, self._agent)
        dialog.moved.connect(self.moved)
        dialog.open()
