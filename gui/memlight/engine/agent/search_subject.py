"""A passage that a check searches for."""

from msgspec import Struct

from memlight.engine.openclaw.runtime.answers import Hit
from memlight.model.records import Decision


class SearchSubject(Struct, frozen=True, kw_only=True):
    """A passage that search must return: a tracked record, the canary, or text that a repair moved."""

    id: str
    query: str
    path: str
    first_line: int
    last_line: int
    decision: Decision | None = None
    # An id must come first. A question in words is answered if the passage is among the results.
    exact: bool = True

    def is_at(self, hit: Hit) -> bool:
        overlaps = hit.start_line <= self.last_line and hit.end_line >= self.first_line
        return hit.in_notes and hit.path == self.path and overlaps
