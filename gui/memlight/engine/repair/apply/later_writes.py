"""Lets an undo keep what was written since the repair, in memory files and in the preferences."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import structs

from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled, state_of
from memlight.engine.store.store import Preferences
from memlight.engine.text.encoding import has_many_controls
from memlight.engine.text.merge import merge
from memlight.files.document import Document
from memlight.files.private import DamagedFile
from memlight.model.language import _
from memlight.model.steps import ChangeFile, FileState, FileStep, Regular, Step, Symlink
from memlight.model.work import Refused


def _text(state: FileState) -> str | None:
    if isinstance(state, Symlink) or (state and has_many_controls(state.content)):
        return None
    return state.content.decode("utf-8", "surrogateescape") if state else ""


def _around_later_lines(step: ChangeFile) -> ChangeFile:
    """Merges an undo step with later lines. If that fails, the rehearsal reports a conflict."""
    now = state_of(step.path)
    if not (isinstance(now, Regular) and step.before) or now == step.before:
        return step
    repaired, original, later = _text(step.before), _text(step.after), _text(now)
    if repaired is None or original is None or later is None:
        return step
    merged = merge(repaired, original, later)
    if merged.clashed:
        return step
    content = merged.text.encode("utf-8", "surrogateescape")
    after = Regular(content, now.mode) if step.after or content.strip() else None
    return structs.replace(step, before=now, after=after)


def keeping_later_writes(way_back: Sequence[Step]) -> tuple[Step, ...]:
    """Merges an undo with later writes to memory files. A merged config might be invalid."""
    touches = Counter(step.path for step in way_back if isinstance(step, FileStep))
    steps = list(way_back)
    for index, step in enumerate(steps):
        if isinstance(step, ChangeFile) and step.show_diff and touches[step.path] == 1:
            with suppress(Refused):  # the rehearsal names what cannot be read
                steps[index] = _around_later_lines(step)
    return tuple(steps)


def keeps_later_lines(done: Sequence[Step], way_back: Sequence[Step]) -> bool:
    left = [(step.path, step.after) for step in done if isinstance(step, ChangeFile)]
    return any(
        isinstance(step, ChangeFile) and step.show_diff and (step.path, step.before) not in left
        for step in way_back
    )


def _entries(state: FileState, document: Document[Preferences]) -> dict[tuple[str, str], Any]:
    """One entry for each record, and one for each other field."""
    try:
        stored = document.decode(state.content) if isinstance(state, Regular) else Preferences()
    except DamagedFile:
        raise Refused(_("Memlight’s file {path} is damaged.", path=document.path)) from None
    fields = {("field", name): value for name, value in structs.asdict(stored).items() if name != "records"}
    return fields | {("record", record.id): record for record in stored.records}


def rebased(step: Step, document: Document[Preferences]) -> Step:
    if not isinstance(step, ChangeFile) or step.path != settled(document.path):
        return step
    document.load()  # sets a damaged file aside
    now = state_of(step.path)
    if now == step.before:
        return step
    repaired, original = _entries(step.before, document), _entries(step.after, document)
    changed = [key for key in (*original, *repaired) if repaired.get(key) != original.get(key)]
    merged = _entries(now, document) | {key: original.get(key) for key in changed}
    records = tuple(value for (kind, _name), value in merged.items() if kind == "record" and value)
    fields: dict[str, Any] = {name: value for (kind, name), value in merged.items() if kind == "field"}
    content = document.encode(Preferences(**fields, records=records))
    return structs.replace(step, before=now, after=Regular(content, NEW_FILE_MODE))
