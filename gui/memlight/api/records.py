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


class AddQuestion(Request[None], frozen=True):
    """Adds a question of the owner's, with the passage that answers it."""

    target: Target
    match: Match
    question: str


class RewordQuestion(Request[None], frozen=True):
    target: Target
    record_id: str
    question: str


class Untrack(Request[None], frozen=True):
    target: Target
    record_id: str
