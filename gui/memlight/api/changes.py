"""What the agent learned, changed and dropped, passage by passage."""

from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from memlight.api.chats import ChatQuote
from memlight.api.next_steps import Repair
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.target import Target


class ChangeKind(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"


CHANGE_KINDS = {
    ChangeKind.ADDED: _("Added"),
    ChangeKind.CHANGED: _("Changed"),
    ChangeKind.REMOVED: _("Removed"),
}


class Author(StrEnum):
    AGENT = "agent"
    DREAMING = "dreaming"
    MEMLIGHT = "memlight"
    OUTSIDE = "outside"
    UNKNOWN = "unknown"


class Change(Struct, frozen=True, kw_only=True):
    number: int
    kind: ChangeKind
    path: str
    text: str  # as written; of a removed passage, what it said
    was: str | None  # of a changed one, its earlier text
    at: datetime
    by: Author
    chat: str | None  # the session's key
    place: str  # the file and the headings above, in words
    sentence: str  # `text`, as it reads
    earlier_sentence: str | None
    byline: str
    warning: str  # why it deserves a look; empty if it does not
    is_new: bool  # it has been neither kept nor taken back
    take_back: Repair | None


class ChangeList(Struct, frozen=True, kw_only=True):
    changes: tuple[Change, ...] = ()  # new ones that deserve a look lead; then newest first
    left: int = 0  # how many more there are past `ListChanges.most`
    routine: int = 0  # how many were left out as routine
    last_number: int = 0  # of all that are recorded, for `KeepChanges`
    is_on: bool = True  # False where the ledger is switched off
    reminds: bool = True


class ListChanges(Request[ChangeList], frozen=True):
    """Lists the changes that are new, or with `since` all from that day on."""

    target: Target
    since: date | None = None
    most: int | None = None
    routine: bool | None = None  # only the routine ones, none of them, or with None both
    with_own: bool = True  # those that were made in Memlight too
    afresh: bool = False  # the files are read first, where nothing watches them


class KeepChanges(Request[None], frozen=True):
    """Marks one change as seen, or with `and_earlier` all up to it. No memory file is touched."""

    target: Target
    number: int
    and_earlier: bool = False


class ShowChangeChat(Request[ChatQuote], frozen=True):
    """The message that the agent was answering when it made the change."""

    target: Target
    number: int


class ChangeCount(Struct, frozen=True):
    count: int
    reminder: tuple[str, str] | None = None  # a notification's title and text, at most once a week


class CountChanges(Request[ChangeCount], frozen=True):
    """Counts the new changes that are not routine, and what was left unsaved."""

    target: Target


class SwitchReminder(Request[None], frozen=True):
    target: Target
    on: bool
