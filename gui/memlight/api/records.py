"""Tracking what is in the memory files. Nothing here edits one."""

from memlight.api.memory import Match
from memlight.api.report import FoundRecord
from memlight.api.request import Request
from memlight.model.records import Decision
from memlight.model.target import Target


class TrackDecision(Request[None], frozen=True):
    target: Target
    found: FoundRecord
    reading: Decision


class TrackPassage(Request[None], frozen=True):
    """Starts to track a passage. With `words`, deeper checks also search for it."""

    target: Target
    match: Match
    words: str | None = None


class Untrack(Request[None], frozen=True):
    target: Target
    record_id: str
