"""“Add a machine”: which one, signing in, and where on it OpenClaw runs."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import structs
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from memlight import __version__
from memlight.api.machines import FindMachineHints, MachineHint
from memlight.desk.machines.engine_start import nearby
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.parts import has_engines
from memlight.desk.machines.suggestions import MachineSuggestion, suggestions
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.work import Refused
from memlight.ui.machines.all_agents import AgentLists
from memlight.ui.machines.connect_dialog import SignInSheet
from memlight.ui.machines.remote_agents import RemoteAgentList
from memlight.ui.state.agent import AgentState
from memlight.ui.state.worker import Task
from memlight.ui.widgets.basic import Button, Slot, column, label, named, panel, say

_MOST_ROWS = 4


def _choices(name: str, rows: Sequence[tuple[str, str]]) -> QListWidget:
    made = named(QListWidget(), "choices", name)
    height = 2 * made.fontMetrics().height() + 14
    for title, source in rows:
        item = QListWidgetItem(made)
        item.setSizeHint(QSize(0, height))
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{one_line(title)}, {source}")
        lines = label(title, strong=True, wrap=False), label(source, scale=0.92, muted=True, wrap=False)
        words = panel(column(*lines, gap=1, margins=(6, 0, 6, 0)))
        words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        made.setItemWidget(item, words)
    made.setFixedHeight(min(len(rows), _MOST_ROWS) * height + 12)
    return made


def _field(name: str, text: str, hint: str) -> QLineEdit:
    field = named(QLineEdit(text), name)
    field.setPlaceholderText(hint)
    return field


class AddMachine(SignInSheet):
    def __init__(
        self,
        parent: QWidget,
        agent_lists: AgentLists,
        pointer: AgentState | None,
        show: Callable[[AgentState], object],
    ) -> None:
        """`pointer` is the agent that was found to run elsewhere."""
        super().__init__(parent, "addMachine", "")
        self._agent_lists, self._show = agent_lists, show
        self._worker = worker = agent_lists.here.worker
        self._environ = worker.link.environ or os.environ
        beyond = agent_lists.remote_of(pointer)
        self._instead_of = str(pointer.target.state_dir) if pointer and not beyond else ""
        self._suggested: list[MachineSuggestion] = []
        self._offer: Slot | None = None
        self._trying: RemoteAgentList | None = None
        self._looking: Task = worker.start(FindMachineHints(), self._look, lambda cause: self._look(()))
        self.finished.connect(self._let_go)
        self._ask_which(beyond.machine if beyond else Machine())

    def _look(self, leads: tuple[MachineHint, ...]) -> None:
        work = partial(suggestions, leads, self._environ)
        self._looking = self._worker.start(work, self._suggest, lambda cause: None)

    def _let_go(self) -> None:
        self._looking.abandon()
        if self._trying:
            self._trying.close()
            self._trying = None

    def _ask_which(self, machine: Machine) -> None:
        self._chosen = machine
        self._host = _field("host", machine.host, _("name@example.org, or empty for this computer"))
        self._container = _field("container", machine.container, _("Optional"))
        self._account = _field("account", machine.account, _("Optional"))
        self._host.textEdited.connect(self._leave_suggestion)
        self._fault, self._offer = label(name="fault"), Slot()
        go = Button(_("Connect"), self._go, kind="accent", name="yes")
        form = QGridLayout()
        form.setHorizontalSpacing(16)
        form.setVerticalSpacing(8)
        for title, field in (
            (_("SSH address"), self._host),
            (_("Container"), self._container),
            (_("Switch to user"), self._account),
        ):
            form.addWidget(label(title, wrap=False), line := form.count() // 2, 0)
            form.addWidget(field, line, 1)
            field.setAccessibleName(title)
            field.returnPressed.connect(go.click)
        intro = _(
            "Look after agents on a server, another computer or in a container. Memlight connects as you "
            "do, and puts its own files in a folder there. You install nothing."
        )
        if not has_engines(self._environ):
            intro = _(
                "This copy of Memlight came without the files that it sends to other machines, so it reaches "
                "only one that has the same Memlight {version}. For any other, use one of Memlight’s "
                "installers here.",
                version=__version__,
            )
        self.set_heading(_("Add a machine"), intro)
        self.set_page(self._offer, form, self._fault)
        self._fault.hide()
        self.set_buttons(self.cancel_button(), go)
        self._suggest(self._suggested)
        self._host.setFocus()

    def _suggest(self, found: list[MachineSuggestion]) -> None:
        added = {agent_list.machine.key for agent_list in self._agent_lists.remote}
        self._suggested = found = [each for each in found if each.machine.key not in added]
        if self._offer is None:
            return
        if found:
            choices = _choices(_("Suggestions"), [(each.machine.name, each.source) for each in found])
            choices.currentRowChanged.connect(lambda row: self._fill(found[row].machine))
            choices.itemDoubleClicked.connect(lambda item: self._go())
            self._offer.put(panel(column(choices)))
            if found[0].is_likely and not self._typed_in().name:
                choices.setCurrentRow(0)
        self.fit()

    def _fill(self, machine: Machine) -> None:
        self._chosen = machine
        self._host.setText(machine.host)
        self._container.setText(machine.container)
        self._account.setText(machine.account)

    def _leave_suggestion(self) -> None:
        """Clears a suggested container or user, which says nothing about another machine."""
        chosen, typed = self._chosen, (self._container.text(), self._account.text())
        if not chosen.host and typed == (chosen.container, chosen.account):
            self._container.clear()
            self._account.clear()

    def _typed_in(self) -> Machine:
        host, account, container = (
            field.text().strip() for field in (self._host, self._account, self._container)
        )
        host = host.removeprefix("ssh ").strip()
        return Machine(host, account, container, self._chosen.identity if host == self._chosen.host else "")

    def _go(self) -> None:
        machine = self._typed_in()
        fault = machine.fault() if machine.name else _("Give the machine’s address, or a container’s name.")
        if fault:
            say(self._fault, fault)
            self.fit()
            return
        self._looking.abandon()
        self._offer = None
        if machine.container or not machine.host:
            self._connect(machine)
            return
        self.begin_login(machine)
        work = partial(nearby, machine, self._environ, self.job, self.ask)
        self._looking = self._worker.start(lambda job: work(), self._ask_where, self.failed)
        self._looking.cancel = self.job.cancel  # the login has a job of its own

    def _ask_where(self, found: list[Machine]) -> None:
        if not found:
            self._connect(self.machine)
            return
        places = [*found, self.machine]
        rows = [
            (each.container, _("A running container"))
            if each.container
            else (each.account, _("Another user"))
            for each in found
        ]
        choices = _choices(_("Places"), [*rows, (self.machine.name, _("Directly on the machine"))])
        choices.setCurrentRow(0)
        self._progress = None
        self.set_heading(_("Where does your agent run?"), _("Memlight found OpenClaw in these places."))
        self.set_page(choices)
        go = self.offer(_("Continue"), lambda: self._connect(places[choices.currentRow()]))
        choices.itemActivated.connect(lambda item: go.click())
        self.fit()
        choices.setFocus()

    def _connect(self, machine: Machine) -> None:
        if any(agent_list.machine.key == machine.key for agent_list in self._agent_lists.remote):
            self.machine = machine
            self.failed(_("This machine is in the list already."))
            return
        self._trying = agent_list = self._agent_lists.agent_list_for(
            structs.replace(machine, instead_of=self._instead_of)
        )
        agent_list.noticed.connect(self._agent_lists.noticed)  # an earlier connection may have left news
        self.connect_agent_list(agent_list)

    def connected(self, agent_list: RemoteAgentList) -> None:
        agent_list.noticed.disconnect(self._agent_lists.noticed)
        try:
            self._agent_lists.add(agent_list)
        except Refused as refusal:
            self.failed(str(refusal))
            return
        self._trying = None
        self._show(agent_list.shown[0])
        self.accept()

    def failed(self, message: str, *buttons: Button) -> None:
        self._let_go()
        back = Button(_("Back"), partial(self._ask_which, self.machine), kind="accent", name="back")
        super().failed(message, back)
