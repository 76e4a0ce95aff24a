"""Plays steps through without writing, to learn whether each will find what it expects."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from memlight.engine.repair.apply.file_changes import ChangedMeanwhile, naming_the_cause, require_settled
from memlight.engine.repair.plan.files import state_of
from memlight.engine.repair.plan.preview import difference
from memlight.files.paths import is_absent, is_folder, is_link
from memlight.model.language import _
from memlight.model.plan import Conflict
from memlight.model.steps import ChangeFile, ChangeMode, ClearTrust, FileState, MoveAside, Regular, Step
from memlight.model.work import Refused


class _OnDisk(Struct, frozen=True):
    """A path as it is on disk, unread until a step needs its bytes: it may be unreadable."""

    path: Path
    mode: int


class _Rehearsal:
    def __init__(self, removable: Collection[Path]) -> None:
        self._removable = removable
        self._changed: dict[Path, FileState | _OnDisk] = {}

    def play(self, step: ChangeFile | ChangeMode | MoveAside | ClearTrust) -> Conflict | None:
        try:
            with naming_the_cause(step.path):
                match step:
                    case ChangeFile():
                        return self._change(step.path, step.before, step.after, step.show_diff)
                    case ClearTrust():
                        return self._change(step.path, step.file, step.file, show_diff=True)
                    case ChangeMode():
                        self._change_mode(step)
                    case MoveAside():
                        self._move(step)
        except Refused as refusal:
            return Conflict(step.path, str(refusal))
        return None

    def _change(self, path: Path, before: FileState, after: FileState, show_diff: bool) -> Conflict | None:
        found = self._look(path)
        self._changed[path] = after
        if isinstance(found, _OnDisk):
            on_disk, found = found, state_of(found.path)
            if isinstance(found, Regular):
                found = replace(found, mode=on_disk.mode)
                if os.geteuid() not in (0, on_disk.path.lstat().st_uid):
                    raise Refused(_("{path} belongs to another user.", path=path))
        if found == before:
            return None
        return Conflict(
            path, str(ChangedMeanwhile(path)), difference(str(path), before, found) if show_diff else ""
        )

    def _change_mode(self, step: ChangeMode) -> None:
        found = self._look(step.path)
        if not isinstance(found, Regular | _OnDisk) or found.mode != step.before:
            raise ChangedMeanwhile(step.path)
        if isinstance(found, _OnDisk) and is_link(found.path):
            raise ChangedMeanwhile(step.path)
        self._changed[step.path] = replace(found, mode=step.after)

    def _move(self, step: MoveAside) -> None:
        found = self._look(step.path)
        if found is None:
            raise ChangedMeanwhile(step.path, _("{path} is no longer there."))
        if self._look(step.destination) is not None:
            raise ChangedMeanwhile(step.destination, _("The name {path} is already taken."))
        self._changed |= {step.path: None, step.destination: found}

    def _look(self, path: Path) -> FileState | _OnDisk:
        if path in self._changed:
            return self._changed[path]
        if any(state is None and _other_spelling(path, gone) for gone, state in self._changed.items()):
            return None
        for folder in path.parents:
            if folder in self._changed:
                there = self._changed[folder]
                return _on_disk(there.path / path.relative_to(folder)) if isinstance(there, _OnDisk) else None
        require_settled(path)
        if path in self._removable and is_folder(path) and not any(map(self._look, path.iterdir())):
            return None
        return _on_disk(path)


def _other_spelling(path: Path, other: Path) -> bool:
    """Whether two names are one file, as MEMORY.md and memory.md are where case is ignored."""
    alike = path.parent == other.parent and path.name.lower() == other.name.lower()
    return alike and not is_absent(path) and path.name not in os.listdir(path.parent)


def _on_disk(path: Path) -> _OnDisk | None:
    try:
        return _OnDisk(path, stat.S_IMODE(path.lstat().st_mode))
    except FileNotFoundError:
        return None


def rehearse(steps: Iterable[Step], removable: Collection[Path] = ()) -> Iterator[Conflict]:
    """Yields the conflicts that the steps would meet. An emptied `removable` folder counts as gone."""
    rehearsal = _Rehearsal(removable)
    for step in steps:
        if isinstance(step, ChangeFile | ChangeMode | MoveAside | ClearTrust) and (
            conflict := rehearsal.play(step)
        ):
            yield conflict


def require_no_conflict(steps: Iterable[Step], removable: Collection[Path] = ()) -> None:
    if conflict := next(rehearse(steps, removable), None):
        raise Refused(conflict.cause)
