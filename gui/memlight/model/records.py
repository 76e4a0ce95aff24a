"""Decisions that an agent must obey, and the passages that Memlight tracks."""

from datetime import date
from enum import StrEnum

from msgspec import Struct

from memlight.model.language import _


class RecordState(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"


class Decision(Struct, frozen=True, kw_only=True):
    """A decision that holds through its last day. With no condition or expiry, a standing rule."""

    id: str
    owner: str
    forbidden: str
    condition: str | None = None
    expires: date | None = None
    state: RecordState = RecordState.ACTIVE


class Tracked(Struct, frozen=True, kw_only=True):
    """The version of a passage that was meant to persist. A plain passage has no `decision`."""

    id: str
    path: str  # relative to the workspace, where it was last accepted
    text: str
    decision: Decision | None = None
    query: str | None = None  # the owner's own words for a plain passage

    @property
    def title(self) -> str:
        """What the owner knows it by."""
        if self.decision:
            return _("Do not: {action}", action=self.decision.forbidden)
        first = (self.query or self.text).strip().partition("\n")[0]
        return first if len(first) <= 90 else first[:89] + "…"
