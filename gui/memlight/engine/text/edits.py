"""Edits to a Markdown text that leave every byte outside the edited passages alone."""

import re
from collections.abc import Collection, Iterable, Mapping

from memlight.engine.text.differences import changes
from memlight.engine.text.lines import (
    as_lines,
    ended,
    line_end_of,
    newline_of,
    split_bom,
    split_lines,
    with_gap,
)
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.model.visible import UNSEEN, visible

_NUMBER = r"\d{1,9}[.)][ \t]+"


def append_block(text: str, block: str) -> str:
    """Puts the block last, after a blank line and outside any fence that was left open."""
    newline, outline = line_end_of(text), Outline(text)
    body = "".join(outline.lines)
    if outline.open_fence:
        body = ended(body, newline) + outline.open_fence
    return outline.bom + with_gap(body, newline) + as_lines(block, newline)


def prepend_block(text: str, block: str) -> str:
    """Puts the block first, below any byte-order mark, front matter and top title."""
    newline, outline = line_end_of(text), Outline(text)
    head, rest = outline.lines[: outline.head_length], outline.lines[outline.head_length :]
    gap = newline if rest and rest[0].strip() else ""
    return outline.bom + with_gap("".join(head), newline) + as_lines(block, newline) + gap + "".join(rest)


def as_item(text: str, lead: str = "- ") -> str:
    """Makes a list item, within which no line can pass for a heading or swallow what follows."""
    return lead + text.replace("\n", "\n" + re.sub(r"[^\t>]", " ", lead))


def in_place_of(block: Block, typed: str) -> str:
    """The lines that say `typed` where the block stands. No character of `typed` is dropped."""
    lead = block.lead
    indent = lead[: len(lead) - len(lead.lstrip(" \t>"))]
    marker = lead[len(indent) :].strip()
    if block.kind is BlockKind.CODE:
        return typed if typed[0] in " \t" else as_item(typed, lead)
    typed = typed.strip()
    if block.level:
        return typed if re.match(r"#+[ \t]", typed) else lead + typed
    if marker and typed.startswith(f"{marker} "):
        return as_item(typed[len(marker) + 1 :], f"{indent}{marker} ")
    if block.kind is BlockKind.ITEM and not marker and (old := re.match(_NUMBER, block.text)):
        own = re.match(r"\d{1,3}[.)][ \t]+(?!\d+\.)", typed)  # and not a date, such as "5. 1. 2027"
        return as_item(typed[own.end() :], lead + own[0]) if own else as_item(typed, lead + old[0])
    return as_item(typed, lead)


def lines_to_remove(outline: Outline, blocks: Iterable[Block]) -> set[int]:
    """The lines of these blocks and of what is nested in them, with the blank lines among those."""
    removed: set[int] = set()
    for block in blocks:
        removed.update(index for each in block.family() for index in each.own_lines)
        removed.update(i for i in range(block.lines.start, block.stop) if not outline.lines[i].strip())
    return removed


def edited_lines(
    outline: Outline, removed: Collection[int] = (), rewritten: Mapping[Block, str] | None = None
) -> list[str]:
    """What stands in place of each of the outline's lines. Two gaps that come to meet become one."""
    lines = list(outline.lines)
    after_gap = False
    for index, line in enumerate(outline.lines):
        is_blank = not line.strip()
        if index in removed or (is_blank and after_gap and index - 1 in removed):
            lines[index] = ""
        else:
            after_gap = is_blank
    for block, text in (rewritten or {}).items():
        if block.lines.start in removed:
            continue
        last = outline.lines[block.lines.stop - 1]
        ending = last[len(last.rstrip("\r\n")) :]
        new = text and as_lines(text, ending or line_end_of(outline.text)).rstrip("\r\n") + ending
        lines[block.lines.start : block.lines.stop] = [new, *[""] * (len(block.lines) - 1)]
    return lines


def edited(
    outline: Outline, removed: Iterable[Block] = (), rewritten: Mapping[Block, str] | None = None
) -> str:
    """The text without the `removed` blocks, and with new lines in place of the `rewritten` ones."""
    return outline.bom + "".join(edited_lines(outline, lines_to_remove(outline, removed), rewritten))


def _unspelled(line: str, was: str) -> str:
    """Turns what the editor only spelled out, such as a lone carriage return, back into itself."""
    for letter in set(re.findall(UNSEEN, was.replace("\r\n", "\n"))):
        if visible(letter) not in was:
            line = line.replace(visible(letter), letter)
    return line


def with_draft(base: str, draft: str) -> str:
    """Applies a draft of `visible(base)`. Every line that it leaves as shown keeps its bytes."""
    bom, body = split_bom(base)
    lines, newline = split_lines(body), newline_of(base)
    shown = [visible(line).removesuffix("\n") for line in lines]
    typed = [line.removesuffix("\n") for line in split_lines(draft.replace("\r\n", "\n"))]
    for start, stop, first, end in reversed(list(changes(shown, typed))):
        was = "".join(lines[start:stop])
        lines[start:stop] = [_unspelled(line, was) + newline for line in typed[first:end]]
    return bom + "".join(
        (*(line if line.endswith("\n") else line + newline for line in lines[:-1]), *lines[-1:])
    )
