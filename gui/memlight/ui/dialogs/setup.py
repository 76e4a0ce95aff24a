"""Settings, and the three things that Memlight may have to ask for: a folder, the program, a token."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDir
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QRadioButton, QWidget

from memlight.api.agents import ChangeSettings
from memlight.desk import autostart
from memlight.desk.machines.machine import Machine
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.work import Job, Refused
from memlight.ui.dialogs.sheet import Sheet, ask, pick_path, tell
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, column, label, named, panel, row
from memlight.ui.widgets.theme import Theme


def _change(parent: QWidget, agent_list: AgentListModel, failure: str, change: ChangeSettings) -> None:
    window = parent.parentWidget() or parent  # a dialog may have closed by the time the answer comes
    agent_list.worker.start(change, lambda changed: agent_list.discover(), partial(tell, window, failure))


def _ask_for_path(parent: QWidget, machine: Machine, title: str, then: Callable[[Path], object]) -> None:
    """Asks for a path on another machine, where this computer's file chooser cannot look."""
    why = _("Its full path on {name}", name=machine.name)
    field = named(QLineEdit(), "path", why)

    def use() -> None:
        then(Path(field.text().strip()))

    yes = ask(parent, "farPath", title, label(why), field, yes=_("Use it"), then=use)
    field.returnPressed.connect(yes.click)
    field.setFocus()


def _pick_hidden_too(
    parent: QWidget,
    agent_list: AgentListModel,
    title: str,
    mode: QFileDialog.FileMode,
    then: Callable[[Path], object],
) -> None:
    if agent_list.machine:
        _ask_for_path(parent, agent_list.machine, title, then)
        return
    dialog = pick_path(parent, title, mode, then)
    dialog.setFilter(dialog.filter() | QDir.Filter.Hidden)
    dialog.open()


def pick_state_dir(parent: QWidget, agent_list: AgentListModel) -> None:
    def use(folder: Path) -> None:
        _change(parent, agent_list, _("This folder cannot be used"), ChangeSettings(add_folder=folder))

    _pick_hidden_too(parent, agent_list, _("Choose OpenClaw’s folder"), QFileDialog.FileMode.Directory, use)


def pick_program(parent: QWidget, agent_list: AgentListModel) -> None:
    def use(file: Path) -> None:
        _change(parent, agent_list, _("This program cannot be used"), ChangeSettings(program=file))

    _pick_hidden_too(
        parent, agent_list, _("Choose the OpenClaw program"), QFileDialog.FileMode.ExistingFile, use
    )


def ask_for_token(
    parent: QWidget, agent_list: AgentListModel, target: Target, then: Callable[[], object]
) -> None:
    field = named(QLineEdit(), "token", _("OpenClaw’s token"))
    field.setEchoMode(QLineEdit.EchoMode.Password)

    profiles = agent_list.overview.profiles if agent_list.overview else ()
    name = next(profile.token_name for profile in profiles if profile.state_dir == target.state_dir)

    def put_away(token: str, job: Job) -> None:
        if agent_list.vault.keep_secret(name, token):
            raise Refused(_("The keyring is locked or absent, and Memlight keeps a token nowhere else."))

    def keep() -> None:
        agent_list.worker.start(
            partial(put_away, field.text().strip()),
            lambda kept: then(),
            partial(tell, parent, _("The token was not kept")),
        )

    why = _(
        "This is the token that you use to sign in to OpenClaw’s dashboard. Memlight keeps it in your "
        "system’s keyring, and sends it only to this agent’s OpenClaw."
    )
    title = _("Enter OpenClaw’s token")
    yes = ask(parent, "tokenDialog", title, label(why), field, yes=_("Keep the token"), then=keep)
    yes.setEnabled(False)
    field.textChanged.connect(lambda text: yes.setEnabled(bool(text.strip())))
    field.returnPressed.connect(yes.click)
    field.setFocus()


def _section(title: str, *parts: Part) -> QWidget:
    return panel(column(label(title, strong=True), *parts, margins=(16, 14, 16, 14)), "card")


class SettingsDialog(Sheet):
    def __init__(self, parent: QWidget, agent_list: AgentListModel) -> None:
        super().__init__(parent, "settings", _("Settings"), width=600)
        self._agent_list = agent_list
        self._places = Slot()
        looks = []
        for choice, text in (("system", _("System")), ("light", _("Light")), ("dark", _("Dark"))):
            look = named(QRadioButton(text), f"theme-{choice}")
            look.setChecked(choice == Theme.of_application().choice)
            look.clicked.connect(partial(self._choose_theme, choice))
            looks.append(look)
        self._at_login = named(QCheckBox(_("Start Memlight when I log in")), "atLogin")
        self._at_login.setChecked(autostart.is_enabled(os.environ))
        self._at_login.clicked.connect(self._start_at_login)
        watching = _(
            "While Memlight runs, it reads the files again whenever they change. That is free, and "
            "sends nothing. Where the desktop has a tray, it goes on there when you close the window."
        )
        self.set_page(
            _section(_("Appearance"), row(*looks, STRETCH, gap=16)),
            _section(_("Watching"), label(watching, muted=True), row(self._at_login, STRETCH)),
            self._places,
        )
        self.set_buttons(self.cancel_button(_("Done")))
        agent_list.listed.connect(self._show_places)
        self._show_places()

    def _show_places(self) -> None:
        agent_list, found = self._agent_list, self._agent_list.overview
        added = found.added_folders if found else ()
        program = found.program if found else None
        about = [
            label(program or _("Not found. Without it, Memlight can only read the files."), name="program")
        ]
        if found and found.release:
            about.append(label(_("Release {release}", release=found.release), muted=True))
        buttons = [Button(_("Choose…"), partial(pick_program, self, agent_list), name="chooseProgram")]
        if found and found.program_was_chosen:
            forget = partial(self._save, ChangeSettings(forget_program=True))
            buttons.append(Button(_("Find it automatically"), forget, name="forgetProgram"))
        known = [str(profile.state_dir) for profile in found.profiles] if found else []
        folders: list[Part] = []
        for folder in dict.fromkeys([*known, *added]):
            if folder in added:
                beside: QWidget = Button(
                    _("Forget"),
                    partial(self._save, ChangeSettings(forget_folder=folder)),
                    kind="link",
                    name="forget",
                )
                beside.setAccessibleName(_("Forget {folder}", folder=folder))
            else:
                beside = label(_("Found automatically"), muted=True, wrap=False)
            folders.append(row(label(folder), beside, grow=0))
        add = Button(_("Add a folder…"), partial(pick_state_dir, self, agent_list), name="addFolder")
        sections = (
            _section(_("The OpenClaw program"), *about, row(*buttons, STRETCH)),
            _section(_("Folders where OpenClaw keeps its data"), *folders, row(add, STRETCH)),
        )
        self._places.put(panel(column(*sections, gap=12)))
        self.fit()

    def _choose_theme(self, choice: str, _checked: bool = True) -> None:
        Theme.of_application().choose(choice)
        self._save(ChangeSettings(theme=choice))

    def _start_at_login(self, on: bool) -> None:
        try:
            autostart.set_enabled(os.environ, on, autostart.launch_command())
        except Refused as refusal:
            self._at_login.setChecked(not on)
            tell(self, _("The setting was not saved"), str(refusal))

    def _save(self, change: ChangeSettings) -> None:
        _change(self, self._agent_list, _("The setting was not saved"), change)
