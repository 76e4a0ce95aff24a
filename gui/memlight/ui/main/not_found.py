"""The screen for a computer on which no agent was found."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.main.commands import Commands
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import STRETCH, Button, Slot, column, label, panel, row, scrolling
from memlight.ui.widgets.shapes import Logo
from memlight.ui.widgets.text_view import TextView


class NotFound(QWidget):
    def __init__(self, agent_list: AgentListModel, commands: Commands) -> None:
        super().__init__()
        found, problem = agent_list.overview, agent_list.problem
        self.setObjectName("notFound")
        self._looked_in = tuple(map(one_line, found.looked_in)) if found else ()
        if problem:
            title, advice = _("Memlight could not look for agents"), problem
        elif found and found.program:
            title = _("OpenClaw is here, but no agent yet")
            advice = _(
                "Finish setting up OpenClaw, then look again. "
                "If its data is in an unusual place, choose that folder."
            )
        else:
            title = _("No OpenClaw agent was found")
            advice = _(
                "If your agent runs on this computer, choose the folder where OpenClaw keeps its data, "
                "usually named .openclaw. If it runs on a server or in a container, add that machine."
            )
        words = [label(title, scale=1.65, strong=True), label(advice, scale=1.05, muted=True)]
        for line in words:
            line.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        choose = Button(_("Choose folder…"), commands.add_folder, name="chooseFolder")
        again = Button(_("Look again"), agent_list.discover, name="lookAgain")
        likeliest = again if problem or (found and found.program) else choose
        likeliest.set_kind("accent")
        machine = Button(_("Add a machine…"), commands.add_machine, name="addMachine")
        where = Button(_("Where Memlight looked"), self._unfold, kind="link", name="lookedIn")
        practise = Button(_("Practise on sample agents"), commands.practise, kind="link", name="practise")
        self._places = Slot()
        centred = [
            row(STRETCH, *parts, STRETCH)
            for parts in ([Logo(112)], [choose, machine, again], [practise, where])
        ]
        content = panel(
            column(STRETCH, centred[0], 6, *words, 12, *centred[1:], self._places, STRETCH, 40, gap=10)
        )
        content.setFixedWidth(34 * self.fontMetrics().height())
        self.setLayout(column(scrolling(panel(row(content, margins=(24, 24, 24, 24))))))

    def _unfold(self) -> None:
        shown = self._places.content is not None
        self._places.put(None if shown else TextView(_("Places"), "\n".join(self._looked_in), most_lines=8))
