"""Text that is in no memory file, from every place that may still hold it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import structs

from memlight.api.memory import LostText, Source
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger import rules
from memlight.engine.ledger.ledger import Ledger, time_of
from memlight.engine.ledger.losses import LostPart
from memlight.engine.ledger.reachable import is_memory, possible_copies
from memlight.engine.ledger.removals import RemovedText, own_passages, weight
from memlight.engine.ledger.repairs import set_aside_copies, taken_out
from memlight.engine.ledger.tables import LOST, LedgerTables, RemovalKind
from memlight.engine.openclaw.chats.writes import overwritten
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.generated import form_lines
from memlight.engine.openclaw.memory.git_history import committed
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.store.journal import Journal
from memlight.engine.text.keys import find_keys, masked_with
from memlight.engine.text.outline import Block, Outline, readable_lines
from memlight.engine.text.scrubber import was_forgotten
from memlight.engine.text.similarity import same_subject
from memlight.engine.text.word_search import Corpus, excerpt
from memlight.engine.text.words import spelling
from memlight.files.paths import read_bytes

_LONGEST_SHOWN = 600
_SAID_STILL = (RemovalKind.KEPT, RemovalKind.REPLACED, RemovalKind.ELSEWHERE)
_Copy = tuple[str, datetime | None, Source, bytes]


def _in_git(snapshot: AgentSnapshot) -> Iterator[_Copy]:
    for path, at, content in committed(snapshot.workspace, is_memory):
        yield path, at, Source.GIT, content


def _in_index(snapshot: AgentSnapshot) -> Iterator[_Copy]:
    for path in (*snapshot.drift.changed, *snapshot.drift.removed):
        yield path, None, Source.INDEX, indexed_text(snapshot.agent, path).encode()


def _set_aside(snapshot: AgentSnapshot) -> Iterator[_Copy]:
    for path, file, source in set_aside_copies(snapshot):
        with suppress(OSError):
            yield path, datetime.fromtimestamp(file.stat().st_mtime, UTC), source, read_bytes(file)


def _in_chats(snapshot: AgentSnapshot) -> Iterator[_Copy]:
    for path, at, text in (
        overwritten(snapshot.agent, datetime.fromtimestamp(0, UTC)) if snapshot.reads_chats else ()
    ):
        yield path, at, Source.CHAT, text.encode(errors="replace")


class _Finder:
    """Collects each passage once, from the most faithful source that has it."""

    def __init__(self, snapshot: AgentSnapshot, *, large_only: bool) -> None:
        self._snapshot, self._large_only = snapshot, large_only
        self._fingerprints = snapshot.kept.forgotten.load()
        self._taken_out = taken_out(Journal(snapshot.kept).entries_after(0), snapshot.workspace)
        self._known: dict[bytes, list[Block]] = {}
        self._lines: dict[str, set[str]] = {}
        self.parts: list[LostPart] = []

    def _is_new(self, block: Block) -> bool:
        earlier = self._known.setdefault(spelling(block.text), [])
        is_new = not any(same_subject(block.trail, other.trail) for other in earlier)
        earlier += [block] if is_new else []
        return is_new

    def _add(self, part: LostPart) -> None:
        corrected = self._taken_out.get(part.path, {})
        blocks = [
            block
            for block in part.blocks
            if corrected.get(part.outline.lines[block.lines.start].strip()) is not RemovalKind.OWNER
            and self._is_new(block)
        ]
        if blocks:
            self.parts.append(structs.replace(part, blocks=tuple(blocks)))

    def search_ledger(self, tables: LedgerTables) -> None:
        for removal in tables.removals():
            text = RemovedText(removal)
            for block, mark in text.marks.items():
                # What the owner took out, or the ledger has judged, is not found again in git.
                if mark.fate is RemovalKind.OWNER or (self._large_only and mark.fate in _SAID_STILL):
                    self._is_new(block)
            wanted = (*LOST, RemovalKind.EXCUSED, *(() if self._large_only else _SAID_STILL))
            self._add(LostPart.of(text, [block for block, mark in text.marks.items() if mark.fate in wanted]))
        on_disk = self._snapshot.notes.hashes
        for path, hash in list(tables.hashes()):
            # No check has recorded these changes yet.
            if on_disk.get(path) != hash and (file := tables.file(path)):
                self._add_copy((path, time_of(file.seen.at), Source.VERSIONS, file.content), file.trusted)

    def _add_copy(self, copy: _Copy, trusted: bool = False) -> None:
        path, at, source, content = copy
        if path not in self._lines:
            self._lines[path] = set()
            with suppress(OSError):
                raw = read_bytes(self._snapshot.workspace / path)
                self._lines[path] = set(map(str.strip, readable_lines(raw)))
        # Most versions in git have nothing that the later ones lack, and need not be parsed.
        lines = set(map(str.strip, readable_lines(content)))
        if lines <= self._lines[path]:
            return
        self._lines[path] |= lines
        outline, prints = Outline.of_bytes(content), self._fingerprints
        blocks = (block for block in own_passages(outline) if not was_forgotten(prints, outline, block))
        self._add(LostPart(path, at, source, outline, tuple(blocks), content, trusted))

    def search_copies(self) -> None:
        """Searches git, the index, set-aside files and chats. An unreadable one leaves the others."""
        for source in (_in_git, _in_index, _set_aside, _in_chats):
            with suppress(CheckUnavailable, OSError):
                for copy in source(self._snapshot):
                    if is_memory(copy[0]) and ".." not in copy[0].split("/"):
                        self._add_copy(copy)


def _without_present(snapshot: AgentSnapshot, parts: list[LostPart]) -> list[LostPart]:
    missing: dict[bytes, set[Block]] = {}
    for block in (block for part in parts for block in part.blocks):
        missing.setdefault(spelling(block.text), set()).add(block)
    present: set[Block] = set()
    for block in possible_copies(snapshot, (block for part in parts for block in part.blocks)):
        alike = missing.get(spelling(block.text), ())
        present.update(each for each in alike if same_subject(each.trail, block.trail))
    parts = [
        structs.replace(part, blocks=tuple(b for b in part.blocks if b not in present)) for part in parts
    ]
    return [part for part in parts if part.blocks]


def _is_large(snapshot: AgentSnapshot, part: LostPart) -> bool:
    form = form_lines(snapshot.agent, part.path, part.outline.lines)
    lost, whole = (
        sum(weight(block) for block in blocks if block.lines.start not in form)
        for blocks in (part.blocks, own_passages(part.outline))
    )
    return bool(part.whole) and lost >= rules.LEAST_LOST and rules.is_large_share(part.path, lost, whole)


def lost_parts(snapshot: AgentSnapshot, *, large_only: bool = False) -> list[LostPart]:
    """All lost passages, each once, except those that the owner took out in Memlight."""
    finder = _Finder(snapshot, large_only=large_only)
    with suppress(CheckUnavailable):
        Ledger(snapshot.kept).read_if_possible(finder.search_ledger, None)
    finder.search_copies()
    parts = _without_present(snapshot, finder.parts)
    return [part for part in parts if _is_large(snapshot, part)] if large_only else parts


def matching(parts: list[LostPart], words: str, most: int) -> list[LostPart]:
    """The parts that hold the words, best first, each with only the matching passages."""
    texts = ("\n".join(" ".join(block.text.split()) for block in part.blocks) for part in parts)
    spans = Corpus(text.encode(errors="replace") for text in texts).find(words, most)
    found = ((parts[span.text], slice(span.first_line - 1, span.last_line)) for span in spans)
    return [structs.replace(part, blocks=part.blocks[lines]) for part, lines in found]


def lost_texts(snapshot: AgentSnapshot, words: str, most: int = 20) -> tuple[LostText, ...]:
    found = []
    for part in matching(lost_parts(snapshot), words, most):
        written = "\n".join((block.lead + block.text).strip() for block in part.blocks)
        text = masked_with(written, find_keys(part.outline.text)).encode(errors="replace")
        shown = excerpt(text, words, _LONGEST_SHOWN) if len(text) > 4 * _LONGEST_SHOWN else text.decode()
        found.append(LostText(part.path, part.at, shown, part.source))
    return tuple(found)
