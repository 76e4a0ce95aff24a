"""Repairs and their undo. A plan stays in the engine, behind a handle: only its preview crosses."""

from datetime import datetime

from msgspec import Struct

from memlight.api.next_steps import Repair, TracedPassage
from memlight.api.report import CheckResult
from memlight.api.request import Request
from memlight.model.plan import Choices, Conflict, Form, Review
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Outcome


class ShownStep(Struct, frozen=True):
    label: str
    diff: str = ""


class EditedWords(Struct, frozen=True):
    removed: tuple[str, ...]  # the first few lines, as they read
    added: tuple[str, ...]


class Preview(Struct, frozen=True, kw_only=True):
    handle: int
    action: Action
    summary: str
    yes_label: str
    steps: tuple[ShownStep, ...]
    notes: tuple[str, ...] = ()  # costs, and what is sent where
    forms: tuple[Form, ...] = ()
    reviews: tuple[Review, ...] = ()
    blocker: str | None = None  # why it cannot be applied with these choices
    gist: str = ""  # differs between two previews where a yes to one does not hold for the other
    is_grave: bool = False  # nothing should nudge the owner towards the yes
    shows_diffs: bool = False  # only the text shows whether it is right
    edit: EditedWords | None = None  # set where it can be applied by `SaveEdit`
    must_name: Action | None = None  # a yes that was given beforehand counts only if it names this action


class RepairStart(Struct, frozen=True):
    """The evidence before a repair, with a preview, a refusal, or neither if nothing is suggested."""

    before: CheckResult
    preview: Preview | None = None
    refusal: str | None = None
    has_nothing_to_do: bool = False  # the refusal is good news


class BeginRepair(Request[RepairStart], frozen=True):
    """Takes the evidence before, and changes nothing. With no `action`, it is the smallest that fits."""

    target: Target
    action: Action | None = None
    depth: Depth = Depth.RUNTIME
    record_id: str | None = None
    passage: TracedPassage | None = None
    choices: Choices | None = None
    at_once: bool = False  # from what is known already, to be read while OpenClaw is asked

    @property
    def takes_long(self) -> bool:
        return not self.at_once


class ChangeChoices(Request[Preview], frozen=True):
    """Previews the same repair with other choices, under a new handle."""

    handle: int
    choices: Choices


class RepairResult(Struct, frozen=True):
    outcome: Outcome
    after: CheckResult | None
    sentences: tuple[str, ...]
    can_undo: bool
    next_step: Repair | None


class ApplyRepair(Request[RepairResult], frozen=True):
    """Carries out exactly the preview that has this handle."""

    handle: int
    vouched: bool = False
    evidence: int | None = None  # for a preview that was made at once: a later one, whose evidence counts

    takes_long = True


class SaveEdit(Request[int], frozen=True):
    """Writes a previewed edit, and replies with the handle for `ProveEdit`.

    It waits for OpenClaw only where a file's trust is at stake.
    """

    handle: int
    vouched: bool = False

    takes_long = True


class ProveEdit(Request[RepairResult], frozen=True):
    """Has a saved edit indexed, and checks that it arrives."""

    handle: int

    takes_long = True


class UndoPreview(Struct, frozen=True):
    preview: Preview
    repaired_at: datetime
    conflicts: tuple[Conflict, ...]


class BeginUndo(Request[UndoPreview | None], frozen=True):
    target: Target


class ApplyUndo(Request[tuple[str, ...]], frozen=True):
    """Carries out a previewed undo. The reply is what the owner should know, if anything."""

    handle: int
    vouched: bool = False

    takes_long = True
