"""What the window knows of one agent at this moment."""

from memlight.engine.check.report import Report
from memlight.model.language import _
from memlight.model.target import Target
from memlight.ui.looks import Shape, Verdict
from memlight.ui.wording import verdict_of


class Agent:
    def __init__(self, target: Target, name: str, profile: str) -> None:
        self.target = target
        self.name = name
        self.profile = profile
        self.report: Report | None = None
        self.problem: str | None = None  # why there is no report
        self.step: str | None = None  # set while a deeper check runs
        self.in_repair = False
        self.repairs = 0  # how many repair or undo dialogs have closed
        self.attended = False  # the operator is waiting for the next report

    @property
    def verdict(self) -> Verdict:
        if self.report:
            return verdict_of(self.report.diagnosis)
        if self.problem:
            return Verdict(
                Shape.UNKNOWN, _("Could not check"), _("This agent could not be checked"), self.problem
            )
        return Verdict(Shape.WAITING, _("Checking…"), _("Reading the files…"), _("This changes nothing."))
