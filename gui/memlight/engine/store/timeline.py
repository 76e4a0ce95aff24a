"""The events of an agent's history, and what changed from one check to the next."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from memlight.api.history import CheckEvent, ContextChange, Event, LightChange, RepairEvent, Shown
from memlight.model.vocabulary import Layer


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
