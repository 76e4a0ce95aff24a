"""What Memlight keeps of an agent's past: its history, and the ledger of its memory."""

from datetime import datetime

from msgspec import Struct

from memlight.api.history import Event, MemorySize
from memlight.api.request import Request
from memlight.model.target import Target
from memlight.model.vocabulary import Layer


class AgentHistory(Struct, frozen=True):
    events: tuple[Event, ...]  # newest first
    sizes: tuple[MemorySize, ...]
    since: datetime | None  # when the `failing` layer was first seen as it is now


class ShowHistory(Request[AgentHistory], frozen=True):
    target: Target
    failing: Layer | None = None


class EraseHistory(Request[AgentHistory], frozen=True):
    target: Target


class SafetyNet(Struct, frozen=True):
    is_on: bool
    files: int = 0  # that it has a copy of
    passages: int = 0  # that it keeps although they have left their file
    size: int = 0  # in bytes, as is `most`
    most: int = 0


class ShowSafetyNet(Request[SafetyNet], frozen=True):
    target: Target


class SwitchSafetyNet(Request[SafetyNet], frozen=True):
    target: Target
    on: bool


class EraseSafetyNet(Request[SafetyNet], frozen=True):
    """Erases the ledger, and switches it off."""

    target: Target
