"""Puts passages of an earlier text back into the present one, each under its own trail."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from memlight.engine.text.edits import append_block, prepend_block
from memlight.engine.text.lines import as_lines, ended, line_end_of
from memlight.engine.text.outline import Block, BlockKind, Identity, Outline
from memlight.model.language import _
from memlight.model.work import Refused

# Tells, by a heading's text, whether its section is one that nothing may be put into.
IsReserved = Callable[[str], bool]
_IN_ROWS = (BlockKind.ITEM, BlockKind.ROW, BlockKind.CODE)  # these follow each other with no gap


def excerpt_lines(outline: Outline, blocks: Iterable[Block]) -> list[int]:
    """The lines of a smaller text in which these blocks stand under the same trails."""
    kept = {index for block in blocks for each in (block, *block.ancestors()) for index in each.own_lines}
    return _with_gaps(outline, kept)


def _with_gaps(outline: Outline, kept: Collection[int]) -> list[int]:
    """The kept lines in order, with a blank line wherever one set two of them apart."""
    lines: list[int] = []
    for index in sorted(kept):
        between = range(lines[-1] + 1, index) if lines else range(0)
        blanks = [each for each in between if not outline.lines[each].strip()]
        lines += blanks if len(blanks) == len(between) else blanks[:1]
        lines.append(index)
    return lines


def excerpt(outline: Outline, blocks: Iterable[Block]) -> str:
    return "".join(outline.lines[index] for index in excerpt_lines(outline, blocks))


def put_back(text: str, earlier: Outline, wanted: Sequence[Block], is_reserved: IsReserved) -> str:
    """Restores blocks by adding lines only. Refuses if any passage would not have its own trail."""
    now = Outline(text)
    if now.open_fence:
        now = Outline(ended(text, line_end_of(text)) + as_lines(now.open_fence, line_end_of(text)))
    expected = Counter(block.identity for block in (*now.passages, *wanted))
    for attempt in (_Insertion(now, earlier, wanted, is_reserved).text, lambda: _apart(now, earlier, wanted)):
        result = attempt()
        if not expected - Counter(block.identity for block in Outline(result).passages):
            return result
    raise Refused(_("The file has changed so much that this text would land under another heading."))


def _apart(now: Outline, earlier: Outline, wanted: Sequence[Block]) -> str:
    """Restores blocks with copies of their headings and parents, where they do not fit in."""
    headed = [block for block in wanted if any(each.level for each in block.ancestors())]
    text = now.text
    if bare := excerpt(earlier, set(wanted) - set(headed)):
        # The comment ends any list, so that what follows is not drawn into it.
        text = prepend_block(text, f"{bare.rstrip()}\n\n<!-- -->")
    return append_block(text, excerpt(earlier, headed)) if headed else text


def _siblings(outline: Outline) -> dict[Block | None, list[Block]]:
    """The children of each block, and under None the blocks at the top."""
    children: dict[Block | None, list[Block]] = defaultdict(list)
    for block in outline.blocks:
        children[block.parent].append(block)
    return children


class _Insertion:
    """Puts each lost block after the nearest one before it that is still there."""

    def __init__(
        self, now: Outline, earlier: Outline, wanted: Sequence[Block], is_reserved: IsReserved
    ) -> None:
        self._now, self._earlier, self._is_reserved = now, earlier, is_reserved
        self._children_now, self._children_then = _siblings(now), _siblings(earlier)
        self._newline = line_end_of(now.text or earlier.text)
        self._same = self._survivors(set(wanted))
        self._needed = set(wanted)
        for block in wanted:
            for outer in block.ancestors():
                if outer in self._same or outer in self._needed:
                    break
                # Code means nothing in pieces, so a block of it comes back whole.
                self._needed.update(outer.family() if outer.kind is BlockKind.FENCE else [outer])

    def _survivors(self, wanted: set[Block]) -> dict[Block, Block]:
        """For each earlier block that is still there, the present one."""
        present: dict[tuple[Identity, int, BlockKind], list[Block]] = defaultdict(list)
        for block in self._now.blocks:
            present[block.identity, block.level, block.kind].append(block)
        same: dict[Block, Block] = {}
        for block in self._earlier.blocks:
            if block in wanted or (block.parent and block.parent not in same):
                continue
            candidates = present[block.identity, block.level, block.kind]
            texts = {child.text for child in block.children}
            if texts:
                # Of two headings or fences that read alike, it is the one with the same things in it.
                shared = {each: len(texts.intersection(c.text for c in each.children)) for each in candidates}
                candidates = [
                    each for each in candidates if shared[each] or block.kind is not BlockKind.FENCE
                ]
                candidates.sort(key=lambda each: -shared[each])
            if candidates:
                same[block] = candidates[0]
                present[block.identity, block.level, block.kind].remove(candidates[0])
        return same

    def text(self) -> str:
        added: dict[int, list[Block]] = defaultdict(list)
        for parent, siblings in self._children_then.items():
            if parent is None or parent in self._same:
                self._place(siblings, self._same[parent] if parent else None, added)
        lines = [*self._now.lines, ""]
        for index, blocks in added.items():
            # What is nested deepest goes first, so that it stays with the lines above it.
            blocks.sort(key=lambda block: (bool(block.level), -block.level, -len([*block.ancestors()])))
            lines[index] = self._written(blocks, index) + lines[index]
        if len(self._now.lines) in added and self._now.lines:
            lines[-2] = ended(lines[-2], self._newline)
        return self._now.bom + self._with_title("".join(lines))

    def _place(self, siblings: list[Block], parent: Block | None, added: dict[int, list[Block]]) -> None:
        present = self._children_now[parent]
        after: Block | None = None
        if present and not any(block in self._same for block in siblings):
            after = present[-1] if all(block.level for block in siblings) else None
        for block in siblings:
            if (same := self._same.get(block)) and same.parent is parent:
                after = same
            elif block in self._needed:
                find = self._place_of_section if block.level else self._place_of_passage
                added[find(block, parent, present, after)].append(block)

    def _place_of_passage(
        self, block: Block, parent: Block | None, present: list[Block], after: Block | None
    ) -> int:
        if after and not after.level:
            return after.stop
        first = next((each for each in present if each.kind is not BlockKind.TITLE), None)
        if first and not first.level and first.lines.start >= self._now.front_matter:
            return first.lines.start
        if parent and parent.kind is BlockKind.FENCE:
            return parent.lines.stop
        if parent:
            return parent.own_lines[-1] + 1
        title = next((each for each in present if each.kind is BlockKind.TITLE), None)
        return title.stop if title else self._now.front_matter

    def _place_of_section(
        self, block: Block, parent: Block | None, present: list[Block], after: Block | None
    ) -> int:
        """The line for a section: before a heading that ends it, so no present line comes under it."""
        headings = [each for each in present if each.kind is BlockKind.HEADING]
        for each in headings:
            is_next = each.level <= block.level and not (after and each.lines.start < after.stop)
            if is_next or each.level < block.level or self._is_reserved(each.text):
                return each.lines.start
        following = (each for each in self._now.blocks if parent and each.lines.start >= parent.stop)
        return next((each.lines.start for each in following if each.level), len(self._now.lines))

    def _written(self, blocks: list[Block], index: int) -> str:
        """The blocks' lines, with the gaps that they had, and any that keep them from joining a neighbour."""
        then, now = self._earlier.lines, self._now.lines
        text, above = "", now[index - 1] if index else ""
        for block in blocks:
            own = {i for each in block.family() if each in self._needed for i in each.own_lines}
            lines = _with_gaps(self._earlier, own)
            was_above = then[lines[0] - 1].strip() if lines[0] else ""
            if above.strip() not in ("", was_above) and not (was_above and block.kind in _IN_ROWS):
                text += self._newline
            text += as_lines("".join(then[i] for i in lines), self._newline)
            above = then[lines[-1]]
        below = "".join(now[index : index + 1]).strip()
        was_below = "".join(then[lines[-1] + 1 : lines[-1] + 2]).strip()
        kinds = {blocks[-1].kind, *(each.kind for each in self._now.blocks if each.lines.start == index)}
        is_one_list = len(kinds) == 1 and blocks[-1].kind in _IN_ROWS
        return text if below in ("", was_below) or is_one_list else text + self._newline

    def _with_title(self, body: str) -> str:
        title = next((each for each in self._earlier.blocks if each.kind is BlockKind.TITLE), None)
        if not title or self._now.head_length or any(each.level == 1 for each in self._now.blocks):
            return body
        return as_lines(excerpt(self._earlier, [title]), self._newline) + self._newline + body.lstrip("\r\n")
