"""The menu bar and its shortcuts. On macOS, Qt moves it and its standard items to their usual places."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from memlight.api.next_steps import Repair, UiCommand
from memlight.model.language import _
from memlight.model.vocabulary import Action
from memlight.ui.main.commands import Commands
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.tabs import TABS, Tab
from memlight.ui.wording.findings import title_of

_ROLES = {
    "settings": QAction.MenuRole.PreferencesRole,
    "quit": QAction.MenuRole.QuitRole,
    "about": QAction.MenuRole.AboutRole,
}


def _add(menu: QMenu, name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setObjectName(f"menu-{name}")
    action.setShortcut(QKeySequence(keys))
    action.setMenuRole(_ROLES.get(name, QAction.MenuRole.NoRole))
    action.triggered.connect(lambda: act())
    return action


class Menus:
    def __init__(self, window: WindowBase, commands: Commands, menus: Sequence[QMenu]) -> None:
        page = window.page
        file, agent, help_ = menus
        _add(file, "openReceipt", _("Open a receipt…"), commands.open_receipt, "Ctrl+O")
        self._need_report = [
            _add(file, "saveReceipt", _("Save receipt…"), commands.save_receipt, "Ctrl+S"),
            _add(file, "copyReport", _("Copy report…"), commands.copy_report, "Ctrl+Shift+C"),
        ]
        file.addSeparator()
        not_in_practice = [
            _add(file, "backUp", _("Back up the memory…"), commands.back_up, "Ctrl+B"),
            _add(file, "restore", _("Restore a backup…"), commands.restore),
        ]
        file.addSeparator()
        not_in_practice += [
            _add(file, "addMachine", _("Add a machine…"), commands.add_machine, "Ctrl+Shift+A"),
            _add(file, "addFolder", _("Add an OpenClaw folder…"), commands.add_folder),
        ]
        self._window = window
        self._remove = _add(file, "removeMachine", _("Remove this machine…"), commands.remove_machine)
        not_in_practice.append(_add(file, "settings", _("Settings…"), commands.settings, "Ctrl+,"))
        file.addSeparator()
        _add(file, "close", _("Close the window"), window.close, "Ctrl+W")
        _add(file, "quit", _("Quit"), (window.parent_window or window).ask_to_quit, "Ctrl+Q")

        def ui_command(name: str, move: UiCommand, keys: str) -> QAction:
            return _add(agent, name, title_of(move), partial(commands.make, move), keys)

        self._need_rest = [
            _add(agent, "nextStep", _("Take the next step"), page.take_next_step, "Ctrl+Return"),
            ui_command("checkAgain", UiCommand.CHECK_AGAIN, "Ctrl+R"),
            ui_command("testSession", UiCommand.TEST_SESSION, "Ctrl+T"),
            _add(agent, "automatic", _("Automatic checks…"), commands.automatic_checks),
        ]
        self._stop = _add(agent, "stop", _("Stop the check"), window.stop_check, "Ctrl+.")
        agent.addSeparator()
        self._need_agent = [
            _add(agent, "trace", _("Trace a memory"), page.begin_trace, "Ctrl+F"),
            _add(agent, "health", TABS[Tab.HEALTH], partial(window.views.show, Tab.HEALTH)),
            _add(agent, "memory", TABS[Tab.MEMORY], partial(window.views.show, Tab.MEMORY), "Ctrl+L"),
            _add(agent, "changes", TABS[Tab.CHANGES], partial(window.views.show, Tab.CHANGES), "Ctrl+Y"),
            _add(agent, "safetyNet", _("Safety net…"), commands.safety_net),
            _add(agent, "forecastUpdate", _("Before an update…"), commands.forecast_update),
        ]
        agent.addSeparator()
        decide = partial(commands.make, Repair(Action.SAVE_RECORD))
        self._need_rest.append(_add(agent, "addDecision", _("Add a decision…"), decide, "Ctrl+N"))
        agent.addSeparator()
        self._need_rest.append(_add(agent, "undo", _("Undo last repair…"), commands.undo, "Ctrl+Z"))
        guide = _add(help_, "help", _("Memlight help"), commands.help)
        guide.setShortcuts(QKeySequence.StandardKey.HelpContents)
        not_in_practice.append(_add(help_, "practise", _("Practise on sample agents"), commands.practise))
        _add(help_, "about", _("About Memlight"), commands.about)
        for action in not_in_practice:
            action.setEnabled(not window.is_practice)

    def follow(self, agent: AgentState | None) -> None:
        self._remove.setEnabled(self._window.agent_list.machine is not None)
        for action in self._need_agent:
            action.setEnabled(agent is not None)
        for action in self._need_report:
            action.setEnabled(agent is not None and agent.report is not None)
        for action in self._need_rest:
            action.setEnabled(agent is not None and agent.step is None)
        self._stop.setEnabled(agent is not None and agent.step is not None)
