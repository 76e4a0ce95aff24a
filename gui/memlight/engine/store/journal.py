"""The record of every repair, written ahead of each step, with a copy of each file that it changes.

One folder an entry: `steps.json` is written once, and `progress.json` is replaced as the work goes on.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memlight.engine.store.store import AgentStore
from memlight.files import notices
from memlight.files.formats import GARBLED, Format, NewerFormat
from memlight.files.notices import UnusableFile
from memlight.files.paths import is_absent, is_folder, listing, names_in
from memlight.files.private import DamagedFile, make_private_folder, read_private, write_private
from memlight.model.language import _
from memlight.model.steps import Step
from memlight.model.vocabulary import Action

_PROGRESS, _STEPS = "progress.json", "steps.json"
_FORMATS = {_PROGRESS: Format(), _STEPS: Format()}
_SET_ASIDE = "-damaged"
KEEP_FOR = timedelta(days=90)
KEEP_NEWEST = 10
_ID = re.compile(r"\d{8}-[0-9a-f]{8}")
T = TypeVar("T")


class EntryStatus(StrEnum):
    RUNNING = "running"
    APPLIED = "applied"
    ROLLED_BACK = "rolled_back"
    PARTLY_APPLIED = "partly_applied"  # rolling back further would have trampled newer text
    UNDONE = "undone"  # never stored: it follows from an applied entry that undoes this one


class FileMetadata(Struct, frozen=True):
    """What a file has besides its bytes and mode."""

    path: Path
    owner: int
    group: int
    attributes: tuple[tuple[str, bytes], ...] = ()


class JournalEntry(Struct, frozen=True, kw_only=True):
    id: str
    action: Action
    time: datetime
    status: EntryStatus
    steps: tuple[Step, ...] = ()
    undoes: str | None = None
    required: int = 0  # once this many steps are done the work stands, even if a later one fails
    begun: int = 0  # the last of these steps may or may not have happened
    reverted: int = 0  # counted back from the last step begun
    folders: tuple[Path, ...] = ()  # made by a repair, so removed again once empty
    traits: tuple[FileMetadata, ...] = ()  # of files that a step takes away

    @property
    def number(self) -> int:
        return int(self.id[:8])


class Journal:
    def __init__(self, agent: AgentStore) -> None:
        self.folder = agent.folder / "journal"
        self._kept = agent.folder / "kept"
        self._notices = agent.notices

    def begin(
        self, action: Action, steps: tuple[Step, ...], required: int, undoes: JournalEntry | None
    ) -> JournalEntry:
        number = max((int(name[:8]) for name in (*self._ids(), *self._set_aside())), default=0) + 1
        entry = JournalEntry(
            id=f"{number:08d}-{os.urandom(4).hex()}",
            action=action,
            time=datetime.now(UTC),
            status=EntryStatus.RUNNING,
            steps=steps,
            required=required,
        )
        if undoes:
            entry = replace(entry, undoes=undoes.id, folders=undoes.folders, traits=undoes.traits)
        try:
            self._write(entry.id, _STEPS, steps)
            self.save(entry)
            sync_folder(self.folder)
        except OSError:
            shutil.rmtree(self.folder / entry.id, ignore_errors=True)
            raise
        return entry

    def save(self, entry: JournalEntry) -> None:
        self._write(entry.id, _PROGRESS, replace(entry, steps=()))

    def rewrite(self, entry: JournalEntry, steps: tuple[Step, ...]) -> None:
        """Replaces an entry's steps, only to take out text that is to be forgotten."""
        self._write(entry.id, _STEPS, steps)

    def entries(self, status: EntryStatus | None = None) -> Iterator[JournalEntry]:
        """Yields entries, newest first. The copies of files are read only for those that are taken."""
        for entry in self._progress():
            if status in (None, entry.status):
                with suppress(DamagedFile, UnusableFile):
                    yield self._with_steps(entry)

    def entries_after(self, number: int) -> list[JournalEntry]:
        """The entries after that number, oldest first. Unlike times, numbers never run backwards."""
        found = []
        for entry in takewhile(lambda entry: entry.number > number, self._progress()):
            with suppress(DamagedFile, UnusableFile):
                found.append(self._with_steps(entry))
        return found[::-1]

    def unreadable_steps(self) -> list[Path]:
        """The files of steps that are damaged, or whose entry is."""
        found = list(self._kept.glob(f"*{_SET_ASIDE}/{_STEPS}"))
        for name in filter(_ID.fullmatch, names_in(self.folder)):
            try:
                self._with_steps(self._read(name, _PROGRESS, JournalEntry))
            except DamagedFile:
                found.append(self.folder / name / _STEPS)
            except UnusableFile as error:
                self._notices.add(str(error))
        return found

    def undoable(self) -> Iterator[JournalEntry]:
        """Yields the undoable entries, newest first. Raises `UnusableFile` at an unreadable one."""
        lost, undone = self._set_aside(), set()
        try:
            names = self._ids()
        except OSError as error:
            raise UnusableFile(notices.unreadable(self.folder, error)) from error
        for name in sorted((*names, *lost), key=lambda name: (name[:8], name not in lost), reverse=True):
            if name in undone:
                continue
            if name in lost:
                raise UnusableFile(_damaged(self._kept / f"{name}{_SET_ASIDE}"))
            try:
                entry = None if self._never_began(name) else self._read(name, _PROGRESS, JournalEntry)
                if entry and entry.status is EntryStatus.APPLIED:
                    if entry.undoes:
                        undone.add(entry.undoes)
                    else:
                        yield self._with_steps(entry)
            except DamagedFile:
                raise UnusableFile(_damaged(self.folder / name)) from None

    def needs_recovery(self) -> bool:
        needed = False
        for name in filter(_ID.fullmatch, names_in(self.folder)):
            try:
                needed |= self._read(name, _PROGRESS, JournalEntry).status is EntryStatus.RUNNING
            except DamagedFile:
                needed = True
            except UnusableFile as error:
                self._notices.add(str(error))
        return needed

    def keep_copy(self, entry: JournalEntry, name: str, content: bytes) -> Path:
        """Saves text as a plain file that never expires."""
        path = self._kept / entry.id / name
        write_private(path, content)
        sync_folder(path.parent)
        return path

    def tidy(self) -> list[str]:
        """Removes what a killed writer left, sets damaged entries aside, and gives a sentence for each."""
        sentences = []
        for draft in (*self.folder.glob("*/.*.tmp"), *self._kept.glob("*/.*.tmp")):
            with suppress(OSError):
                draft.unlink()
        for name in self._ids():
            if self._never_began(name):
                shutil.rmtree(self.folder / name)
                continue
            sentence = _(
                "The record of an earlier repair is damaged. That repair cannot be undone, and may have "
                "been cut short. The record is kept in {path}."
            )
            try:
                if (entry := self._read(name, _PROGRESS, JournalEntry)).status is EntryStatus.RUNNING:
                    sentence = _(
                        "A repair was cut short, and its record is damaged, so Memlight cannot put back "
                        "what it changed. The record is kept in {path}."
                    )
                    self._with_steps(entry)
            except DamagedFile:
                kept = (self.folder / name).rename(make_private_folder(self._kept) / f"{name}{_SET_ASIDE}")
                sentences.append(sentence.format(path=kept))
            except UnusableFile as error:
                self._notices.add(str(error))
        return sentences

    def expire(self, now: datetime) -> None:
        """Deletes old entries, oldest first, so that no repair outlives the record of its undo."""
        for entry in reversed(list(self._progress())[KEEP_NEWEST:]):
            if entry.status is EntryStatus.RUNNING or now - entry.time <= KEEP_FOR:
                return
            (self.folder / entry.id / _PROGRESS).unlink()
            shutil.rmtree(self.folder / entry.id)

    def _ids(self) -> list[str]:
        return sorted(filter(_ID.fullmatch, listing(self.folder)), reverse=True)

    def _set_aside(self) -> list[str]:
        return [name.removesuffix(_SET_ASIDE) for name in names_in(self._kept) if name.endswith(_SET_ASIDE)]

    def _never_began(self, name: str) -> bool:
        """Whether the entry lacks its progress file, which is written last and removed first."""
        return is_folder(self.folder / name) and is_absent(self.folder / name / _PROGRESS)

    def _with_steps(self, entry: JournalEntry) -> JournalEntry:
        return replace(entry, steps=self._read(entry.id, _STEPS, tuple[Step, ...]))

    def _progress(self) -> Iterator[JournalEntry]:
        undone = set()
        for name in filter(_ID.fullmatch, reversed(names_in(self.folder))):
            try:
                entry = self._read(name, _PROGRESS, JournalEntry)
            except (DamagedFile, UnusableFile):
                continue
            if entry.status is EntryStatus.APPLIED:
                undone.add(entry.undoes)
            yield replace(entry, status=EntryStatus.UNDONE) if entry.id in undone else entry

    def _write(self, entry_id: str, name: str, value: object) -> None:
        stored = _FORMATS[name].dump({"value": msgspec.to_builtins(value, enc_hook=os.fspath)})
        write_private(self.folder / entry_id / name, stored)
        sync_folder(self.folder / entry_id)

    def _read(self, entry_id: str, name: str, kind: type[T]) -> T:
        path = self.folder / entry_id / name
        try:
            stored = _FORMATS[name].parse(read_private(path) or b"")
            return msgspec.convert(stored["value"], kind, dec_hook=_to_path)
        except NewerFormat:
            raise UnusableFile(notices.newer(path)) from None
        except (*GARBLED, msgspec.ValidationError) as error:
            raise DamagedFile from error
        except OSError as error:
            raise UnusableFile(notices.unreadable(path, error)) from error


def _damaged(path: Path) -> str:
    return _("The record of the last repair is damaged. It is kept in {path}.", path=path)


def _to_path(_kind: type, value: Any) -> Path:
    return Path(value)


def sync_folder(folder: Path) -> None:
    """Has a change of names on the disk, where the file system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
