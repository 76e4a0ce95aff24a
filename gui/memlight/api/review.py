"""What clutters or endangers the memory. These are suggestions, never lights."""

from enum import StrEnum

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.target import Target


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
