"""Cuts a daily note into pieces that are small enough for a search to find, and to show whole."""

import re
from collections.abc import Iterator

from msgspec import Struct

from memlight.engine.ledger.removals import own_passages
from memlight.engine.text.insertion import excerpt
from memlight.engine.text.outline import Block, Outline

# In characters. The smallest finds most, and the largest still leaves room for its headings in a result.
SIZES = (100, 400, 620)
_SENTENCES = (
    rf"(?s)\S.{{0,{SIZES[1]}}}(?:[.!?](?=\s)|[。！？]|\Z)|\S.{{0,{SIZES[1]}}}(?=\s)|\S.{{0,{SIZES[1]}}}"
)


class Piece(Struct, frozen=True):
    text: str
    first_line: int  # in the note
    last_line: int


def _groups(blocks: list[Block], size: int) -> Iterator[list[Block]]:
    """Neighbours, up to that size. What is nested in a passage stays with it, if both can be shown."""
    group: list[Block] = []
    for block in blocks:
        is_nested = any(each in group for each in block.ancestors())
        length = sum(len(each.text) for each in (*group, block))
        if group and length > (SIZES[-1] if is_nested else size):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def pieces_of(text: str, size: int) -> Iterator[Piece]:
    """Each has the headings and parent items of its passages. A long paragraph is cut between sentences."""
    outline = Outline(text)
    for group in _groups(own_passages(outline), size):
        lines = outline.span(group[0])[0], outline.span(group[-1])[1]
        if len(group[0].text) <= SIZES[-1]:
            yield Piece(excerpt(outline, group).strip("\r\n") + "\n", *lines)
            continue
        trail = excerpt(outline, group[0].ancestors())
        yield from (Piece(f"{trail}{part}\n", *lines) for part in re.findall(_SENTENCES, group[0].text))
