"""What explains a diagnosis, in words for the owner's own screen. Receipts cannot import this."""

from msgspec import Struct

from memlight.model.findings import Finding
from memlight.model.records import Decision, Tracked
from memlight.model.vocabulary import Action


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


class Forecast(Struct, frozen=True):
    model_calls: int
    writes_canary: bool
    sentences: tuple[str, ...]
