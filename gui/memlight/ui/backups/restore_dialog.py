"""Shows a backup's agents, each with where it goes. Restoring one is a repair, with that dialog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from memlight.api.agents import AgentEntry
from memlight.api.next_steps import Repair
from memlight.api.repairs import RepairResult
from memlight.desk.backups.archive import ArchivedAgent, Manifest
from memlight.desk.backups.restoring import Destination, match_agents, new_agent, send, verified
from memlight.model.language import _, ngettext
from memlight.model.plan import Choices
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Outcome
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.blocking_client import BlockingClient
from memlight.ui.widgets.basic import Button, card, column, label, named, panel, row
from memlight.ui.wording.findings import moment

# Opens a repair's dialog, and calls back with its result once that has closed.
OpenRepair = Callable[[AgentState, Repair, Callable[[RepairResult | None], object]], object]
_OUTCOMES = {
    Outcome.REPAIRED: _("Restored, and confirmed"),
    Outcome.UNVERIFIED: _("Restored, but not confirmed"),
    Outcome.NOT_REPAIRED: _("Restored, but not all of it arrives"),
}


class RestoreDialog(Sheet):
    def __init__(
        self, parent: QWidget, agent_list: AgentListModel, beside: AgentState, path: Path, repair: OpenRepair
    ) -> None:
        """It restores into the set-up of the agent `beside`."""
        super().__init__(parent, "restoreDialog", _("Restore a backup"), width=700)
        self._window, self._agent_list, self._beside = parent, agent_list, beside
        self._path, self._repair = path, repair
        self._chosen: dict[str, Destination] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._awaited: tuple[ArchivedAgent, str] | None = None  # a new agent that is not listed yet
        agent_list.listed.connect(self._restore_if_listed)
        self.work(agent_list.worker, partial(verified, path), self._open, self._stop)
        self.fit(320)

    def _stop(self, message: str) -> None:
        self.say_stopped(_("This backup cannot be restored"), message)
        self.fit()

    def _here(self) -> list[AgentState]:
        return [x for x in self._agent_list.agents if x.target.state_dir == self._beside.target.state_dir]

    def _open(self, manifest: Manifest) -> None:
        self._manifest, machine = manifest, self._agent_list.machine
        origin = machine.name if machine else "", self._beside.profile
        self._chosen = dict(
            match_agents(manifest.agents, [AgentEntry(x.target, x.name) for x in self._here()], origin)
        )
        self._show()

    def _destinations(self, agent: ArchivedAgent) -> QComboBox:
        here, chosen = [Destination(x.target.agent, x.name) for x in self._here()], self._chosen[agent.folder]
        taken = {each.id for each in (*here, *self._chosen.values())}
        options = [*here, chosen if chosen.is_new else new_agent(agent, taken)]
        box = named(QComboBox(), "destination", _("Where {name} goes", name=one_line(agent.about.title)))
        for each in options:
            box.addItem(
                _("As a new agent") if each.is_new else _("Into {name}", name=each.name[:30]), each.id
            )
        box.setCurrentIndex(box.findData(chosen.id))
        box.activated.connect(lambda index: self._chosen.update({agent.folder: options[index]}))
        return box

    def _row(self, agent: ArchivedAgent, *, is_next: bool) -> QWidget:
        detail = ngettext("{n} file", "{n:,} files", len(agent.files))
        if outcome := self._outcomes.get(agent.folder):
            detail = _OUTCOMES[outcome]
        words = column(
            label(one_line(agent.about.title), strong=True), label(detail, muted=True, name="standing"), gap=2
        )
        begin = Button(
            _("Restore…"), partial(self._begin, agent), kind="accent" if is_next else "plain", name="restore"
        )
        begin.setAccessibleDescription(one_line(agent.about.title))
        return panel(row(words, self._destinations(agent), begin, grow=0, margins=(16, 11, 16, 11)))

    def _show(self) -> None:
        agents, machine = self._manifest.agents, self._agent_list.machine
        intro = _(
            "{file} was made {when}. It goes to {machine}. You see each change first, and nothing is lost.",
            file=self._path.name,
            when=moment(self._manifest.made_at),
            machine=machine.name if machine else _("this computer"),
        )
        self.set_heading(_("Restore a backup"), one_line(intro))
        following = next((each for each in agents if each.folder not in self._outcomes), None)
        self.set_page(card(self._row(each, is_next=each is following) for each in agents))
        self.set_buttons(self.cancel_button(_("Close") if following else _("Done")))
        self.fit()

    def _begin(self, agent: ArchivedAgent) -> None:
        to = self._chosen[agent.folder]
        if state := next((each for each in self._here() if each.target.agent == to.id), None):
            sending = partial(send, BlockingClient.of(self._agent_list.worker), self._path, agent)
            self.work(self._agent_list.worker, sending, partial(self._restore, agent, state), self._stop)
        else:
            self.hide()
            adding = Repair(Action.ADD_AGENTS, choices=Choices(new_agents=((to.id, to.name),)))
            self._repair(self._beside, adding, partial(self._added, agent, to))

    def _added(self, agent: ArchivedAgent, to: Destination, result: RepairResult | None) -> None:
        if result:
            self._chosen[agent.folder], self._awaited = Destination(to.id, to.name), (agent, to.id)
            self._agent_list.discover()
        self._come_back()

    def _restore_if_listed(self) -> None:
        if (
            self._awaited
            and self.isVisible()
            and any(x.target.agent == self._awaited[1] for x in self._here())
        ):
            (agent, _id), self._awaited = self._awaited, None
            self._begin(agent)

    def _restore(self, agent: ArchivedAgent, state: AgentState, upload: int) -> None:
        def ended(result: RepairResult | None) -> None:
            self._outcomes |= {agent.folder: result.outcome} if result else {}
            self._come_back()

        self.hide()
        self._repair(state, Repair(Action.RESTORE_BACKUP, choices=Choices(upload=upload)), ended)

    def _come_back(self) -> None:
        QTimer.singleShot(0, self, self._show_once_alone)

    def _show_once_alone(self) -> None:
        """A repair's result may lead on to an undo or to another repair."""
        if other := next((x for x in self._window.findChildren(QDialog) if x.isVisible()), None):
            other.finished.connect(self._come_back)
            return
        self._show()
        self.open()
        self._restore_if_listed()
