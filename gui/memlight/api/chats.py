"""What was said in an agent's chats. It is shown on this computer, and is never stored or sent on."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.target import Target
from memlight.model.vocabulary import Action


class Speaker(StrEnum):
    OWNER = "owner"
    OTHER = "other"
    AGENT = "agent"  # in a scheduled job
    UNKNOWN = "unknown"


class WriteOutcome(StrEnum):
    """What the answering turn did about writing it down."""

    SAVED = "saved"
    NONE = "none"
    FAILED = "failed"
    DENIED = "denied"
    ELSEWHERE = "elsewhere"
    UNKNOWN = "unknown"


class ContextState(StrEnum):
    """Whether the chat still has the message."""

    LIVE = "live"
    RESET = "reset"
    COMPACTED = "compacted"
    DROPPED = "dropped"  # by a limit on its history, or masked
    UNKNOWN = "unknown"


class LookupOutcome(StrEnum):
    """Whether the answering turn looked in memory, and what it got."""

    NONE = "none"
    BROKEN = "broken"
    MISSED = "missed"
    FOUND = "found"
    UNKNOWN = "unknown"


class FlushOutcome(StrEnum):
    """What became of the words in the agent's turn to take notes before a compaction."""

    SAVED = "saved"
    EMPTY = "empty"
    FAILED = "failed"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"


class ChatMessage(Struct, frozen=True, kw_only=True):
    chat: str  # the session key, or "unknown"
    at: datetime
    speaker: Speaker
    text: str
    write: WriteOutcome
    context: ContextState
    lookup: LookupOutcome
    flush: FlushOutcome | None = None  # None with no compaction


class ChatQuote(Struct, frozen=True):
    """A part of a story: who said something, their words, and what followed."""

    lead: str
    quote: str
    sequel: str


class CausingSetting(Struct, frozen=True):
    """A setting behind the loss. With no action, changing it is for the owner alone."""

    sentence: str
    action: Action | None = None


class ChatMatches(Struct, frozen=True, kw_only=True):
    """What the chats hold of some words."""

    said: tuple[ChatMessage, ...] = ()  # best first
    close: tuple[ChatQuote, ...] = ()  # only where nothing fits, in a chat or a file
    title: str = ""
    story: tuple[ChatQuote, ...] = ()
    told_at: datetime | None = None  # when the first message of the story was sent
    unsaved: bool = False  # the story is of something that the files do not have
    own_words: str = ""  # to fill in for saving: only ever the owner's
    question: str = ""  # as the owner put it later
    settings: tuple[CausingSetting, ...] = ()
    skipped: int = 0
    notice: str = ""  # why the answer may not be whole


class UnsavedItem(Struct, frozen=True, kw_only=True):
    """Something that was meant for memory, and is in no file."""

    id: str  # opaque
    at: datetime
    write: WriteOutcome
    told: ChatQuote
    own_words: str = ""


class UnsavedList(Struct, frozen=True):
    items: tuple[UnsavedItem, ...] = ()  # newest first
    skipped: int = 0
    notice: str = ""


class UnsavedOverview(Struct, frozen=True):
    is_on: bool
    failed: UnsavedList = UnsavedList()
    never_saved: UnsavedList = UnsavedList()


class ListUnsaved(Request[UnsavedOverview], frozen=True):
    target: Target


class SwitchChatReading(Request[UnsavedOverview], frozen=True):
    target: Target
    on: bool


class DismissUnsaved(Request[UnsavedOverview], frozen=True):
    target: Target
    id: str


class EstimateQuestion(Request[tuple[str, ...]], frozen=True):
    """What `AskAgent` would send and cost, for the owner's yes."""

    target: Target
    note: str | None = None


class AgentAnswer(Struct, frozen=True):
    question: str
    text: str
    how: str  # how the session could get at its notes, and what it cost
    tokens: int = 0
    could_search: bool = False


class AskAgent(Request[AgentAnswer], frozen=True):
    """Puts a question to a fresh session. `note` is named to one that cannot be left to search."""

    target: Target
    question: str
    note: str | None = None

    takes_long = True
