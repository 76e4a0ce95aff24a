"""What Memlight's own repairs took out of memory files, and the copies that they set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from memlight.api.memory import Source
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.tables import RemovalKind
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.store.journal import EntryStatus, JournalEntry
from memlight.engine.text.outline import readable_lines
from memlight.files.paths import names_in, real
from memlight.model.steps import ChangeFile, ClearTrust, FileState, Regular


def _lines(state: FileState) -> Counter[str]:
    return Counter(map(str.strip, readable_lines(state.content) if isinstance(state, Regular) else ()))


def _in_workspace(entry: JournalEntry, workspace: Path) -> Iterator[tuple[str, ChangeFile | ClearTrust]]:
    inside = real(workspace)
    for step in entry.steps:
        if isinstance(step, ChangeFile | ClearTrust) and step.path.is_relative_to(inside):
            yield str(step.path.relative_to(inside)), step


def being_written(entries: Iterable[JournalEntry], workspace: Path) -> set[str]:
    """The files that a repair is in the middle of changing."""
    running = (entry for entry in entries if entry.status is EntryStatus.RUNNING)
    return {path for entry in running for path, _step in _in_workspace(entry, workspace)}


def _in_effect(
    entries: Iterable[JournalEntry], workspace: Path
) -> Iterator[tuple[JournalEntry, str, ChangeFile]]:
    for entry in entries:
        took_effect = entry.status not in (EntryStatus.RUNNING, EntryStatus.ROLLED_BACK)
        for path, step in _in_workspace(entry, workspace) if took_effect else ():
            if isinstance(step, ChangeFile):
                yield entry, path, step


def lines_written(entries: Iterable[JournalEntry], workspace: Path) -> dict[str, tuple[set[str], set[str]]]:
    """By file, the stripped lines that any of these entries put in, and those that any took out."""
    found: dict[str, tuple[set[str], set[str]]] = {}
    for _entry, path, step in _in_effect(entries, workspace):
        before, after = _lines(step.before), _lines(step.after)
        put_in, removed = found.setdefault(path, (set(), set()))
        put_in.update(after - before)
        removed.update(before - after)
    return found


def whole_writes(entries: Iterable[JournalEntry], workspace: Path) -> set[tuple[str, bytes, bytes]]:
    """Each file that these entries rewrote, with its content before and after."""
    return {
        (path, step.before.content, step.after.content)
        for _entry, path, step in _in_effect(entries, workspace)
        if isinstance(step.before, Regular) and isinstance(step.after, Regular)
    }


def taken_out(entries: Iterable[JournalEntry], workspace: Path) -> dict[str, dict[str, RemovalKind]]:
    """By file, each stripped line that is out after these entries, which come oldest first."""
    removed: dict[str, dict[str, RemovalKind]] = defaultdict(dict)
    for entry, path, step in _in_effect(entries, workspace):
        is_meant = entry.status is EntryStatus.APPLIED and not entry.undoes
        before, after = _lines(step.before), _lines(step.after)
        for line in after - before:
            removed[path].pop(line, None)
        removed[path] |= dict.fromkeys(before - after, RemovalKind.OWNER if is_meant else RemovalKind.EXCUSED)
    return removed


def set_aside_copies(snapshot: AgentSnapshot) -> Iterator[tuple[str, Path, Source]]:
    """A memory file's name, where its copy is, and where that came from. Newest first."""
    rescued = snapshot.services.store.data_dir / "rescued"
    for name in reversed(names_in(rescued)):
        if name.endswith(f" {snapshot.agent.id}"):
            for file in sorted((rescued / name).rglob("*.md")):
                yield str(file.relative_to(rescued / name)), file, Source.INDEX
    for file in sorted(snapshot.kept.folder.glob("kept/*/*.md"), reverse=True):
        name = file.name.partition("-")[2]
        yield name if name in GUARDED else f"{NOTES_FOLDER}/{name}", file, Source.VERSIONS
