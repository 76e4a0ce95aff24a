"""Switching the safety net on, erasing its versions, and looking at what it caught."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from memlight.api.keeping import Net, UseSafetyNet
from memlight.api.report import Loss
from memlight.model.language import _, ngettext
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet, ask
from memlight.ui.looks import Shape
from memlight.ui.text_view import TextView
from memlight.ui.widgets import STRETCH, Button, column, label, panel, row
from memlight.ui.wording import moment
from memlight.ui.work import Task


class SafetyNetDialog(Sheet):
    def __init__(self, parent: QWidget, board: Board, agent: Agent) -> None:
        intro = _(
            "If MEMORY.md is emptied, shrinks sharply or disappears, Memlight tells you, shows what was lost "
            "and can bring it back. Versions are taken while Memlight runs, and stay on this computer."
        )
        super().__init__(parent, "safetyNetDialog", _("Safety net"), intro, width=580)
        self._board, self._agent = board, agent
        self._switch = QCheckBox(_("Keep versions of this agent’s MEMORY.md"))
        self._switch.setObjectName("keepVersions")
        self._switch.clicked.connect(lambda on: self._use(UseSafetyNet(agent.target, switch=on)))
        self._count = label(muted=True, name="versions")
        self._erase = Button(_("Erase the versions…"), self._ask_to_erase, name="erase")
        words = column(
            row(self._switch, STRETCH), row(31, self._count, gap=0), gap=2, margins=(12, 12, 16, 14)
        )
        self.set_page(panel(words, "card"))
        self.set_buttons(self.cancel_button(_("Done")), left=self._erase)
        self._show(Net(False, ()))
        self._tasks: list[Task] = []
        self._use(UseSafetyNet(agent.target))
        self.finished.connect(self._stop_listening)
        self.fit()

    def _use(self, request: UseSafetyNet) -> None:
        stopped = partial(self.say_stopped, _("The safety net cannot be used"))
        self._tasks.append(self._board.worker.start(request, self._show, stopped, queued=True))

    def _stop_listening(self) -> None:
        for task in self._tasks:
            task.wanted = False  # a switch that was just flipped is still saved
        self._board.refresh(self._agent, queued=True)

    def _show(self, net: Net) -> None:
        versions = net.versions
        self._switch.setChecked(net.is_on)
        self._erase.setEnabled(bool(versions))
        if versions:
            count = ngettext(
                "{n} version is kept, from {when}.",
                "{n} versions are kept, the latest from {when}.",
                len(versions),
            )
            self._count.setText(count.format(n=len(versions), when=moment(versions[0].time)))
        else:
            self._count.setText(_("No version is kept."))

    def _ask_to_erase(self) -> None:
        erase = UseSafetyNet(self._agent.target, switch=False, erase=True)
        warning = _(
            "This switches the safety net off, and cannot be undone. MEMORY.md itself stays as it is."
        )
        title = _("Erase every kept version?")
        ask(self, "eraseDialog", title, label(warning), yes=_("Erase"), then=partial(self._use, erase))


class LossDialog(Sheet):
    """Accepted when the operator wants the text back."""

    def __init__(self, parent: QWidget, board: Board, agent: Agent, lost: Loss) -> None:
        title = _("What {name} has lost").format(name=agent.name)
        super().__init__(parent, "lossDialog", title, width=720)
        self._board, self._agent = board, agent
        self.set_heading(title, lost.sentence, Shape.WARN)
        self.set_page(TextView(_("The lost text"), lost.lost_text, name="lostText"), fill=True)
        restore = Button(_("Choose what comes back…"), self.accept, kind="accent", name="yes")
        meant = Button(_("It was on purpose"), self._dismiss, name="onPurpose")
        self.set_buttons(self.cancel_button(_("Not now")), restore, left=meant)
        self.fit(520)

    def _dismiss(self) -> None:
        board, agent = self._board, self._agent

        def done(net: Net) -> None:
            board.refresh(agent)
            self.reject()

        stopped = partial(self.say_stopped, _("Nothing was changed"))
        self.work(
            board.worker,
            UseSafetyNet(agent.target, dismiss_loss=True),
            done,
            stopped,
            changes_things=True,
        )
