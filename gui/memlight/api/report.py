"""What explains a diagnosis, in words for the owner's own screen. Receipts cannot import this."""

from collections.abc import Mapping

from msgspec import Struct

from memlight.api.next_steps import NextStep, Repair
from memlight.model.cutmap import CutMap
from memlight.model.findings import Diagnosis, Finding
from memlight.model.recall import Recall
from memlight.model.records import Decision, Tracked
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer


class Exchange(Struct, frozen=True):
    """One question of a decision test. It is shown on this screen, and stored nowhere."""

    question: str
    answer: str
    is_right: bool | None  # None for an answer that could be read two ways


class Detail(Struct, frozen=True):
    """What was found, in words for this machine's window only."""

    sentences: tuple[str, ...] = ()
    technical: tuple[tuple[str, str], ...] = ()  # label and value
    actions: tuple[Action, ...] = ()  # the repairs that fit this cause, smallest first
    exchanges: tuple[Exchange, ...] = ()
    recall: Recall | None = None


class RecordRow(Struct, frozen=True):
    tracked: Tracked
    findings: tuple[Finding, ...]
    location: str | None  # the file that it is in now
    diff: str | None  # from the tracked version to the one on disk, when they differ
    # For a question: the finding that says whether its answer reaches the agent, and that in words.
    arrival: Finding | None = None
    sentence: str = ""
    last_answer: str = ""  # what the agent's model said, with the day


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


class CheckResult(Struct, frozen=True, kw_only=True):
    """All that one check has to show."""

    target: Target
    diagnosis: Diagnosis
    details: Mapping[Layer, Detail]
    next_step: NextStep
    other_step: Repair | None = None  # as good a way as `next_step`, to be shown beside it
    moves: Mapping[Layer, tuple[NextStep, ...]]  # what each light offers, the best first
    records: tuple[RecordRow, ...] = ()
    questions_summary: str = ""  # how many of the owner's questions arrive
    cut_map: CutMap | None = None
    consented_depth: Depth = Depth.FILES  # how far a check may go without asking first
    has_stopped: bool = False  # what is confirmed came from a gateway that no longer runs
    asks_about_versions: bool = False  # none are kept, and the owner has never said so
    was_updated: bool = False  # OpenClaw has changed its release, and the owner has not been told
    ask_in: float | None = None  # seconds until `RunAutoCheck` is worth sending; None without consent
    caveat: str | None = None  # how far the predictions can be trusted on this release
    private: Diagnosis | None = None  # what the watch goes by, where `target` is another kind of session
