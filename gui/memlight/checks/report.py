"""A diagnosis together with the text and paths that explain it. Receipts cannot import this."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from memlight.model.cutmap import CutMap
from memlight.model.findings import Diagnosis, Finding
from memlight.model.records import Decision, Tracked
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Layer

if TYPE_CHECKING:
    from memlight.checks.observations import Observations
    from memlight.checks.survey import Survey


class Detail(Struct, frozen=True):
    """What was found, in words for this machine's window only."""

    sentences: tuple[str, ...] = ()
    technical: tuple[tuple[str, str], ...] = ()  # label and value
    actions: tuple[Action, ...] = ()  # the repairs that fit this cause, smallest first


class RecordRow(Struct, frozen=True):
    tracked: Tracked
    findings: tuple[Finding, ...]
    location: str | None  # "MEMORY.md, lines 3 to 8"
    diff: str | None  # from the tracked version to the one on disk, when they differ


class FoundRecord(Struct, frozen=True):
    """A decision that a person or the agent typed, not tracked yet."""

    id: str
    path: str
    line: int
    text: str
    readings: tuple[Decision, ...]  # several when its date is ambiguous, none when it is incomplete
    problem: str | None


class Report(Struct, frozen=True, kw_only=True):
    target: Target
    diagnosis: Diagnosis
    details: Mapping[Layer, Detail]
    records: tuple[RecordRow, ...] = ()
    cut_map: CutMap | None = None
    # What it was judged from, for repairs and for a later refresh.
    survey: "Survey | None" = None
    observations: "Observations | None" = None
