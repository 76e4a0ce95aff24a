"""What is forgotten for good also leaves all that Memlight keeps."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.ledger.passage_finder import PassageFinder
from memlight.engine.ledger.repairs import set_aside_copies
from memlight.engine.ledger.tables import LedgerTables
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.store.journal import Journal
from memlight.engine.store.store import AgentStore, Preferences
from memlight.engine.text.scrubber import fingerprints, is_in, scrub, scrubbed
from memlight.engine.text.words import units
from memlight.files.paths import is_file, read_bytes
from memlight.files.private import DamagedFile, write_private
from memlight.model.language import _
from memlight.model.plan import Fingerprints, Forgotten
from memlight.model.steps import ChangeFile, ChangeStore, ClearTrust, FileState, Regular, Step
from memlight.model.work import Refused


def unsearchable_copies(kept: AgentStore) -> list[Path]:
    """Damaged files that once held memory text. They cannot be searched, so forgetting empties them."""
    stores = (
        path for name in ("ledger", "versions", "answers") for path in kept.folder.glob(f"{name}.damaged*")
    )
    found = (*stores, *kept.folder.glob("versions/*.damaged*"), *Journal(kept).unreadable_steps())
    return sorted(path for path in found if is_file(path) and path.stat().st_size)


def _plain_copies(snapshot: AgentSnapshot) -> list[Path]:
    damaged = filter(is_file, snapshot.kept.folder.glob("preferences.damaged*"))
    return [*(file for _name, file, _source in set_aside_copies(snapshot)), *damaged]


def _holds_memory(kept: AgentStore, step: Step) -> bool:
    """Whether the step changes memory text. A config is left whole, or an undo would break it."""
    return isinstance(step, ChangeFile) and (step.show_diff or step.path.name == kept.preferences.path.name)


def own_copies(snapshot: AgentSnapshot) -> Iterator[bytes]:
    """Every earlier text of a memory file that Memlight keeps."""
    kept = snapshot.kept

    def in_ledger(tables: LedgerTables) -> list[bytes]:
        trusted = filter(None, map(tables.last_trusted, GUARDED))
        return [*(removal.content for removal in tables.removals()), *trusted]

    yield from Ledger(kept).read(in_ledger, list[bytes]())
    for step in (step for entry in Journal(kept).entries() for step in entry.steps):
        if isinstance(step, ChangeFile) and step.show_diff:
            yield from (state.content for state in (step.before, step.after) if isinstance(state, Regular))
        elif isinstance(step, ChangeStore):
            yield step.text.encode()
    for file in _plain_copies(snapshot):
        with suppress(OSError):
            yield read_bytes(file)


def own_file_names(snapshot: AgentSnapshot) -> set[str]:
    """The names of the files that Memlight has copies of. A restore or an undo needs them, so they stay."""
    steps = (step for entry in Journal(snapshot.kept).entries() for step in entry.steps)
    names = Ledger(snapshot.kept).read_if_possible(lambda t: {each.path for each in t.removals()}, set[str]())
    return names | {step.path.name for step in steps if isinstance(step, ChangeFile) and step.show_diff}


def without_records(preferences: Preferences, forgotten: Forgotten) -> Preferences:
    records = preferences.records
    kept = (each for each in records if not is_in(forgotten, os.fsencode(f"{each.text}\n{each.query}")))
    return structs.replace(preferences, records=tuple(kept))


class _JournalScrubber:
    def __init__(self, kept: AgentStore, forgotten: Forgotten) -> None:
        self._kept, self._forgotten = kept, forgotten

    def _state(self, state: FileState, path: Path) -> FileState:
        document = self._kept.preferences
        if not isinstance(state, Regular):
            return state
        if path.name != document.path.name:
            return structs.replace(state, content=scrubbed(self._forgotten, state.content))
        with suppress(DamagedFile):
            stored = document.decode(state.content)
            if (clean := without_records(stored, self._forgotten)) != stored:
                return structs.replace(state, content=document.encode(clean))
        return state

    def _step(self, step: Step, *, for_good: bool) -> Step:
        if isinstance(step, ChangeStore) and is_in(self._forgotten, step.text.encode()):
            return structs.replace(step, text="")
        if isinstance(step, ClearTrust):
            return structs.replace(step, file=self._state(step.file, step.path))
        if not (isinstance(step, ChangeFile) and _holds_memory(self._kept, step)):
            return step
        before, after = (self._state(each, step.path) for each in (step.before, step.after))
        return structs.replace(step, before=before, after=after, lasting=step.lasting or for_good)

    def scrub(self, last_entry: str) -> None:
        journal = Journal(self._kept)
        for entry in journal.entries():
            steps = tuple(self._step(step, for_good=entry.id == last_entry) for step in entry.steps)
            if steps != entry.steps:
                journal.rewrite(entry, steps)


def _drop_changes(tables: LedgerTables, paths: set[str]) -> None:
    """Drops the keys of the passages that are no longer kept, from which a short one could be guessed."""
    finder = PassageFinder(tables)
    for row in (row for path in paths for row in tables.changes.about(path)):
        if not all(finder.anywhere(row.path, key) for key in (row.new, row.old) if key):
            tables.changes.drop([row.id])
        elif row.rival and not finder.anywhere(row.rival_path, row.rival):
            tables.changes.drop_rival(row.id)


def _scrub_ledger(tables: LedgerTables, forgotten: Forgotten) -> None:
    scrubbed_paths = set()
    for removal in tables.removals():
        if clean := scrub(forgotten, removal.content):
            scrubbed_paths.add(removal.path)
            moved = ((mark, clean.places[mark.line]) for mark in removal.marks)
            marks = [structs.replace(mark, line=line) for mark, line in moved if line is not None]
            tables.put_removal(structs.replace(removal, content=clean.content, marks=marks))
    for path in tables.paths():
        if (file := tables.file(path)) and (clean := scrub(forgotten, file.content)):
            scrubbed_paths.add(path)
            ages = [age for age, line in zip(file.ages, clean.places, strict=False) if line is not None]
            tables.put_file(structs.replace(file, content=clean.content, ages=ages), hash="")
    for path in GUARDED:
        if trusted := tables.last_trusted(path):
            tables.set_last_trusted(path, scrubbed(forgotten, trusted))
    _drop_changes(tables, scrubbed_paths)
    tables.set_state(structs.replace(tables.state(), digest="?"))


def forget(snapshot: AgentSnapshot, forgotten: Forgotten, entry_id: str) -> list[str]:
    """Clears all of Memlight's copies, and returns any failure. `entry_id` can never be undone."""
    kept, ledger = snapshot.kept, Ledger(snapshot.kept)

    def with_these(old: Fingerprints) -> Fingerprints:
        salt = old.salt or os.urandom(16).hex()
        lengths = {*old.phrase_lengths, *(len(units(phrase)) for phrase in forgotten.phrases)}
        return Fingerprints(salt, (*old.of_forgotten, *fingerprints(salt, forgotten)), tuple(sorted(lengths)))

    try:
        _JournalScrubber(kept, forgotten).scrub(entry_id)
        for file in _plain_copies(snapshot):
            if clean := scrub(forgotten, read_bytes(file)):
                write_private(file, clean.content)
        kept.forgotten.update(with_these)
        if is_file(kept.answers.path):  # a model's answer may have the fact in any words
            kept.answers.set(by_record={})
        try:
            if ledger.exists:
                ledger.write(lambda tables: _scrub_ledger(tables, forgotten))
        finally:
            for file in unsearchable_copies(kept):
                write_private(file, b"")
    except (OSError, Refused) as error:
        message = _(
            "Memlight could not clear it from its own copies. {cause} "
            "Use “Forget or replace everywhere” to try again."
        )
        return [message.format(cause=error)]
    return []
