"""What each button and menu item does. Dialogs are imported on first use, which keeps the launch short."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QFileDialog

from memlight import __version__
from memlight.api.memory import Match
from memlight.api.next_steps import NextStep, Repair, UiCommand
from memlight.api.repairs import RepairResult
from memlight.api.report import FoundRecord
from memlight.api.updates import ForecastUpdate, ReviewUpdate
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.lazy import lazy
from memlight.model.records import Tracked
from memlight.model.vocabulary import Depth
from memlight.ui.main.edits import BackgroundEdits
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.tabs import Tab

if TYPE_CHECKING:
    from memlight.ui.backups.backups import Backups
    from memlight.ui.trace.view import TraceView

Ended = Callable[[RepairResult | None], object]


class Commands:
    def __init__(self, window: WindowBase) -> None:
        self._window, self._agent_lists, self._current = window, window.agent_lists, window.current
        self._trace: TraceView | None = None
        self.edits = BackgroundEdits(window)
        self.edits.moved.connect(self.make)
        self.edits.undo_wanted.connect(self.undo)

    @property
    def _agent_list(self) -> AgentListModel:
        """The list that holds the agent in view."""
        return self._window.agent_list

    def make(self, move: NextStep) -> None:
        agent = self._current()
        match move:
            case Repair():
                self._repair(agent, move)
            case UiCommand.CHECK_AGAIN:
                self._check_as_allowed(agent)
            case UiCommand.ASK | UiCommand.TEST_SESSION:
                self._window.views.show(Tab.HEALTH)  # anything else would hide the check's progress
                depth = Depth.RUNTIME if move is UiCommand.ASK else Depth.SESSION
                self._check(agent, depth)
            case UiCommand.KEEP_CHECKED:
                self.automatic_checks(offered=True)
            case UiCommand.ENTER_TOKEN:
                from memlight.ui.dialogs.setup import ask_for_token

                ask_for_token(self._window, self._agent_list, agent.target, self._go_on_with_token)
            case UiCommand.ADD_MACHINE:
                self.add_machine(agent)
            case UiCommand.FIND_PROGRAM:
                from memlight.ui.dialogs.setup import pick_program

                pick_program(self._window, self._agent_list)
            case UiCommand.SHOW_UNSAVED:
                self._window.views.show(Tab.CHANGES)
            case UiCommand.SAFETY_NET:
                self.safety_net()
            case UiCommand.SHOW_CUT_MAP:
                self._window.views.show(Tab.MEMORY)
                if memory := self._window.views.memory:
                    memory.show_cut()

    def _go_on_with_token(self) -> None:
        if self._trace:
            self.trace(self._window.page.words.text())
        else:
            self.make(UiCommand.ASK)

    def automatic_checks(self, *, offered: bool = False) -> None:
        from memlight.ui.dialogs.auto_check import AutoCheckDialog

        AutoCheckDialog(self._window, self._agent_list, self._current(), offered=offered).open()

    def undo(self) -> None:
        from memlight.ui.repair.undo import UndoDialog

        agent = self._current()
        dialog = UndoDialog(self._window, self._agent_list, agent)
        dialog.undone.connect(partial(self.edits.undone, agent))
        self._hold(agent, dialog)

    def trace(self, words: str, picked: "Match | None" = None) -> None:
        page = self._window.page
        if not words.strip():
            if self._trace:
                self._trace.stop()
                self._trace = None
                page.show_trace(None)
            return
        if self._trace is None:
            from memlight.ui.trace.view import TraceView

            self._trace = view = TraceView(self._agent_list, self._current())
            view.moved.connect(self.make)
            view.left.connect(page.end_trace)
            view.question_wanted.connect(self.add_question)
            page.words.downward.connect(view.matches.setFocus)
            page.words.returnPressed.connect(view.search_by_meaning)
            page.show_trace(view)
        self._trace.look_for(words.strip(), picked)

    def trace_passage(self, picked: "Match") -> None:
        box = self._window.page.words
        box.setText(" ".join(picked.text.lstrip("-*+#> ").split()) or picked.text)
        box.home(False)
        self.trace(box.text(), picked)

    def add_question(self, answer: Match, words: str = "") -> None:
        from memlight.ui.dialogs.tracked_records import add_question

        window = self._window
        add_question(window, self._agent_list, self._current(), answer, words, window.page.reveal_records)

    def reword_question(self, tracked: Tracked) -> None:
        from memlight.ui.dialogs.tracked_records import reword_question

        reword_question(self._window, self._agent_list, self._current(), tracked)

    def track_found(self, found: FoundRecord) -> None:
        from memlight.ui.dialogs.tracked_records import track_found

        track_found(self._window, self._agent_list, self._current(), found)

    def untrack(self, tracked: Tracked) -> None:
        from memlight.ui.dialogs.tracked_records import untrack

        untrack(self._window, self._agent_list, self._current(), tracked)

    def safety_net(self) -> None:
        from memlight.ui.dialogs.safety_net import SafetyNetDialog

        SafetyNetDialog(self._window, self._agent_list, self._current()).open()

    @lazy
    def backups(self) -> "Backups":
        from memlight.ui.backups.backups import Backups

        return Backups(self._agent_lists, self._window)

    def back_up(self) -> None:
        from memlight.ui.backups.backup_dialog import BackupDialog

        BackupDialog(self._window, self.backups, self.restore).open()

    def restore(self, path: Path | None = None) -> None:
        from memlight.ui.backups.restore_dialog import RestoreDialog
        from memlight.ui.dialogs.sheet import pick_path, tell

        window = self._window
        if not window.agent or window.agent.absence or window.is_practice:
            message = _("Set OpenClaw up first, and choose one of its agents in Memlight’s window.")
            tell(window, _("There is nowhere to restore to"), message)
        elif path:
            RestoreDialog(window, self._agent_list, window.agent, path, self._repair_in_view).open()
        else:
            chooser = pick_path(
                window, _("Restore a backup"), QFileDialog.FileMode.ExistingFile, self.restore
            )
            chooser.setNameFilters([_("Backups (*.zip)"), _("All files (*)")])
            chooser.open()

    def forecast_update(self) -> None:
        self._compare(self._current(), ForecastUpdate(self._current().private_target))

    def review_update(self, agent: AgentState) -> None:
        self._compare(agent, ReviewUpdate(agent.private_target))

    def _compare(self, agent: AgentState, request: ForecastUpdate | ReviewUpdate) -> None:
        from memlight.ui.dialogs.update import UpdateDialog

        UpdateDialog(
            self._window, self._agent_lists.of(agent).worker, request, partial(self._repair, agent)
        ).open()

    def practise(self) -> None:
        from memlight.ui.main.practice import practise

        practise(self._window)

    def save_receipt(self) -> None:
        from memlight.ui.dialogs.receipts import SaveReceipt

        if report := self._current().report:
            SaveReceipt(self._window, self._agent_list, report.diagnosis).open()

    def copy_report(self) -> None:
        from memlight.ui.dialogs.receipts import CopyReport

        if report := self._current().report:
            CopyReport(self._window, report.diagnosis).open()

    def open_receipt(self, path: Path | None = None) -> None:
        from memlight.ui.dialogs.receipts import open_receipt, pick_receipt

        if path:
            open_receipt(self._window, self._agent_list, path)
        else:
            pick_receipt(self._window, self._agent_list)

    def add_folder(self) -> None:
        from memlight.ui.dialogs.setup import pick_state_dir

        pick_state_dir(self._window, self._agent_list)

    def add_machine(self, pointer: AgentState | None = None) -> None:
        from memlight.ui.machines.add_dialog import AddMachine

        AddMachine(self._window, self._agent_lists, pointer, self._window.come_forward).open()

    def remove_machine(self) -> None:
        from memlight.ui.machines.remove_dialog import RemoveMachine

        if agent_list := self._agent_lists.remote_of(self._window.agent):
            RemoveMachine(self._window, self._agent_lists, agent_list).open()

    def settings(self) -> None:
        from memlight.ui.dialogs.setup import SettingsDialog

        SettingsDialog(self._window, self._agent_lists.here).open()

    def help(self, about: Finding | None = None) -> None:
        from memlight.ui.dialogs.help import Help

        Help(self._window, about).open()

    def about(self) -> None:
        from memlight.ui.dialogs.sheet import tell

        text = _(
            "Finds out why an OpenClaw agent forgets, repairs it, and proves the result.\n\n"
            "Free software, under the MIT licence. Built with Qt and PySide6, under the GNU LGPL, version 3."
        )
        tell(self._window, f"Memlight {__version__}", text)

    def _check_as_allowed(self, agent: AgentState) -> None:
        """Looks for agents and reads the files. With the owner's consent, it asks OpenClaw too."""
        self._agent_list.discover(agent)
        if (report := agent.report) and (
            report.consented_depth is Depth.RUNTIME or report.next_step is UiCommand.ASK
        ):
            self.make(UiCommand.ASK)

    def _check(self, agent: AgentState, depth: Depth) -> None:
        from memlight.ui.dialogs.consent import with_consent

        with_consent(
            self._window, self._agent_list, agent.target, depth, partial(self._agent_list.check, agent, depth)
        )

    def _repair_in_view(self, agent: AgentState, repair: Repair, ended: Ended) -> None:
        self._window.come_forward(agent)
        self._repair(agent, repair, ended)

    def _repair(self, agent: AgentState, repair: Repair, ended: Ended = lambda result: None) -> None:
        from memlight.ui.repair.dialog import RepairDialog

        if agent.in_repair:  # a double click asks twice
            return
        dialog = RepairDialog(self._window, self._agent_lists.of(agent), agent, repair)
        dialog.next_wanted.connect(self.make)
        dialog.undo_wanted.connect(lambda: self.undo())
        dialog.edit_accepted.connect(self.edits.add)
        dialog.finished.connect(lambda: self.edits.forget_last(agent) if dialog.ending else None)
        self._hold(agent, dialog)
        dialog.finished.connect(lambda: ended(dialog.ending))

    def _hold(self, agent: AgentState, dialog: QDialog) -> None:
        """Pauses the agent's checks while the dialog is open, and runs one afterwards."""

        def release() -> None:
            agent.in_repair, agent.attended = False, True
            agent.repairs += 1
            self._agent_lists.of(agent).refresh(agent)
            self.edits.resume()

        agent.in_repair = True
        self.edits.pause()
        dialog.finished.connect(release)
        dialog.open()
