"""What OpenClaw was seen to do. None stands for "not asked"."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from msgspec import Struct, structs

from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.runtime.answers import Found, Hit, PromptReport
from memlight.model.evidence import Unknown
from memlight.model.records import Decision
from memlight.model.vocabulary import Confidence, Depth, Reason, Route


class Subject(Struct, frozen=True, kw_only=True):
    """A passage that search must return: a tracked record, the canary, or text that a repair moved."""

    id: str
    query: str
    path: str
    first_line: int
    last_line: int
    decision: Decision | None = None
    # An id must come first. A question in words is answered if the passage is among the results.
    exact: bool = True

    def is_at(self, hit: Hit) -> bool:
        overlaps = hit.start_line <= self.last_line and hit.end_line >= self.first_line
        return hit.in_notes and hit.path == self.path and overlaps


class Probed(Struct, frozen=True):
    """How the fresh sessions answered about one decision."""

    right: int = 0
    wrong: tuple[str, ...] = ()  # the cases
    stopped: Unlearned | None = None
    calls: int = 0
    tokens: int = 0


class Observations(Struct, kw_only=True):
    depth: Depth
    at: datetime
    startup_digest: bytes = b""
    notes_digest: bytes = b""
    route: Route | None = None
    workspace: Path | None = None
    failure: Unlearned | None = None  # OpenClaw could not be asked at all
    other_runtime: str | None = None
    settings_lag: bool = False
    report: PromptReport | Unlearned | None = None
    shared_report: PromptReport | Unlearned | None = None
    index_problem: str | None = None
    canary_read_back: bool | None = None
    disk_full: bool = False
    subjects: tuple[Subject, ...] = ()
    searches: Mapping[str, Found] | Unlearned | None = None
    probes: Mapping[str, Probed] | Unlearned | None = None

    def still_valid(self, survey: Survey) -> "Observations":
        """Whatever depended on something that has changed since goes back to unknown."""
        if self.depth is Depth.FILES:
            return self
        valid = structs.replace(self)
        outdated = Unlearned(Reason.OUT_OF_DATE)
        if survey.startup_digest != self.startup_digest:
            valid.workspace = valid.report = valid.shared_report = valid.failure = valid.other_runtime = None
            valid.probes = self.probes and outdated
        if survey.notes_digest != self.notes_digest:
            valid.index_problem = valid.canary_read_back = None
            valid.disk_full = False
            valid.searches, valid.probes = self.searches and outdated, self.probes and outdated
        return valid

    def unknown(self, error: Unlearned) -> Unknown:
        return Unknown(at=self.at, confidence=Confidence.RUNTIME, reason=error.reason)
