"""What an update of OpenClaw would change for an agent, or has changed."""

from msgspec import Struct

from memlight.api.next_steps import Repair
from memlight.api.request import Request
from memlight.model.target import Target


class MissingPassage(Struct, frozen=True):
    path: str
    text: str


class ReleaseComparison(Struct, frozen=True, kw_only=True):
    title: str
    is_harmless: bool | None  # None where that could not be learned
    losses: tuple[str, ...] = ()
    passages: tuple[MissingPassage, ...] = ()  # the first of those that chats no longer start with
    others: tuple[str, ...] = ()  # gains, and what else changes
    repairs: tuple[Repair, ...] = ()


class ForecastUpdate(Request[ReleaseComparison], frozen=True):
    """With no `release`, for the newest that Memlight knows."""

    target: Target
    release: str | None = None


class ReviewUpdate(Request[ReleaseComparison], frozen=True):
    """Compares with how things stood before the last update."""

    target: Target


class DismissUpdate(Request[None], frozen=True):
    """Notes that the owner has been told."""

    target: Target
