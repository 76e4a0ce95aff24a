"""Decisions that an agent must obey, and the passages that Memlight tracks."""

import re
from datetime import date
from enum import StrEnum

from msgspec import Struct

from memlight.model.language import _

_NEGATION = (
    r"(?i)^\s*(?:please )?(?:you (?:must |should |may )?)?(?:never|not|do not|don['’]t)(?: ever)?:?\s+"
)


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

    @property
    def action(self) -> str:
        """What is forbidden, without the “never” that an owner may have typed before it."""
        return re.sub(_NEGATION, "", self.forbidden)

    @property
    def rule(self) -> str:
        """As a sentence, in the owner's own words where those are one."""
        return self.forbidden if self.action != self.forbidden else _("Do not: {action}", action=self.action)


class Tracked(Struct, frozen=True, kw_only=True):
    """The version of a passage that was meant to persist. A plain passage has no `decision`."""

    id: str
    path: str  # relative to the workspace, where it was last accepted
    text: str
    decision: Decision | None = None
    query: str | None = None  # the owner's question, which a plain passage answers

    @property
    def title(self) -> str:
        """What the owner knows it by."""
        if self.decision:
            return self.decision.rule
        first = (self.query or self.text).strip().removeprefix("- ").partition("\n")[0]
        return first if len(first) <= 90 else first[:89] + "…"
