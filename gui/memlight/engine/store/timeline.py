"""The events of an agent's history, and what changed from one check to the next."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum

from msgspec.structs import replace

from memlight.api.history import CheckEvent, ContextChange, Event, LightChange, LightState
from memlight.model.language import _
from memlight.model.vocabulary import Layer


class ContextKey(StrEnum):
    """What is noted of the set-up at each check. The values are stored: never change one."""

    RELEASE = "release"
    WORKSPACE = "workspace"
    FILE_BUDGET = "file_budget"
    TOTAL_BUDGET = "total_budget"
    INJECTION = "injection"
    SEARCH = "search"
    EMBEDDING_MODEL = "embedding_model"
    CHAT_MODEL = "chat_model"


_TITLES: dict[str, str] = {
    ContextKey.RELEASE: _("OpenClaw’s version"),
    ContextKey.WORKSPACE: _("Workspace"),
    ContextKey.FILE_BUDGET: _("The size limit for one file"),
    ContextKey.TOTAL_BUDGET: _("The size limit for all files"),
    ContextKey.INJECTION: _("Startup files"),
    ContextKey.SEARCH: _("Search"),
    ContextKey.EMBEDDING_MODEL: _("Embedding model"),
    ContextKey.CHAT_MODEL: _("Chat model"),
}
# The keys in rows that the first release wrote. They are data, and stay as they are when a title changes.
_EARLIER_KEYS = {
    "OpenClaw’s version": ContextKey.RELEASE,
    "Workspace": ContextKey.WORKSPACE,
    "Budget for one file": ContextKey.FILE_BUDGET,
    "Total budget": ContextKey.TOTAL_BUDGET,
    "Startup files": ContextKey.INJECTION,
    "Search": ContextKey.SEARCH,
    "Embedding model": ContextKey.EMBEDDING_MODEL,
    "Chat model": ContextKey.CHAT_MODEL,
}


def keyed(event: Event) -> Event:
    if not isinstance(event, CheckEvent):
        return event
    context = {str(_EARLIER_KEYS.get(name, name)): value for name, value in event.context.items()}
    return replace(event, context=context)


def with_changes(oldest_first: Iterable[Event]) -> Iterator[Event]:
    """Compares each check with what was last known, which may be from several checks ago."""
    lights: dict[Layer, LightState] = {}
    context: dict[str, str] = {}
    for event in oldest_first:
        if not isinstance(event, CheckEvent):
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
                ContextChange(_TITLES.get(name, name), context[name], now)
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
