"""The screen for a computer on which no agent was found."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from memlight.api.agents import AgentOverview
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.ui.widgets.basic import STRETCH, Button, Slot, column, label, panel, row, scrolling
from memlight.ui.widgets.shapes import Logo
from memlight.ui.widgets.text_view import TextView


class NotFound(QWidget):
    folder_wanted = Signal()
    machine_wanted = Signal()
    retry_wanted = Signal()
    practice_wanted = Signal()

    def __init__(self, found: AgentOverview | None, problem: str | None) -> None:
        super().__init__()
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
        looks_again = bool(problem or (found and found.program))
        choose = Button(
            _("Choose folder…"),
            self.folder_wanted.emit,
            kind="plain" if looks_again else "accent",
            name="chooseFolder",
        )
        again = Button(
            _("Look again"),
            self.retry_wanted.emit,
            kind="accent" if looks_again else "plain",
            name="lookAgain",
        )
        machine = Button(_("Add a machine…"), self.machine_wanted.emit, name="addMachine")
        where = Button(_("Where Memlight looked"), self._unfold, kind="link", name="lookedIn")
        practise = Button(
            _("Practise on sample agents"), self.practice_wanted.emit, kind="link", name="practise"
        )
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
