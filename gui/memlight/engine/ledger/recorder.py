"""Brings the ledger up to date with the disk, and opens and closes losses."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from datetime import timedelta

from memlight.engine.agent.snapshot import AgentSnapshot, digest_of
from memlight.engine.ledger import ledger, rules
from memlight.engine.ledger.change_recorder import ChangeRecorder
from memlight.engine.ledger.migration import ANY_WORKSPACE
from memlight.engine.ledger.reachable import find_elsewhere, is_memory
from memlight.engine.ledger.removals import FileChange, RemovedText, own_passages, stored_file, weight
from memlight.engine.ledger.repairs import being_written, lines_written, taken_out
from memlight.engine.ledger.tables import (
    LOST,
    LedgerState,
    LedgerTables,
    Mark,
    Removal,
    RemovalKind,
    Stamp,
    StoredFile,
)
from memlight.engine.openclaw.disk import FileKind, content_hash
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.generated import form_lines
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, SkipReason
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.store.journal import EntryStatus, Journal
from memlight.engine.text.outline import Block, Identity, Outline
from memlight.engine.text.similarity import MissingPassages
from memlight.files.paths import read_bytes, real
from memlight.model.evidence import Trust
from memlight.model.language import _

_LONGEST_REPAIR = timedelta(minutes=15)


def workspace_id(snapshot: AgentSnapshot) -> str:
    return hashlib.sha256(os.fsencode(real(snapshot.workspace))).hexdigest()


def _out_of_sight(snapshot: AgentSnapshot) -> tuple[str, ...]:
    """The starts of the paths that cannot be read just now, or are not wanted: neither changed nor gone."""
    notes = attempt(lambda: snapshot.notes)
    if isinstance(notes, CheckUnavailable):
        unseen = [f"{NOTES_FOLDER}/"]
    else:
        unseen = [*notes.unreadable, *(name for name, why in notes.skipped.items() if why is SkipReason.LINK)]
    for name in GUARDED:
        file = snapshot.files[name]
        is_absent = file.kind is FileKind.ABSENT
        not_wanted = name == MEMORY and snapshot.preferences.no_memory
        if not_wanted if is_absent else file.content is None:
            unseen.append(name)
    return tuple(unseen)


def files_digest(snapshot: AgentSnapshot) -> str:
    """Changes whenever there may be something to record."""
    startup = [content_hash(snapshot.files[name].content or b"\0") for name in GUARDED]
    return digest_of(snapshot.notes_listed, startup, _out_of_sight(snapshot)).hex()


def _add_to_loss(removals: list[Removal], marks: list[Mark], loss: str) -> None:
    """Assigns passages to a loss, with those that went with them, even if an older one says the same.

    After a wipe, so does one that only seems to have been replaced.
    """
    for mark in marks:
        mark.loss = loss
    for removal in removals:
        if own := [mark for mark in removal.marks if mark.loss == loss]:
            is_wipe = rules.is_large_share(removal.path, sum(each.size for each in own), removal.size_before)
            for mark in removal.marks:
                if mark.fate is RemovalKind.ELSEWHERE or (is_wipe and mark.fate is RemovalKind.REPLACED):
                    mark.fate, mark.loss = RemovalKind.GONE, loss


class Recorder:
    """Records the files that have changed, within one transaction."""

    def __init__(self, snapshot: AgentSnapshot, tables: LedgerTables) -> None:
        self._snapshot, self._tables, self._last = snapshot, tables, tables.state()
        self._now = Stamp(self._last.look + 1, snapshot.at.timestamp())
        self._is_comparable = self._last.workspace in (workspace_id(snapshot), ANY_WORKSPACE, None)
        journal = Journal(snapshot.kept)
        is_first = self._last.workspace is None
        self._repairs = journal.entries_after(0 if is_first else self._last.last_repair)
        self._taken_out = taken_out(self._repairs, snapshot.workspace)
        out_of_sight = _out_of_sight(snapshot)
        self._overtaken = self._written_since_the_look(out_of_sight)
        self._busy = being_written(self._repairs, snapshot.workspace) | self._overtaken
        self._unseen = (*out_of_sight, *self._busy)
        self._missing = MissingPassages()
        self._marks: dict[Block, Mark] = {}  # of the missing passages
        self._removals: dict[int, Removal] = {}  # those whose marks may change, by id
        self._earlier: dict[str, set[Identity] | bytes] = {}  # what each written file had before
        self._sizes: dict[str, int] = {}  # of the files that lost a passage, as they are now
        self._just_gone: dict[str, Set[Block]] = {}
        self._emptied = False
        # At a first look, and in another folder, nothing is news.
        is_followed = self._last.workspace == workspace_id(snapshot) and self._last.at
        self._news = ChangeRecorder(snapshot, tables, self._repairs) if is_followed else None

    def _written_since_the_look(self, unseen: tuple[str, ...]) -> set[str]:
        """The files of these repairs that are no longer as the snapshot has them. They wait for the next."""
        recent = (each for each in self._repairs if self._snapshot.at - each.time < _LONGEST_REPAIR)
        written = lines_written(recent, self._snapshot.workspace)
        paths = {path for path in written if is_memory(path) and path.endswith(".md")}
        seen = {path: hash for path, hash in self._on_disk() if path in paths} if paths else {}
        now = {path: self._read_quietly(path) for path in paths}
        hashes = {path: None if raw is None else content_hash(raw) for path, raw in now.items()}
        return {path for path in paths if hashes[path] != seen.get(path) and not path.startswith(unseen)}

    def record(self) -> None:
        tables, open_losses = self._tables, self._open_losses()
        if self._last.workspace is None:
            self._take_index_as_before()
        for path, hash in self._changes().items():
            self._record_file(path, hash)
        if self._news:
            self._news.save()
        for loss in open_losses:
            for removal in tables.removals_of(loss):
                self._look_for(removal, loss)
        self._find_in_new_text()
        self._save_marks()
        self._close_losses(open_losses)
        self._open_loss()
        if tables.make_room(ledger.MAX_BYTES, self._open_losses()):
            message = _("The safety net is full at {size} MB, so it no longer covers the oldest notes.")
            self._snapshot.kept.notices.add(message.format(size=ledger.MAX_BYTES // 2**20))
        digest = "?" if self._busy else files_digest(self._snapshot)
        looked_at = self._last.at if self._busy and self._last.at else self._now.at
        tables.set_state(
            LedgerState(workspace_id(self._snapshot), digest, self._now.look, self._last_repair(), looked_at)
        )

    def _last_repair(self) -> int:
        """The repair up to which this look has taken in all that they wrote."""
        running = [entry.number - 1 for entry in self._repairs if entry.status is EntryStatus.RUNNING]
        if self._overtaken:
            return min([*running, self._last.last_repair])
        return min(running, default=max((e.number for e in self._repairs), default=self._last.last_repair))

    def _open_losses(self) -> list[str]:
        settled = self._snapshot.kept.losses.load().versions
        return [loss for loss in self._tables.losses() if loss not in settled]

    def _on_disk(self) -> Iterator[tuple[str, str]]:
        snapshot, notes = self._snapshot, attempt(lambda: self._snapshot.notes.hashes)
        for name in GUARDED:
            if (content := snapshot.files[name].content) is not None:
                yield name, content_hash(content)
        for path, hash in () if isinstance(notes, CheckUnavailable) else notes.items():
            if path not in GUARDED and is_memory(path):
                yield path, hash

    def _changes(self) -> Mapping[str, str | None]:
        """The files that differ from the ledger's, with None for one that is gone. Follows renames."""
        changes: dict[str, str | None] = dict(self._on_disk())
        known, gone = set(), {}
        for path, hash in self._tables.hashes():
            if path not in changes:
                gone[path] = hash
            elif changes[path] == hash:
                del changes[path]
            else:
                known.add(path)
        gone = {path: hash for path, hash in gone.items() if not path.startswith(self._unseen)}
        renamed_from = {hash: path for path, hash in gone.items() if path not in GUARDED}
        for path, new_hash in list(changes.items()) if renamed_from else ():
            if path not in known and path not in GUARDED and (old := renamed_from.pop(new_hash or "", None)):
                self._tables.rename_file(old, path)
                del changes[path], gone[old]
        changes |= dict.fromkeys(gone)
        return {path: hash for path, hash in changes.items() if not path.startswith(self._unseen)}

    def _read(self, path: str) -> bytes | None:
        """Reads the file anew, so that a slow check cannot store what was forgotten meanwhile."""
        snapshot = self._snapshot
        try:
            return read_bytes(
                snapshot.files[path].path if path in GUARDED else f"{snapshot.workspace}/{path}"
            )
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _is_trusted(self, path: str, content: bytes) -> bool:
        return path in GUARDED and attempt(lambda: self._snapshot.state.trust(path, content)) is Trust.FINE

    def _record_file(self, path: str, hash: str | None) -> None:
        try:
            content = None if hash is None else self._read(path)
        except OSError:
            return
        tables, old = self._tables, self._tables.file(path)
        # A file whose copy had to make room cannot be compared.
        news = (
            self._news
            if self._news and not self._news.is_full and (old or not tables.has_file(path))
            else None
        )
        if content is None:
            tables.drop_file(path)
        else:
            file = stored_file(path, content, old, self._now, self._is_trusted(path, content))
            tables.put_file(file, content_hash(content))
            if file.trusted or (old and old.trusted):
                tables.set_last_trusted(path, None if file.trusted or not old else old.content)
            if self._last.workspace is not None:
                self._earlier[path] = old.content if old else b""
        is_appended = old and content and old.content.endswith(b"\n") and content.startswith(old.content)
        if news or (old and not is_appended):
            change = FileChange(old or StoredFile(path, b"", (), self._now), content or b"")
            if old and not is_appended:
                self._record_removal(change)
            if news:
                news.add(change, content or b"")

    def _take_index_as_before(self) -> None:
        """At the first look, records what the index holds and the files have lost."""
        snapshot = self._snapshot
        with suppress(CheckUnavailable, OSError):
            for path in (*snapshot.drift.changed, *snapshot.drift.removed):
                if is_memory(path) and not path.startswith(self._unseen):
                    indexed = indexed_text(snapshot.agent, path).encode()
                    old = stored_file(path, indexed, None, Stamp(0, 0), trusted=False)
                    self._record_removal(FileChange(old, self._read(path) or b""))

    def _record_removal(self, change: FileChange) -> None:
        old = change.old
        if not change.gone and (change.after.text or not old.content.strip()):
            return
        meant, by_dreaming = self._taken_out.get(old.path, {}), change.dropped_by_dreaming()

        def fate(block: Block) -> RemovalKind:
            lines = (change.before.lines[index].strip() for index in block.lines)
            if found := next(filter(None, map(meant.get, (*lines, (block.lead + block.text).strip()))), None):
                return found
            if not self._is_comparable:
                return RemovalKind.EXCUSED
            return RemovalKind.DREAMING if block in by_dreaming else RemovalKind.GONE

        weightless = form_lines(self._snapshot.agent, old.path, change.before.lines)
        removal = change.removal(self._now, list(map(fate, change.gone)), weightless)
        self._tables.put_removal(removal)
        self._removals[removal.id] = removal
        marks = {
            block: mark for block, mark in zip(change.gone, removal.marks, strict=True) if mark.fate in LOST
        }
        self._marks |= marks
        self._just_gone[old.path] = marks.keys()
        self._missing.add(marks, among=change.own)
        self._earlier[old.path] = {block.identity for block in change.before.passages}
        self._sizes[old.path] = sum(map(weight, own_passages(change.after)))
        self._emptied |= old.path == MEMORY and not change.after.passages

    def _look_for(self, removal: Removal, loss: str | None) -> None:
        """Adds a stored removal's passages to the missing ones."""
        if removal.id not in self._removals:
            text = RemovedText(removal)
            self._removals[removal.id] = removal
            self._marks |= {block: text.marks[block] for block in text.lost(loss)}
            self._missing.add(text.lost(loss), among=text.outline.passages)

    def _find_in_new_text(self) -> None:
        for path, earlier in self._earlier.items():
            if self._missing.left and (raw := self._read_quietly(path)):
                if isinstance(earlier, bytes):
                    earlier = {block.identity for block in Outline.of_bytes(earlier).passages}
                new = [block for block in Outline.of_bytes(raw).passages if block.identity not in earlier]
                for fate, replaces in (
                    (RemovalKind.KEPT, ()),
                    (RemovalKind.REPLACED, self._just_gone.get(path, ())),
                ):
                    for block in new:
                        for found in self._missing.take(block, is_new=True, replaces=replaces):
                            self._marks[found].fate = fate

    def _read_quietly(self, path: str) -> bytes | None:
        with suppress(OSError):
            return self._read(path)
        return None

    def _find_elsewhere(self) -> None:
        self._missing.left -= {block for block, mark in self._marks.items() if mark.loss}
        for found in find_elsewhere(self._snapshot, self._missing, self._tables.paths()):
            self._marks[found].fate = RemovalKind.ELSEWHERE

    def _save_marks(self) -> None:
        for removal in self._removals.values():
            self._tables.save_marks(removal)

    def _close_losses(self, losses: list[str]) -> None:
        """Closes the losses that were mostly made good. What is left is an ordinary removal."""
        for loss in losses:
            had, left = self._tables.sizes_of(loss)
            if left < min(rules.LEAST_LOST, had / 2):
                self._tables.close_loss(loss)

    def _open_loss(self) -> None:
        tables, since = self._tables, self._now.at - rules.WINDOW_SECONDS
        recent = {
            path: [self._removals.get(each.id, each) for each in tables.removals_from(path, since)]
            for path in self._sizes
        }
        lost_from = {each.path: loss for loss in self._open_losses() for each in tables.removals_of(loss)}

        def lost() -> dict[str, list[Mark]]:
            found = {path: rules.lost_marks(removals, self._sizes[path]) for path, removals in recent.items()}
            for path in lost_from.keys() & recent.keys():
                # What goes on leaving a file belongs to its open loss.
                found[path] = [mark for mark in recent[path][0].marks if mark.fate in LOST]
            return {path: marks for path, marks in found.items() if marks}

        if not (suspects := lost()):
            return
        for removal in (removal for path in suspects for removal in recent[path]):
            self._look_for(removal, None)
        self._find_elsewhere()
        found, new_loss = lost(), os.urandom(16).hex()
        is_enough = self._is_enough({path: marks for path, marks in found.items() if path not in lost_from})
        for path, marks in found.items():
            if is_enough or path in lost_from:
                _add_to_loss(recent[path], marks, lost_from.get(path, new_loss))
        self._save_marks()

    def _is_enough(self, lost: Mapping[str, list[Mark]]) -> bool:
        marks = [mark for each in lost.values() for mark in each]
        return (
            sum(mark.size for mark in marks) >= rules.LEAST_LOST
            or (self._emptied and MEMORY in lost)
            or any(mark.fate is RemovalKind.DREAMING for mark in marks)
        )
