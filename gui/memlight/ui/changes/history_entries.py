"""The moments of an agent's history at which something changed, in words. No Qt."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from memlight.api.history import CheckEvent, Event, LightState, MemorySize, RepairEvent, UndoEvent
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, headline
from memlight.model.findings import Finding, rank
from memlight.model.language import _
from memlight.model.lead_finding import rank_of
from memlight.model.vocabulary import Confidence, Layer, Light, Outcome
from memlight.ui.wording.findings import shape_of
from memlight.ui.wording.looks import Shape

_REPAIRS = {
    Outcome.REPAIRED: (_("It worked."), Shape.PASS),
    Outcome.NOT_REPAIRED: (_("That did not repair it."), Shape.FAIL),
    Outcome.UNVERIFIED: (_("Done, but not confirmed."), Shape.UNKNOWN),
}


class HistoryEntry(Struct, frozen=True):
    time: datetime
    shape: Shape
    title: str
    lines: tuple[str, ...]


def entries(newest_first: Sequence[Event], sizes: Sequence[MemorySize]) -> Iterator[HistoryEntry]:
    checks = [event for event in newest_first if isinstance(event, CheckEvent)]
    for event in newest_first:
        if isinstance(event, RepairEvent):
            sentence, shape = _REPAIRS.get(event.outcome, _REPAIRS[Outcome.UNVERIFIED])
            title = _("Repair: {title}", title=ACTIONS[event.action].title)
            yield HistoryEntry(event.time, shape, title, (sentence,))
        elif isinstance(event, UndoEvent):
            title = _("Undone: {title}", title=ACTIONS[event.action].title)
            yield HistoryEntry(event.time, Shape.NOT_IN_USE, title, (_("You took this repair back."),))
        elif event is checks[-1]:
            yield _earliest(event)
        elif event.light_changes or event.context_changes:
            yield _change(event, sizes)


def _findings(event: CheckEvent, lights: dict[Layer, LightState]) -> list[Finding]:
    found = (
        # The history does not keep what was observed. Filled shapes are used throughout, as in the sidebar.
        Finding(layer, shown.light, shown.state, Confidence.RUNTIME, event.time, shown.reason)
        for layer in Layer
        if (shown := lights.get(layer)) and shown.looked_at
    )
    return sorted(found, key=rank_of)


def _told(finding: Finding) -> str:
    return _("{layer}: {sentence}", layer=LAYERS[finding.layer].title, sentence=headline(finding))


def _earliest(event: CheckEvent) -> HistoryEntry:
    trouble = [each for each in _findings(event, event.lights) if rank_of(each) < rank(Light.PASS)]
    shape = shape_of(trouble[0]) if trouble else Shape.WAITING
    lines = tuple(map(_told, trouble)) or (_("No problem was found."),)
    return HistoryEntry(event.time, shape, _("The earliest check on record"), lines)


def _spelled(value: str) -> str:
    return f"{int(value):,}" if value.isdecimal() and len(value) < 10 else value


def _change(event: CheckEvent, sizes: Sequence[MemorySize]) -> HistoryEntry:
    findings = _findings(event, {change.layer: change.after for change in event.light_changes})
    message = _("{name} changed from {before} to {after}.")
    causes = [
        message.format(name=each.name, before=_spelled(each.before), after=_spelled(each.after))
        for each in event.context_changes
    ]
    if not findings:
        return HistoryEntry(event.time, Shape.NOT_IN_USE, _("The set-up changed"), tuple(causes))
    if any(finding.layer is Layer.BOOTSTRAP for finding in findings):
        causes += _growth(event.time, sizes)
    first, *others = findings
    return HistoryEntry(
        event.time, shape_of(first), _told(first).removesuffix("."), (*causes, *map(_told, others))
    )


def _growth(time: datetime, sizes: Sequence[MemorySize]) -> list[str]:
    before = next((size.raw_chars for size in reversed(sizes) if size.time < time), None)
    after = next((size.raw_chars for size in sizes if size.time == time), None)
    if before is None or after is None or before == after:
        return []
    sentence = (
        _("MEMORY.md grew from {before:,} to {after:,} characters.")
        if after > before
        else _("MEMORY.md shrank from {before:,} to {after:,} characters.")
    )
    return [sentence.format(before=before, after=after)]
