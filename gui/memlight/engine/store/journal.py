"""The record of every repair, written ahead of each step, with a copy of each file that it changes.

One folder an entry: `steps.json` is written once, and `progress.json` is replaced as the work goes on.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memlight.engine.store.store import AgentStore
from memlight.files.looking import is_absent, is_folder
from memlight.files.private import make_private_folder, write_private
from memlight.model.steps import Step
from memlight.model.vocabulary import Action

FORMAT = 1
KEEP_FOR = timedelta(days=90)
KEEP_NEWEST = 10
_ID = re.compile(r"\d{8}-[0-9a-f]{8}")
T = TypeVar("T")


class Status(StrEnum):
    RUNNING = "running"
    APPLIED = "applied"
    ROLLED_BACK = "rolled_back"
    PARTLY_APPLIED = "partly_applied"  # rolling back further would have trampled newer text
    UNDONE = "undone"  # never stored: it follows from an applied entry that undoes this one


class Traits(Struct, frozen=True):
    """What a file has besides its bytes and mode."""

    path: Path
    owner: int
    group: int
    attributes: tuple[tuple[str, bytes], ...] = ()


class Entry(Struct, frozen=True, kw_only=True):
    id: str
    action: Action
    time: datetime
    status: Status
    steps: tuple[Step, ...] = ()
    undoes: str | None = None
    required: int = 0  # once this many steps are done the work stands, even if a later one fails
    begun: int = 0  # the last of these steps may or may not have happened
    reverted: int = 0  # counted back from the last step begun
    folders: tuple[Path, ...] = ()  # made by a repair, so removed again once empty
    traits: tuple[Traits, ...] = ()  # of files that a step takes away


class _Unreadable(Exception):
    """Written by a newer Memlight, or out of reach for now: left alone."""


class _Damaged(_Unreadable):
    pass


class Journal:
    def __init__(self, agent: AgentStore) -> None:
        self.folder = agent.folder / "journal"
        self._kept = agent.folder / "kept"

    def begin(self, action: Action, steps: tuple[Step, ...], required: int, undoes: Entry | None) -> Entry:
        number = max((int(name[:8]) for name in self._ids()), default=0) + 1
        entry = Entry(
            id=f"{number:08d}-{os.urandom(4).hex()}",
            action=action,
            time=datetime.now(UTC),
            status=Status.RUNNING,
            steps=steps,
            required=required,
        )
        if undoes:
            entry = replace(entry, undoes=undoes.id, folders=undoes.folders, traits=undoes.traits)
        try:
            self._write(entry.id, "steps.json", steps)
            self.save(entry)
            sync_folder(self.folder)
        except OSError:
            shutil.rmtree(self.folder / entry.id, ignore_errors=True)
            raise
        return entry

    def save(self, entry: Entry) -> None:
        self._write(entry.id, "progress.json", replace(entry, steps=()))

    def entries(self, status: Status | None = None) -> Iterator[Entry]:
        """Newest first. The copies of files are read only for the entries that are asked for."""
        for entry in self._progress():
            if status in (None, entry.status):
                try:
                    yield replace(entry, steps=self._read(entry.id, "steps.json", tuple[Step, ...]))
                except _Unreadable:
                    continue

    def keep_copy(self, entry: Entry, name: str, content: bytes) -> Path:
        """Saves text as a plain file that never expires."""
        path = self._kept / entry.id / name
        write_private(path, content)
        sync_folder(path.parent)
        return path

    def tidy(self) -> list[Path]:
        """Removes what a killed writer left, and returns where damaged entries were set aside."""
        set_aside = []
        for draft in (*self.folder.glob("*/.*.tmp"), *self._kept.glob("*/.*.tmp")):
            draft.unlink()
        for name in self._ids():
            folder = self.folder / name
            if is_absent(folder / "progress.json"):
                shutil.rmtree(folder)
                continue
            try:
                if self._read(name, "progress.json", Entry).status is Status.RUNNING:
                    self._read(name, "steps.json", tuple[Step, ...])
            except _Damaged:
                set_aside.append(folder.rename(make_private_folder(self._kept) / f"{name}-damaged"))
            except _Unreadable:
                continue
        return set_aside

    def expire(self, now: datetime) -> None:
        """Oldest first and without gaps, so that no repair outlives the record of its undo."""
        for entry in reversed(list(self._progress())[KEEP_NEWEST:]):
            if entry.status is Status.RUNNING or now - entry.time <= KEEP_FOR:
                return
            (self.folder / entry.id / "progress.json").unlink()
            shutil.rmtree(self.folder / entry.id)

    def _ids(self) -> list[str]:
        names = os.listdir(self.folder) if is_folder(self.folder) else []
        return sorted(filter(_ID.fullmatch, names), reverse=True)

    def _progress(self) -> Iterator[Entry]:
        undone = set()
        for name in self._ids():
            try:
                entry = self._read(name, "progress.json", Entry)
            except _Unreadable:
                continue
            if entry.status is Status.APPLIED:
                undone.add(entry.undoes)
            yield replace(entry, status=Status.UNDONE) if entry.id in undone else entry

    # The standard `json` is used because it can carry names that are not valid Unicode.
    def _write(self, entry_id: str, name: str, value: object) -> None:
        stored = {"format": FORMAT, "value": msgspec.to_builtins(value, enc_hook=os.fspath)}
        write_private(self.folder / entry_id / name, json.dumps(stored).encode())
        sync_folder(self.folder / entry_id)

    def _read(self, entry_id: str, name: str, kind: type[T]) -> T:
        try:
            stored = json.loads((self.folder / entry_id / name).read_bytes())
            if stored["format"] > FORMAT:
                raise _Unreadable
            return msgspec.convert(stored["value"], kind, dec_hook=_to_path)
        except (ValueError, LookupError, TypeError, FileNotFoundError, msgspec.ValidationError) as error:
            raise _Damaged from error
        except OSError as error:
            raise _Unreadable from error


def _to_path(_kind: type, value: Any) -> Path:
    return Path(value)


def sync_folder(folder: Path) -> None:
    """Has a change of names on the disk, where the file system offers that."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return
