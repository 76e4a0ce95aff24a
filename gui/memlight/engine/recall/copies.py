"""Keeps undated copies of the daily notes in one folder. They hold nothing that the notes do not."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta

from msgspec import Struct, structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.memory.generated import is_chat_log, is_report
from memlight.engine.openclaw.memory.notes import (
    COPIES_FOLDER,
    NOTES_FOLDER,
    copied_day,
    copy_name,
    day_of,
    is_unedited_copy,
)
from memlight.engine.openclaw.memory.trust import untrusted_notes
from memlight.engine.openclaw.runtime.answers import Hit, SearchResults
from memlight.engine.recall.pieces import SIZES, pieces_of
from memlight.engine.store.store import CopiedNotes, Preferences
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.lines import split_bom
from memlight.files.paths import is_absent, is_link, read_bytes
from memlight.files.private import locked
from memlight.model.language import _

MOST_COPIES = 3000
# A note of the last few days has hardly faded, and is still being written to.
_GRACE_DAYS = 7


class WantedCopies(Struct, frozen=True):
    contents: Mapping[str, bytes]  # by name
    notes: int  # how many are copied
    left_out: int  # how many of the oldest notes there is no room for
    first_day: date | None = None  # of the oldest that is copied, if any is left out


def each_daily_note(snapshot: AgentSnapshot) -> Iterator[tuple[str, date]]:
    """Each dated note with its day. Dreaming's reports are no notes."""
    for name in snapshot.notes:
        is_own = name.startswith(f"{NOTES_FOLDER}/") and not (
            name in snapshot.notes.skipped or is_report(name)
        )
        if is_own and (day := day_of(name)):
            yield name, day


def daily_notes(snapshot: AgentSnapshot) -> dict[str, date]:
    """The day of each dated note, newest first."""
    return dict(sorted(each_daily_note(snapshot), key=lambda each: (each[1], each[0]), reverse=True))


def untrusted(snapshot: AgentSnapshot) -> list[str]:
    """The daily notes that OpenClaw marks as untrusted, newest first. A copy would lose that mark."""
    names = daily_notes(snapshot)
    marked = untrusted_notes(snapshot.agent, snapshot.workspace, names)
    return [name for name in names if name in marked and not is_chat_log(snapshot.notes[name])]


def unticked(snapshot: AgentSnapshot, preferences: Preferences) -> set[str]:
    """The untrusted notes that are not to be copied."""
    hashes = snapshot.notes.hashes
    return {name for name in untrusted(snapshot) if hashes[name] not in preferences.copied_untrusted}


def meant_text(snapshot: AgentSnapshot, name: str) -> str:
    """A note's text whatever it was saved as, with plain line ends."""
    try:
        raw = read_bytes(snapshot.workspace / name)
    except OSError:
        return snapshot.notes[name]
    return split_bom(as_utf8(raw).decode("utf-8", "replace"))[1].replace("\r\n", "\n")


