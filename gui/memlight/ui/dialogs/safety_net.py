"""Switching the safety net on and off, and erasing its copies."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from memlight.api.request import Request
from memlight.api.stored_data import EraseSafetyNet, SafetyNet, ShowSafetyNet, SwitchSafetyNet
from memlight.model.language import _, ngettext
from memlight.ui.dialogs.sheet import Sheet, ask
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import Task
from memlight.ui.widgets.basic import STRETCH, Button, column, label, named, panel, row


class SafetyNetDialog(Sheet):
    def __init__(self, parent: QWidget, agent_list: AgentListModel, agent: AgentState) -> None:
        intro = _(
            "If memory is wiped, overwritten or deleted, Memlight tells you and can bring it back. "
            "For that it keeps a copy of every passage, on the agent’s computer, where only you can read it."
        )
        super().__init__(parent, "safetyNetDialog", _("Safety net"), intro, width=580)
        self._agent_list, self._agent = agent_list, agent
        self._tasks: list[Task] = []
        self.finished.connect(self._stop_listening)
        self._switch = named(QCheckBox(_("Keep copies of this agent’s memory")), "keepVersions")
        self._switch.clicked.connect(lambda on: self._use(SwitchSafetyNet(agent.target, on=on)))
        self._count = label(muted=True, name="versions")
        self._erase = Button(_("Erase the copies…"), self._ask_to_erase, name="erase")
        words = column(
            row(self._switch, STRETCH), row(31, self._count, gap=0), gap=2, margins=(12, 12, 16, 14)
        )
        self.set_page(panel(words, "card"))
        self.set_buttons(self.cancel_button(_("Done")), left=self._erase)
        self._show(SafetyNet(False))
        self._use(ShowSafetyNet(agent.target))
        self.fit()

    def _use(self, request: Request[SafetyNet]) -> None:
        stopped = partial(self.say_stopped, _("The safety net cannot be used"))
        self._tasks.append(self._agent_list.worker.start(request, self._show, stopped, queued=True))

    def _stop_listening(self) -> None:
        for task in self._tasks:
            task.wanted = False  # a switch that was just flipped is still saved
        self._agent_list.refresh(self._agent, queued=True)

    def _show(self, net: SafetyNet) -> None:
        self._switch.setChecked(net.is_on)
        self._erase.setEnabled(bool(net.files or net.passages))
        files = ngettext("{n:,} file", "{n:,} files", net.files)
        passages = ngettext("{n:,} earlier passage", "{n:,} earlier passages", net.passages)
        kept = _(
            "{files} and {passages} take up {size:.1f} MB. The limit is {most:.0f} MB.",
            files=files,
            passages=passages,
            size=max(0.1, net.size / 2**20),
            most=net.most / 2**20,
        )
        self._count.setText(kept if net.files or net.passages else _("No copy is kept."))

    def _ask_to_erase(self) -> None:
        erase = partial(self._use, EraseSafetyNet(self._agent.target))
        warning = _(
            "This switches the safety net off, and cannot be undone. The memory itself stays as it is."
        )
        title = _("Erase every copy?")
        ask(self, "eraseDialog", title, label(warning), yes=_("Erase"), then=erase, loses=True)
