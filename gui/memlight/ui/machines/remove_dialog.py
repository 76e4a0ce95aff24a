"""“Remove this machine”, and with it its tokens and what Memlight put there."""

from PySide6.QtWidgets import QCheckBox, QWidget

from memlight.api.machines import LeaveMachine
from memlight.desk.keyrings import KeyProblem
from memlight.model.language import _
from memlight.model.work import Job, Refused
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.machines.remote_agents import RemoteAgentList
from memlight.ui.widgets.basic import column, label, named


class RemoveMachine(Sheet):
    def __init__(self, parent: QWidget, agent_lists: AgentLists, agent_list: RemoteAgentList) -> None:
        title = _("Remove {name}?", name=agent_list.machine.name)
        intro = _("Memlight stops checking its agents. They and their memory stay as they are.")
        super().__init__(parent, "removeMachine", title, intro)
        self._agent_lists, self._agent_list = agent_lists, agent_list
        self._program = named(QCheckBox(_("Delete Memlight’s program files there"), self), "program")
        self._history = named(QCheckBox(_("Delete its history and saved versions there"), self), "history")
        if agent_list.is_connected:
            self._program.setChecked(True)
            loss = _("Past repairs can then no longer be undone, from here or from there.")
            note = column(label(loss, scale=0.92, muted=True), margins=(31, 0, 0, 0))
            self.set_page(column(self._program, self._history, note, gap=2))
        else:
            self._program.hide()
            self._history.hide()
            staying = _("It is not connected, so Memlight’s files stay there. To delete them, connect first.")
            self.set_page(label(staying))
        self.offer(_("Remove"), self._remove)
        self.fit()

    def _remove(self) -> None:
        leave = LeaveMachine(program=self._program.isChecked(), history=self._history.isChecked())
        if leave.program or leave.history:
            self.work(self._agent_list.worker, leave, self._forget, self._stopped, changes_things=True)
        else:
            self._forget()

    def _forget(self, _nothing: None = None) -> None:
        try:
            self._agent_lists.remove(self._agent_list)
        except Refused as refusal:
            self._stopped(str(refusal))
        else:
            here, secrets = self._agent_lists.here, self._agent_list.machine.secrets

            def forget(job: Job) -> KeyProblem | None:
                return here.vault.forget_secrets(secrets)

            self.work(here.worker, forget, self._removed, self._removed, changes_things=True)

    def _removed(self, problem: object) -> None:
        if not problem:
            self.accept()
            return
        message = _(
            "Your keyring is locked, or did not answer. If you typed OpenClaw’s token for this machine, "
            "it is still there: delete the entries with “{name}” in their names."
        )
        title = _("{name} was removed", name=self._agent_list.machine.name)
        self.say_stopped(title, message.format(name=self._agent_list.machine.secrets))
        self.fit()

    def _stopped(self, message: str) -> None:
        self.say_stopped(_("The machine was not removed"), message)
        self.fit()
