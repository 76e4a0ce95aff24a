"""The memory that the agent can still reach, searched for passages that have left their file."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.generated import is_report
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, copied_day
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import Key, find_keys
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.similarity import MissingPassages, may_have_copies
from memlight.engine.text.words import spelling
from memlight.files.paths import read_bytes

# So much of the latest text is searched for new wordings. In the rest, only a copy word for word counts.
_REWORDED_WITHIN_BYTES = 2**20


def is_memory(path: str) -> bool:
    """Whether the ledger covers this file. Extra folders, reports and our own copies are left out."""
    is_ours = path == CANARY or copied_day(path)
    return path in GUARDED or (path.startswith(f"{NOTES_FOLDER}/") and not (is_ours or is_report(path)))


def reachable_files(snapshot: AgentSnapshot, first: Iterable[str] = ()) -> Iterator[tuple[str, bytes]]:
    """Each file that a chat starts with or that search covers. The notes named in `first` lead the others."""
    for name, file in snapshot.files.items():
        yield name, file.content or b""
    notes = attempt_or((), lambda: snapshot.notes)
    for name in dict.fromkeys((*first, *notes)):
        if name in notes and name not in snapshot.files and name != CANARY and not is_report(name):
            with suppress(OSError):
                yield name, read_bytes(f"{snapshot.workspace}/{name}")


def _files_with(snapshot: AgentSnapshot, blocks: Iterable[Block]) -> Iterator[bytes]:
    """Each reachable file that may have one of these word for word."""
    first_lines = {spelling(block.text.partition("\n")[0]) for block in blocks}
    for _path, raw in reachable_files(snapshot) if first_lines else ():
        if may_have_copies(as_utf8(raw), first_lines):
            yield raw


def possible_copies(snapshot: AgentSnapshot, blocks: Iterable[Block]) -> Iterator[Block]:
    """The passages of the files that may have one of these word for word."""
    return (each for raw in _files_with(snapshot, blocks) for each in Outline.of_bytes(raw).passages)


def keys_around(snapshot: AgentSnapshot, blocks: Iterable[Block]) -> list[Key]:
    """The secrets of the files that these passages are in."""
    return [key for raw in _files_with(snapshot, blocks) for key in find_keys(as_utf8(raw).decode())]


def find_elsewhere(
    snapshot: AgentSnapshot, missing: MissingPassages, latest: Iterable[str]
) -> Iterator[Block]:
    """The missing passages that one reachable passage says too. `latest` names the notes, newest first."""
    room, first_lines = _REWORDED_WITHIN_BYTES, missing.first_lines()
    for _name, raw in reachable_files(snapshot, latest) if missing.left else ():
        room -= len(raw)
        if room >= 0 or may_have_copies(as_utf8(raw), first_lines):
            for block in Outline.of_bytes(raw).passages:
                yield from missing.take(block)
        if not missing.left:
            return
