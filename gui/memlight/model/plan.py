"""A repair as the owner sees it before saying yes, and the choices that shape it."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from memlight.model.backup import AgentBackup
from memlight.model.cutmap import CutMap
from memlight.model.records import Decision
from memlight.model.steps import Step
from memlight.model.target import Target
from memlight.model.vocabulary import Action


class Option(Struct, frozen=True):
    key: str
    label: str
    detail: str = ""
    locked: bool = False  # shown, but cannot be chosen


class PickOne(Struct, frozen=True, tag=True):
    """A choice of one option. Answered in `Choices.one`."""

    prompt: str
    options: tuple[Option, ...]
    chosen: str


class PickMany(Struct, frozen=True, tag=True):
    """A list of options to tick. Answered in `Choices.many`."""

    prompt: str
    options: tuple[Option, ...]
    chosen: frozenset[str]


class Curation(Struct, frozen=True, tag=True):
    """Sections of MEMORY.md to move to a note. Answered in `Choices.many`."""

    sections: PickMany
    lines: Mapping[str, tuple[int, int]]  # each section's first and last line in `now`
    now: CutMap
    then: CutMap
    repeats: frozenset[int] = frozenset()  # the lines of the one option that is no section


class Relation(StrEnum):
    ONLY_HERE = "only_here"
    ONLY_THERE = "only_there"
    SAME = "same"
    DIFFERENT = "different"


class Resolution(StrEnum):
    KEEP_BOTH = "keep_both"
    KEEP_HERE = "keep_here"
    TAKE_THERE = "take_there"


class ComparedFile(Struct, frozen=True):
    path: str
    relation: Relation
    here: str | None
    there: str | None
    resolution: Resolution | None  # only for a conflict


class FolderReview(Struct, frozen=True, tag=True):
    """The files that go from `there` to `here`. Answered in `Choices.resolutions`."""

    here: Path
    there: Path
    files: tuple[ComparedFile, ...]


class EditDecision(Struct, frozen=True, tag=True):
    """The form for a decision. Answered in `Choices.decision`."""

    decision: Decision


class EditText(Struct, frozen=True, tag=True):
    """A text field. Answered in the `field` of `Choices`."""

    prompt: str
    text: str
    one_line: bool = False
    field: Literal["text", "replacement"] = "text"


class Place(Struct, frozen=True):
    """What the owner points at. With no `pins` it is the passage in that line, and is pinned at once."""

    path: str
    line: int
    shown: str = ""  # its lines, with keys masked
    pins: tuple[str, ...] = ()  # one for each passage, by which it is found again on any line


class Pointed(Struct, frozen=True, tag=True):
    """The passage in `Choices.at`, as it stands now."""

    place: Place | None


class Reversal(Struct, frozen=True):
    """A change to take back, by the keys of the passage that came and of the one that went."""

    path: str
    new: str | None
    old: str | None


class Draft(Struct, frozen=True):
    path: str
    base: str  # the file when the editor was opened
    text: str


class ForgottenPassage(Struct, frozen=True):
    trail: tuple[str, ...]
    text: str


class Forgotten(Struct, frozen=True, kw_only=True):
    keys: frozenset[str] = frozenset()  # these go from wherever they stand
    phrases: frozenset[str] = frozenset()  # every passage that has one of these goes
    passages: tuple[ForgottenPassage, ...] = ()
    spared: frozenset[str] = frozenset()  # the texts of the passages that the owner has unticked


class Fingerprints(Struct, frozen=True):
    """Salted hashes of what was forgotten, so that git or a chat never offers it back."""

    salt: str = ""
    of_forgotten: tuple[str, ...] = ()
    phrase_lengths: tuple[int, ...] = ()  # in words, of the phrases among them


class Outdated(Struct, frozen=True):
    """Words that an edit takes out of one place, and that may stand in others too."""

    phrases: tuple[str, ...]
    instead: str | None = None
    is_everywhere: bool = False  # the owner has seen every place, and left these as they are


Form = Pointed | PickOne | PickMany | Curation | FolderReview | EditDecision | EditText


class Choices(Struct, frozen=True, kw_only=True):
    """The owner's answers to a repair's forms. What is left unset gets Memlight's suggestion."""

    one: str | None = None
    many: frozenset[str] | None = None
    resolutions: Mapping[str, Resolution] = {}
    record_id: str | None = None
    decision: Decision | None = None
    text: str | None = None
    replacement: str | None = None
    every_agent: bool = False  # of the same installation
    at: Place | None = None
    draft: Draft | None = None
    reversal: Reversal | None = None
    settles: str | None = None  # the id of the unsaved thing that this text stands for
    release: str | None = None  # of OpenClaw, for a repair that is made before the update to it
    upload: int | None = None  # the handle of a backup, from which the engine fills in `backup`
    backup: AgentBackup | None = None
    new_agents: tuple[tuple[str, str], ...] = ()  # ids and names


class Review(Struct, frozen=True):
    """Text that the owner must read and call their own before OpenClaw trusts it again."""

    name: str
    text: str
    changes: str | None = None  # a diff from the last version that OpenClaw trusted, where that is known
    trusted_now: bool = False  # only our own edit would endanger it


class Proof(Struct, frozen=True):
    """A search that must return these lines after the repair."""

    query: str
    path: str
    first_line: int
    last_line: int
    exact: bool = True
    is_mark: bool = False


class StartupPassage(Struct, frozen=True):
    """A passage of a startup file, by what it says wherever it stands."""

    path: str
    subject: str  # the heading or item straight above it
    text: str


class Plan(Struct, frozen=True, kw_only=True):
    action: Action
    summary: str
    yes_label: str = ""  # where the action's title does not say enough
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()  # costs, and what is sent where
    forms: tuple[Form, ...] = ()
    reviews: tuple[Review, ...] = ()
    proofs: tuple[Proof, ...] = ()
    expected: tuple[StartupPassage, ...] = ()  # every private chat must start with these afterwards
    left_to_do: tuple[str, ...] = ()  # the notes that the result repeats
    choices: Choices = Choices()
    forgets: Forgotten | None = None
    outdated: Outdated | None = None
    blocker: str | None = None  # why it cannot be applied with these choices
    is_idle: bool = False  # it is blocked only because there is nothing to do for this agent
    is_in_force: Callable[[Any], bool] | None = None  # tells from a later snapshot whether a setting holds
    for_others: tuple[tuple[Target, str, "Plan"], ...] = ()  # with each agent's name


class Conflict(Struct, frozen=True):
    path: Path
    cause: str
    diff: str = ""  # what was written since; empty for a settings file, whose text could hold a secret
