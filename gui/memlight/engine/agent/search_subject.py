"""A passage that a check searches for."""

from msgspec import Struct

from memlight.engine.agent.snapshot import CANARY
from memlight.engine.openclaw.runtime.answers import Hit
from memlight.model.language import _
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
    is_mark: bool = False  # the query is a made-up word, which shows only that its note is in the index
    answer: str = ""  # for a question of the owner's: the text that a result must show the model

    @property
    def title(self) -> str:
        if self.path == CANARY:
            return _("The test note")
        return f"“{self.decision.rule if self.decision else self.query}”"

    def is_at(self, hit: Hit) -> bool:
        overlaps = hit.start_line <= self.last_line and hit.end_line >= self.first_line
        return hit.in_notes and hit.path == self.path and overlaps
