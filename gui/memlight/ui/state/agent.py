"""What the window knows of one agent at this moment."""

from memlight.api.report import CheckResult
from memlight.desk.machines.machine import Machine
from memlight.model.findings import rank
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Light
from memlight.ui.wording.headline import standing_of, verdict_of
from memlight.ui.wording.looks import Shape, Verdict


class AgentState:
    def __init__(self, target: Target, name: str, profile: str, machine: Machine | None = None) -> None:
        self.machine = machine  # None for this computer
        self.absence: Verdict | None = None  # why its machine has nothing to show
        self.target = target  # as the kind of session that is in view
        self.name = one_line(name)
        self.profile = one_line(profile)
        self.report: CheckResult | None = None
        self.problem: str | None = None  # why there is no report
        self.step: str | None = None  # set while a deeper check runs
        self.in_repair = False
        self.is_confirming = False  # an edit is being saved or proved in the background
        self.new_changes = 0
        self.repairs = 0  # how many repair or undo dialogs have closed
        self.attended = False  # the owner is waiting for the next report

    @property
    def full_name(self) -> str:
        """Its name with its machine's, for where no heading tells that."""
        return f"{self.name} ({self.machine.name})" if self.machine else self.name

    @property
    def private_target(self) -> Target:
        return Target(self.target.state_dir, self.target.agent)

    @property
    def verdict(self) -> Verdict:
        if self.absence:
            return self.absence
        if self.report:
            return verdict_of(self.report)
        if self.problem:
            words = _("Could not check"), _("This agent could not be checked"), self.problem
            return Verdict(Shape.UNKNOWN, *words, rank(Light.UNKNOWN))
        words = _("Checking…"), _("Reading the files…"), _("This changes nothing.")
        return Verdict(Shape.WAITING, *words, rank(Light.UNKNOWN, calm=True))

    @property
    def standing(self) -> Verdict:
        """The verdict of a private session, whichever kind is in view, for the sidebar and tray."""
        return standing_of(self.report.private) if self.report and self.report.private else self.verdict
