"""Connecting while the owner attends: the steps, and whatever ssh asks on the way."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtWidgets import QLineEdit, QWidget

from memlight.desk.machines.machine import Machine
from memlight.desk.machines.ssh_prompts import PromptKind, SshPrompt
from memlight.model.language import _
from memlight.model.work import Job
from memlight.ui.dialogs.sheet import Sheet, Steps
from memlight.ui.machines.remote_agents import RemoteAgentList
from memlight.ui.widgets.basic import Button, label, named
from memlight.ui.widgets.text_view import TextView


def _from_any_thread(signal: SignalInstance) -> Callable[[object], None]:
    def emit(value: object) -> None:
        with suppress(RuntimeError):  # the dialog is gone, and the connection is about to stop
            signal.emit(value)

    return emit


class SignInSheet(Sheet):
    _asked = Signal(object)
    _stepped = Signal(object)

    def __init__(self, parent: QWidget, name: str, title: str) -> None:
        super().__init__(parent, name, title)
        self.machine = Machine()
        self.ask = _from_any_thread(self._asked)
        self.job = Job()
        self._agent_list: RemoteAgentList | None = None
        self._progress: Steps | None = None
        # By prompt, with the ssh that got it last, and only for as long as the dialog is open.
        self._typed: dict[str, tuple[str, str]] = {}
        self._asked.connect(self._put, Qt.ConnectionType.QueuedConnection)
        self._stepped.connect(self._step, Qt.ConnectionType.QueuedConnection)
        self.finished.connect(lambda: self.job.cancel())

    def begin_login(self, machine: Machine) -> None:
        if machine.host != self.machine.host:
            self._typed = {}
        self.machine, self.job = machine, Job(_from_any_thread(self._stepped))
        self._wait()

    def connect_agent_list(self, agent_list: RemoteAgentList) -> None:
        self.begin_login(agent_list.machine)
        self._agent_list = agent_list
        agent_list.listed.connect(self._end)
        agent_list.link.attend(self.job, self.ask)
        agent_list.connect_now()

    def connected(self, agent_list: RemoteAgentList) -> None:
        self.accept()

    def failed(self, message: str, *buttons: Button) -> None:
        self._progress, self._typed = None, {}
        self.say_stopped(_("Could not connect to {name}", name=self.machine.name), message, *buttons)
        self.fit()

    def _end(self) -> None:
        agent_list = self._agent_list
        if agent_list is None:
            return
        if agent_list.link.is_attended:  # a try in the background was under way, and has ended
            if not agent_list.is_connected:
                agent_list.connect_now()
                return
            agent_list.link.attend(Job(), None)
        self._agent_list = None
        agent_list.listed.disconnect(self._end)
        if agent_list.is_connected:
            self.connected(agent_list)
        else:
            self.failed(agent_list.problem or "")

    def _wait(self) -> None:
        self._progress = Steps()
        self._progress.add(_("Signing in") if self.machine.host else _("Starting"))
        self.set_heading(_("Connecting to {name}", name=self.machine.name))
        self.set_page(self._progress)
        self.set_buttons(self.cancel_button())
        self.fit(15 * self.fontMetrics().height())

    def _step(self, step: str) -> None:
        if self._progress:
            self._progress.add(step)

    def _put(self, question: SshPrompt) -> None:
        if question.wanted is PromptKind.NOTHING:
            self._step(question.prompt)
        elif question.wanted is PromptKind.ELSEWHERE:
            self._show_banner(question.prompt)
        elif question.wanted in (PromptKind.TRUST, PromptKind.CONSENT):
            self._confirm(question)
        elif (typed := self._typed.get(question.prompt)) and typed[1] != question.asker:
            # What a jump host or the login before was given is tried once, so that nothing is asked twice.
            self._answer(question, typed[0])
        else:
            self._ask_for_secret(question)

    def _show_banner(self, banner: str) -> None:
        self._progress = Steps()
        self._progress.add(_("Waiting for you to sign in"))
        self.set_heading(
            _("Sign in to {name}", name=self.machine.name),
            _("The machine sent this. If it asks you to open a link, copy that into your browser."),
        )
        self.set_page(TextView(_("Its message"), banner, most_lines=8, name="banner"), self._progress)
        self.set_buttons(self.cancel_button())
        self.fit()

    def _answer(self, question: SshPrompt, text: str) -> None:
        # A code that holds only once must not be tried again.
        if question.wanted is PromptKind.PASSPHRASE or question.prompt.endswith("assword:"):
            self._typed[question.prompt] = text, question.asker
        question.answer(text)
        self._wait()

    def _confirm(self, question: SshPrompt) -> None:
        self._progress = None
        if question.wanted is PromptKind.TRUST and question.fingerprint:
            title = _("Is this your machine?")
            why = _(
                "This computer has never connected to {host}. Compare its fingerprint with the one that "
                "your provider shows, or that the machine itself prints."
            )
            self.set_heading(title)
            self.set_page(
                label(why.format(host=question.host)),
                TextView(_("Fingerprint"), question.fingerprint, most_lines=2, name="fingerprint"),
            )
        else:
            self.set_heading(_("SSH needs your yes"))
            self.set_page(label(question.prompt, lines=True))
        self.offer(_("Yes, connect"), lambda: self._answer(question, "yes"))
        self.fit()

    def _ask_for_secret(self, question: SshPrompt) -> None:
        self._progress = None
        is_key = question.wanted is PromptKind.PASSPHRASE
        field = named(QLineEdit(), "secret")
        field.setEchoMode(QLineEdit.EchoMode.Password)
        field.setMaxLength(1000)
        field.setAccessibleName(question.prompt)
        title = _("Unlock your SSH key") if is_key else _("Sign in to {name}", name=self.machine.name)
        wrong = question.prompt in self._typed
        self.set_heading(
            title,
            _("That was not right. Try again.") if wrong else _("Memlight does not keep what you type."),
        )
        self.set_page(label(question.prompt, lines=True, name="prompt"), field)
        yes = self.offer(_("Continue"), lambda: self._answer(question, field.text()))
        field.returnPressed.connect(yes.click)
        self.fit()
        field.setFocus()


class ConnectDialog(SignInSheet):
    def __init__(self, parent: QWidget, agent_list: RemoteAgentList) -> None:
        super().__init__(parent, "connect", "")
        self.connect_agent_list(agent_list)
