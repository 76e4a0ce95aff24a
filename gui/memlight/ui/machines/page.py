"""What stands in an agent's place while its machine is not connected, or has no agent."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from memlight.desk.machines.causes import FailureKind
from memlight.model.language import _
from memlight.ui.machines.connect_dialog import ConnectDialog
from memlight.ui.machines.remote_agents import RemoteAgentList
from memlight.ui.widgets.basic import STRETCH, Button, Part, column, label, panel, row, scrolling
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.looks import Shape, Verdict


class MachinePage(QWidget):
    def __init__(
        self,
        agent_list: RemoteAgentList,
        verdict: Verdict,
        name_folder: Callable[[], object],
        remove: Callable[[], object],
    ) -> None:
        super().__init__()
        self.setObjectName("machinePage")
        self.about = agent_list, verdict
        trouble = agent_list.link.failure.trouble if agent_list.link.failure else FailureKind.PASSING
        words = [
            label(verdict.sentence, scale=1.65, strong=True, name="verdict"),
            label(verdict.explanation, scale=1.05, muted=True, name="explanation"),
        ]
        if agent_list.problem and trouble is FailureKind.PASSING:
            words.append(label(_("Memlight keeps trying by itself."), scale=1.05, muted=True))
        for line in words:
            line.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        buttons = []
        if agent_list.is_connected:
            buttons.append(Button(_("Look again"), agent_list.discover, kind="accent", name="lookAgain"))
            buttons.append(Button(_("Name its folder…"), name_folder, name="chooseFolder"))
        elif agent_list.problem:
            text = _("Sign in…") if trouble is FailureKind.SIGN_IN else _("Connect again…")

            def connect() -> None:
                ConnectDialog(self.window(), agent_list).open()

            buttons.append(Button(text, connect, kind="accent", name="connect"))
        buttons.append(Button(_("Remove this machine…"), remove, name="removeMachine"))
        shape = ShapeView(56, Shape.WARN if trouble is FailureKind.CHANGED_KEY else verdict.shape)
        parts: list[Part] = [row(STRETCH, shape, STRETCH), 6, *words, 12, row(STRETCH, *buttons, STRETCH)]
        content = panel(column(STRETCH, *parts, STRETCH, 40, gap=10))
        content.setFixedWidth(34 * self.fontMetrics().height())
        self.setLayout(column(scrolling(panel(row(content, margins=(24, 24, 24, 24))))))
