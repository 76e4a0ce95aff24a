"""The events of an agent's history, and what changed from one check to the next."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum

from msgspec.structs import replace

from memlight.api.history import CheckEvent, ContextChange, Event, LightChange, Shown
from memlight.model.language import _
from memlight.model.vocabulary import Layer


class Context(StrEnum):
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
    Context.RELEASE: _("OpenClaw’s version"),
    Context.WORKSPACE: _("Workspace"),
    Context.FILE_BUDGET: _("The size limit for one file"),
    Context.TOTAL_BUDGET: _("The size limit for all files"),
    Context.INJECTION: _("Startup files"),
    Context.SEARCH: _("Search"),
    Context.EMBEDDING_MODEL: _("Embedding model"),
    Context.CHAT_MODEL: _("Chat model"),
}
# The keys in rows that the first release wrote. They are data, and stay as they are when a title changes.
_EARLIER_KEYS = {
    "OpenClaw’s version": Context.RELEASE,
    "Workspace": Context.WORKSPACE,
    "Budget for one file": Context.FILE_BUDGET,
    "Total budget": Context.TOTAL_BUDGET,
    "Startup files": Context.INJECTION,
    "Search": Context.SEARCH,
    "Embedding model": Context.EMBEDDING_MODEL,
    "Chat model": Context.CHAT_MODEL,
}


def keyed(event: Event) -> Event:
    if not isinstance(event, CheckEvent):
        return event
    context = {str(_EARLIER_KEYS.get(name, name)): value for name, value in event.context.items()}
    return replace(event, context=context)


def with_changes(oldest_first: Iterable[Event]) -> Iterator[Event]:
    """Compares each check with what was last known, which may be from several checks ago."""
    lights: dict[Layer, Shown] = {}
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
