"""The events of an agent's history, and what changed from one check to the next."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from memlight.model.catalogue import REASONS
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, State


class Shown(Struct, frozen=True, array_like=True):
    light: Light
    state: State
    reason: Reason | None = None

    @property
    def looked_at(self) -> bool:
        """A shallow check after a deep one says nothing new about the layers that it did not reach."""
        return self.reason is None or not REASONS[self.reason].calm


class LightChange(Struct, frozen=True):
    layer: Layer
    before: Shown
    after: Shown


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
    lights: dict[Layer, Shown]
    context: dict[str, str]
    light_changes: tuple[LightChange, ...] = ()
    context_changes: tuple[ContextChange, ...] = ()


class RepairEvent(Struct, frozen=True, tag="repair"):
    time: datetime
    action: Action
    outcome: Outcome


Event = CheckEvent | RepairEvent


class Size(Struct, frozen=True):
    time: datetime
    raw_chars: int
    limit_chars: int | None


def with_changes(oldest_first: Iterable[Event]) -> Iterator[Event]:
    """Compares each check with what was last known, which may be from several checks ago."""
    lights: dict[Layer, Shown] = {}
    context: dict[str, str] = {}
    for event in oldest_first:
        if isinstance(event, RepairEvent):
            yield event
            continue
        seen = {layer: event.lights[layer] for layer in Layer if layer in event.lights}
        seen = {layer: shown for layer, shown in seen.items() if shown.looked_at}
        yield replace(
            event,
            light_changes=tuple(
                LightChange(layer, lights[layer], now)
                for layer, now in seen.items()
                if lights.get(layer, now) != now
            ),
            context_changes=tuple(
                ContextChange(name, context[name], now)
                for name, now in event.context.items()
                if context.get(name, now) != now
            ),
        )
        lights |= seen
        context |= event.context


def since(oldest_first: Iterable[Event], layer: Layer) -> datetime | None:
    current, start = None, None
    for event in oldest_first:
        if isinstance(event, CheckEvent):
            shown = event.lights.get(layer)
            if shown and shown.looked_at and shown != current:
                current, start = shown, event.time
    return start
