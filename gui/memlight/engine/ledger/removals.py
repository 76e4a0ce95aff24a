"""What left a file between two of its texts, as the ledger stores it."""

import re
from collections.abc import Sequence, Set

from memlight.engine.ledger.tables import LOST, Mark, Removal, RemovalKind, Stamp, StoredFile
from memlight.engine.openclaw.memory.generated import dreamt_lines, is_dreamings_heading
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.text.differences import changes
from memlight.engine.text.insertion import excerpt_lines
from memlight.engine.text.outline import Block, BlockKind, Outline, readable_lines
from memlight.engine.text.words import spelling

# From this share of its passages on, a removal keeps the whole file, which can then come back byte for byte.
_WHOLE_FROM = 0.3
_TASK = r"(?:\d+[.)] +)?\[.\](?:\s|$)"


def stored_file(path: str, content: bytes, old: StoredFile | None, now: Stamp, trusted: bool) -> StoredFile:
    """The file's new row. A line that the `old` text has too keeps its age."""
    lines = readable_lines(content)
    if not old:
        return StoredFile(path, content, [now] * len(lines), now, trusted)
    before, after = ([line.strip() for line in each] for each in (readable_lines(old.content), lines))
    first_seen = dict(zip(before[::-1], old.ages[::-1], strict=False))
    ages = list(old.ages)
    for start, stop, first, end in reversed(list(changes(before, after))):
        ages[start:stop] = [first_seen.get(line, now) for line in after[first:end]]
    return StoredFile(path, content, ages, now, trusted)


def own_passages(outline: Outline) -> list[Block]:
    """The passages that have words, and that dreaming did not write."""
    dreamt = dreamt_lines(outline.lines)
    return [block for block in outline.passages if block.lines.start not in dreamt and spelling(block.text)]


def _is_task(block: Block) -> bool:
    return any(
        each.kind is BlockKind.ITEM and re.match(_TASK, each.text) for each in (block, *block.ancestors())
    )


def weight(block: Block) -> int:
    """A passage's size in bytes, since an ideograph says more than a letter."""
    return len((block.lead + block.text).encode(errors="replace"))


class FileChange:
    """The passages of a file's `old` text that its new content does not have under the same trail."""

    def __init__(self, old: StoredFile, content: bytes) -> None:
        self.old, self.before, self.after = old, Outline.of_bytes(old.content), Outline.of_bytes(content)
        self.own = own_passages(self.before)
        present = {block.identity for block in self.after.passages}
        self.gone = [block for block in self.own if block.identity not in present]
        is_blank = not self.after.text.strip()
        self._is_emptied = is_blank or (old.path in GUARDED and not self.after.passages)

    def dropped_by_dreaming(self) -> set[Block]:
        """The passages of an old dreaming section, which dreaming deletes when it adds a new one."""
        before, after = (
            {block.text for block in outline.blocks if block.level and is_dreamings_heading(block.text)}
            for outline in (self.before, self.after)
        )
        deleted = before - after if after - before else set()
        return {block for block in self.gone if not deleted.isdisjoint(block.trail)}

    def removal(
        self,
        now: Stamp,
        fates: Sequence[RemovalKind],
        weightless: Set[int] = frozenset(),
        *,
        whole: bool = False,
    ) -> Removal:
        """The row to store. `fates` go with `gone`; `weightless` are lines of nobody's own words."""
        first_copies = set({block.identity: block for block in reversed(self.own)}.values())

        def size(block: Block) -> int:
            passing = block.lines.start in weightless or (_is_task(block) and not self._is_emptied)
            return 0 if passing or block not in first_copies else weight(block)

        whole = whole or len(self.gone) >= _WHOLE_FROM * len(self.own)
        lines = (
            range(len(self.before.lines)) if whole else excerpt_lines(self.before, self._with_neighbours())
        )
        excerpt = "".join(self.before.lines[index] for index in lines).encode("utf-8", "surrogateescape")
        places, old = {index: place for place, index in enumerate(lines)}, self.old
        ages = dict(enumerate(old.ages))
        marks = [
            Mark(places[start], size(block), len(block.lead + block.text), *ages.get(start, old.seen), fate)
            for block, fate in zip(self.gone, fates, strict=True)
            for start in [block.lines.start]
        ]
        content, size_before = old.content if whole else excerpt, sum(map(size, self.own))
        return Removal(old.path, *now, old.seen.at, old.trusted, size_before, whole, content, marks)

    def _with_neighbours(self) -> set[Block]:
        """The gone blocks with their fences' code and their neighbours, which place a restore."""
        neighbours: dict[Block, Block] = {}
        last_child: dict[Block | None, Block] = {}
        for block in self.before.blocks:
            if block.parent in last_child:
                neighbours[block] = last_child[block.parent]
                neighbours.setdefault(neighbours[block], block)
            last_child[block.parent] = block
        related = {each for block in self.gone for each in (block, *block.ancestors())}
        code = (line for each in related if each.kind is BlockKind.FENCE for line in each.children)
        return {*related, *code, *(neighbours[each] for each in related if each in neighbours)}


class RemovedText:
    """A stored removal, read again."""

    def __init__(self, removal: Removal) -> None:
        self.removal, self.outline = removal, Outline.of_bytes(removal.content)
        marks = {mark.line: mark for mark in removal.marks}
        blocks = (block for block in self.outline.blocks if block.lines.start in marks)
        self.marks = {block: marks[block.lines.start] for block in blocks}

    def lost(self, loss: str | None) -> list[Block]:
        """The passages that are unaccounted for, and belong to this loss or, with None, to none yet."""
        return [block for block, mark in self.marks.items() if mark.fate in LOST and mark.loss == loss]
