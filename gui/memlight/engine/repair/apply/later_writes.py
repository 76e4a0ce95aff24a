"""An undo takes back only what its repair changed in a memory file, and keeps what was written since."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from msgspec import structs

from memlight.engine.repair.plan.files import state_of
from memlight.engine.text.encoding import has_many_controls
from memlight.engine.text.merge import merge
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
