"""Which memory files the index covers, and how many sampled passages a search really returns."""

from enum import StrEnum

from msgspec import Struct

from memlight.api.request import Request
from memlight.api.tracing import Match
from memlight.model.target import Target


class Status(StrEnum):
    CURRENT = "current"
    CHANGED = "changed"
    NEVER_INDEXED = "never_indexed"
    IGNORED = "ignored"
    UNREADABLE = "unreadable"


class Covered(Struct, frozen=True):
    path: str
    status: Status
    why: str


class Sampled(Struct, frozen=True):
    tried: int
    returned: int
    missed: tuple[Match, ...]


class Coverage(Struct, frozen=True):
    files: tuple[Covered, ...]  # those that need attention come first
    privacy: str | None  # where the words of a search go; None where they stay


class ShowCoverage(Request[Coverage], frozen=True):
    target: Target


class SampleSearch(Request[Sampled], frozen=True):
    target: Target
    count: int

    @property
    def takes_long(self) -> bool:
        return True
