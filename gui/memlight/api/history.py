"""The events of an agent's history."""

from datetime import datetime

from msgspec import Struct

from memlight.model.catalogue import REASONS
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, State


class LightState(Struct, frozen=True, array_like=True):
    light: Light
    state: State
    reason: Reason | None = None

    @property
    def looked_at(self) -> bool:
        """Whether the check reached this layer. A shallow one says nothing of the deeper layers."""
        return self.reason is None or not REASONS[self.reason].calm


class LightChange(Struct, frozen=True):
    layer: Layer
    before: LightState
    after: LightState


class ContextChange(Struct, frozen=True):
    name: str
    before: str
    after: str


class CheckEvent(Struct, frozen=True, tag="check"):
    """A run of checks with the same result, from `time` to `last_time`."""

    time: datetime
    last_time: datetime
    depth: Depth
    verdict: State
    lights: dict[Layer, LightState]
    context: dict[str, str]
    light_changes: tuple[LightChange, ...] = ()
    context_changes: tuple[ContextChange, ...] = ()


class RepairEvent(Struct, frozen=True, tag="repair"):
    time: datetime
    action: Action
    outcome: Outcome


class UndoEvent(Struct, frozen=True, tag="undo"):
    time: datetime
    action: Action


Event = CheckEvent | RepairEvent | UndoEvent


class MemorySize(Struct, frozen=True):
    time: datetime
    raw_chars: int
    limit_chars: int | None
