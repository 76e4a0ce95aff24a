"""Passages that say again what the same file has said before, under the same trail."""

from memlight.engine.text.outline import Block, BlockKind, Outline

# A shorter one, such as "Status: open", may well be meant twice.
_SHORTEST = 30


def may_have_repeats(text: str) -> bool:
    """Whether repeats are possible: a quick test that spares most files their outline."""
    lines = (" ".join(line.lstrip(" \t>-*+•").split()).casefold() for line in text.splitlines())
    long = [line for line in lines if len(line) >= _SHORTEST]
    return len(set(long)) < len(long)


def repeats(outline: Outline) -> list[Block]:
    """All copies but the first. None where lone carriage returns leave passages without a line number."""
    if outline.numbers[-1] < len(outline.lines):
        return []
    seen, found = set(), []
    for block in outline.blocks:
        if (
            block.kind not in (BlockKind.ITEM, BlockKind.TEXT)
            or len(block.text) < _SHORTEST
            or block.children
        ):
            continue
        if block.text.startswith("|"):  # of a table that lacks its rule
            continue
        # Before a sum, the bullet may be its sign.
        sign = "" if block.text[0].isalpha() else block.lead.strip()
        # Two sections with one heading, such as "Today", may be about different things.
        said = (block.parent, sign, block.identity[1].casefold())
        if said in seen:
            found.append(block)
        seen.add(said)
    return found
