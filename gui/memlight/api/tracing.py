"""A fact that was looked for, and its way through the layers."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from memlight.api.lost import LostText
from memlight.api.moves import Move
from memlight.api.request import Request
from memlight.model.findings import Finding
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer, State


class Match(Struct, frozen=True):
    path: str  # relative to the workspace, or to `folder`
    start_line: int
    end_line: int
    text: str
    folder: Path | None = None  # set for another workspace than the one in use


class Matches(Struct, frozen=True):
    best_first: tuple[Match, ...]
    privacy: str | None  # where the words of a search go; None where they stay


class Way(Struct, frozen=True, kw_only=True):
    """One passage's way through the layers."""

    match: Match | None
    verdict: State
    sentence: str
    findings: tuple[Finding, ...]  # Workspace to Search
    details: Mapping[Layer, str]
    obstacle: Finding | None  # what first stands in its way
    moves: tuple[Move, ...]  # the best first; `Errand.ASK` stands for a search with the owner's words
    can_be_watched: bool
    lost: tuple[LostText, ...] = ()  # where there is no match, what `FindLost` would give


class Find(Request[Matches], frozen=True):
    """The engine holds the agent's text from one `Find` to the next. One with no words lets go of it."""

    target: Target
    words: str
    most: int = 20


class Follow(Request[tuple[Way, ...]], frozen=True):
    """A way for each match. With no match, there is one way, which says why."""

    target: Target
    words: str
    matches: tuple[Match, ...]
    depth: Depth = Depth.FILES

    @property
    def takes_long(self) -> bool:
        return self.depth is not Depth.FILES
