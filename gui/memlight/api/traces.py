"""Finding a fact, and tracing it through the layers."""

from collections.abc import Mapping

from msgspec import Struct

from memlight.api.chats import ChatMatches
from memlight.api.memory import DatedPassage, LostText, Match
from memlight.api.next_steps import NextStep, Repair
from memlight.api.request import Request
from memlight.model.findings import Finding
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer, State

MOST_MATCHES = 20


class Matches(Struct, frozen=True):
    best_first: tuple[Match, ...]  # those that fit the words
    close: tuple[Match, ...]  # those that only come close, and get no verdict unless one is chosen
    privacy: str | None  # where the words of a search go; None where they stay


class TraceResult(Struct, frozen=True, kw_only=True):
    """What becomes of one passage at each layer."""

    match: Match | None
    verdict: State
    sentence: str
    findings: tuple[Finding, ...]  # Workspace to Search
    details: Mapping[Layer, str]
    obstacle: Finding | None  # what first stands in its way
    moves: tuple[NextStep, ...]  # the best first; `UiCommand.ASK` stands for a search with the owner's words
    can_be_watched: bool


class FindPassages(Request[Matches], frozen=True):
    """Ranks passages for the words, quickly enough to show them while they are typed."""

    target: Target
    words: str


class OtherAgentMatch(Struct, frozen=True):
    """A passage that fits the words, in the memory of another of the owner's agents."""

    agent: str
    match: Match
    copy: Repair


class FullTrace(Struct, frozen=True, kw_only=True):
    ways: tuple[TraceResult, ...]  # one for each match that was followed; with no match, one that says why
    close: tuple[Match, ...]
    of_other_agents: tuple[OtherAgentMatch, ...]  # only where none of this agent's fits
    heard: ChatMatches
    chat_leads: bool  # a chat has something newer than the matches, which was never saved
    lost: tuple[LostText, ...]  # best first
    conflicts: tuple[DatedPassage, ...]  # the best matches that are in the agent's own memory files
    remember: Repair  # filled in with the owner's own words


class TraceWords(Request[FullTrace], frozen=True):
    """Traces every passage that fits the words, or only the `chosen` one."""

    target: Target
    words: str
    chosen: Match | None = None
    depth: Depth = Depth.FILES

    @property
    def takes_long(self) -> bool:
        return self.depth is not Depth.FILES


class EndTrace(Request[None], frozen=True):
    """Frees the text that the engine has held since the first `FindPassages` or `TraceWords`."""