def _sizes(lengths: list[int]) -> list[int]:
    """A size of piece for each note, newest first. The oldest get larger ones until all should fit."""
    sizes = [SIZES[0]] * len(lengths)
    count = sum(length // SIZES[0] + 1 for length in lengths)
    for size in SIZES[1:]:
        for at in reversed(range(len(lengths))):
            if count > 0.8 * MOST_COPIES:
                count -= lengths[at] // sizes[at] - lengths[at] // size
                sizes[at] = size
    return sizes


def wanted_copies(snapshot: AgentSnapshot, preferences: Preferences) -> WantedCopies:
    notes, days, left_out = snapshot.notes, daily_notes(snapshot), unticked(snapshot, preferences)
    lengths = {
        name: len(text) for name in days if name not in left_out and not is_chat_log(text := notes[name])
    }
    contents: dict[str, bytes] = {}
    for count, (name, size) in enumerate(zip(lengths, _sizes(list(lengths.values())), strict=True)):
        pieces = [piece.text.encode() for piece in pieces_of(meant_text(snapshot, name), size)]
        if len(contents) + len(pieces) > MOST_COPIES:
            return WantedCopies(contents, count, len(lengths) - count, days[name] + timedelta(1))
        contents |= {copy_name(days[name], piece): piece for piece in pieces}
    return WantedCopies(contents, len(lengths), 0)


def edited_copies(snapshot: AgentSnapshot) -> list[str]:
    return sorted(filter(copied_day, snapshot.notes))


def _state_of(snapshot: AgentSnapshot) -> dict[str, date]:
    days, left_out = daily_notes(snapshot), unticked(snapshot, snapshot.preferences)
    return {snapshot.notes.hashes[name][:12]: day for name, day in days.items() if name not in left_out}


def orphans(snapshot: AgentSnapshot) -> list[str]:
    """The copies from days of which no note is left."""
    days = set(map(str, daily_notes(snapshot).values()))
    return sorted(name for name in snapshot.notes.copies if copied_day(name) not in days)


def is_behind(snapshot: AgentSnapshot, grace_days: int = _GRACE_DAYS) -> bool:
    """Whether copies are missing, or a note of at least that age has changed since they were made."""
    last = snapshot.kept.copied.load()
    changed = _state_of(snapshot).items() ^ last.days.items()
    count = len(snapshot.notes.copies) + len(edited_copies(snapshot))
    return count < last.count or any((date.today() - day).days >= grace_days for _hash, day in changed)


def sync_copies(snapshot: AgentSnapshot, *, follows_an_edit: bool = False) -> None:
    """Writes the missing copies, and removes the others. One that was edited stays. Raises OSError."""
    folder = snapshot.workspace / COPIES_FOLDER
    if is_link(folder):
        raise OSError(0, _("it is a link"), str(folder))
    with locked(snapshot.kept.folder / "copies.lock"):
        # Anew, so that nothing is copied which was forgotten while this waited.
        snapshot = AgentSnapshot(snapshot.services, snapshot.target, snapshot.workspace)
        if doubt := snapshot.kept.preferences.doubt():
            raise OSError(0, doubt)
        is_chosen = snapshot.preferences.old_notes == "copied"
        is_others = follows_an_edit and not is_chosen and bool(snapshot.notes.copies)
        plan = (
            wanted_copies(snapshot, snapshot.preferences)
            if is_chosen or is_others
            else WantedCopies({}, 0, 0)
        )
        wanted, draft = plan.contents, folder / ".draft"
        # This agent's ledger may never have seen the note of such a copy.
        for name in snapshot.notes.copies.difference(orphans(snapshot) if is_others else ()):
            content = read_bytes(snapshot.workspace / name)
            if is_unedited_copy(name, content) and not (content and name in wanted):
                (snapshot.workspace / name).unlink()
        draft.unlink(missing_ok=True)
        for name in (name for name in wanted if is_absent(snapshot.workspace / name)):
            folder.mkdir(exist_ok=True)
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(wanted[name])
            draft.rename(snapshot.workspace / name)
        with suppress(OSError):
            folder.rmdir()  # only if it is empty
        state = CopiedNotes(_state_of(snapshot), len(wanted), plan.first_day)
        snapshot.kept.copied.update(lambda _old: state)


def _places_of(snapshot: AgentSnapshot, copy: str) -> Iterator[tuple[str, int, int]]:
    for name, day in daily_notes(snapshot).items():
        for size in SIZES if str(day) == copied_day(copy) else ():
            for piece in pieces_of(meant_text(snapshot, name), size):
                if copy_name(day, piece.text.encode()) == copy:
                    yield name, piece.first_line, piece.last_line


def with_originals(snapshot: AgentSnapshot, found: SearchResults) -> SearchResults:
    """Counts a hit in a copy as one in the lines that it was made from."""

    def original(hit: Hit) -> Hit:
        if not copied_day(hit.path) or not (place := next(_places_of(snapshot, hit.path), None)):
            return hit
        return structs.replace(hit, path=place[0], start_line=place[1], end_line=place[2])

    return structs.replace(found, hits=tuple(map(original, found.hits)))
