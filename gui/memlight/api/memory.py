"""The agent's memory as the owner reads it. Secrets are masked, unless it is for editing."""

from collections.abc import Mapping
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from memlight.api.next_steps import Repair
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.plan import Place
from memlight.model.target import Target


class Reach(StrEnum):
    ALWAYS = "always"
    SEARCH = "search"
    CUT = "cut"
    NEVER = "never"
    UNKNOWN = "unknown"
    # In a file as it was on an earlier day.
    STILL_THERE = "still_there"
    GONE = "gone"


REACHES = {
    Reach.ALWAYS: _("Always given"),
    Reach.SEARCH: _("Only by search"),
    Reach.CUT: _("Cut off"),
    Reach.NEVER: _("Never reaches it"),
    Reach.UNKNOWN: _("Unknown"),
    Reach.STILL_THERE: _("Still there"),
    Reach.GONE: _("Gone since"),
}


class MemoryFile(Struct, frozen=True, array_like=True):
    path: str
    reach: Reach  # the worst of its lines'


class MemoryFiles(Struct, frozen=True):
    files: tuple[MemoryFile, ...]  # startup files first, then those that need attention
    privacy: str | None  # where the words of a search go; None where they stay


class ListMemory(Request[MemoryFiles], frozen=True):
    """Lists the memory files, or with `words` only those whose name or text has them."""

    target: Target
    words: str = ""


class Style(StrEnum):
    TITLE = "title"
    HEADING = "heading"
    STRONG = "strong"
    EMPHASIS = "emphasis"
    STRUCK = "struck"
    CODE = "code"
    ASIDE = "aside"


class PageLine(Struct, frozen=True, array_like=True):
    text: str
    styles: tuple[tuple[int, int, Style], ...] = ()  # each from one character up to another


class FileText(Struct, frozen=True):
    path: str
    text: str
    stretches: tuple[tuple[int, Reach], ...]  # each from its first line to the next one's
    why: str
    can_be_edited: bool
    passages: tuple[tuple[int, int, str], ...] = ()  # each one's first line, last line and pin, in order
    page: Mapping[int, PageLine | None] = {}  # how lines read, by their number; None for one that is hidden
    earlier_days: tuple[date, ...] = ()  # newest first
    day: date | None = None  # set where this is the file as it was
    gone: Mapping[int, Repair] = {}  # what brings back a passage that is gone since, by its first line


class ReadMemory(Request[FileText], frozen=True):
    target: Target
    path: str
    for_editing: bool = False
    day: date | None = None  # as it was at the end of that day

    @property
    def shows_secrets(self) -> bool:
        return self.for_editing


class Match(Struct, frozen=True):
    path: str  # relative to the workspace, or to `folder`
    start_line: int
    end_line: int
    text: str
    folder: Path | None = None  # set for another workspace than the one in use


class DatedPassage(Struct, frozen=True):
    """A passage, with what helps to weigh it against another. Memlight cannot know which is true."""

    place: Place
    reach: Reach
    day: date | None
    exact: bool  # else it is only known to be no later than `day`


def dated(statement: DatedPassage) -> str:
    if statement.day is None:
        return _("No date")
    day = _("{day.day} {day:%B %Y}", day=statement.day)
    return day if statement.exact else _("Undated, seen {day}", day=day)


class Source(StrEnum):
    VERSIONS = "versions"
    INDEX = "index"
    GIT = "git"
    CHAT = "chat"


SOURCES = {
    Source.VERSIONS: _("Memlight’s copy"),
    Source.INDEX: _("the search index"),
    Source.GIT: _("the git history"),
    Source.CHAT: _("a chat"),
}


class LostText(Struct, frozen=True):
    path: str
    at: datetime | None  # when the file is known to have had it
    text: str
    source: Source


class SuggestionKind(StrEnum):
    SECRET = "secret"
    PROMOTED = "promoted"
    DUPLICATE = "duplicate"


KINDS = {
    SuggestionKind.SECRET: _("Looks like a key or password"),
    SuggestionKind.PROMOTED: _("Scraps that OpenClaw added overnight"),
    SuggestionKind.DUPLICATE: _("Said twice"),
}


class Suggestion(Struct, frozen=True):
    """What clutters or endangers the memory. It is never a light."""

    kind: SuggestionKind
    key: str  # follows the text, so it never lands on other words after an edit
    path: str
    first_line: int
    last_line: int
    text: str  # its start, masked
    gain: str
    pins: tuple[str, ...] = ()  # of a key's passages, by which its repair finds them again


class ReviewMemory(Request[tuple[Suggestion, ...]], frozen=True):
    """Lists what clutters or endangers the memory, most pressing first."""

    target: Target
    most: int | None = None
