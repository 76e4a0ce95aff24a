"""Markdown as it reads: plain text with stretches of emphasis. Nothing in it is a link, a picture or HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from memlight.api.memory import PageLine, Style
from memlight.engine.text.keys import Key, masked_with
from memlight.engine.text.outline import Block, BlockKind, Outline, split_lead

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HAS_MARKUP = r"[*_`\[\\~]"
# As in 2*3*4 or __init__.py, where Markdown would swallow signs that mean something.
_SIGNS_IN_A_WORD = r"(?a)\w\*+\w|_\.\w"
_LONGEST_RENDERED = 4000
_STYLES = {"strong": Style.STRONG, "em": Style.EMPHASIS, "s": Style.STRUCK}
_Stretch = tuple[str, Style | None]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("strikethrough")
        .disable(["entity", "autolink", "escape"])
    )


def _stretches(text: str) -> Iterator[_Stretch]:
    """An address is shown after its words, since the agent reads it too."""
    if len(text) > _LONGEST_RENDERED or not re.search(_HAS_MARKUP, text) or re.search(_SIGNS_IN_A_WORD, text):
        yield text, None
        return
    styles, address = list[Style](), ""
    for token in _parser().parseInline(text)[0].children or ():
        target = " ".join(str(token.attrs[name]) for name in ("href", "src", "title") if name in token.attrs)
        if token.tag in _STYLES:
            styles = [*styles, _STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
        elif token.type == "link_open":
            address = target
        elif token.type in ("link_close", "image"):
            yield from ((token.content, None), (f" ({' '.join((target or address).split())})", Style.ASIDE))
        else:
            style = Style.CODE if token.type == "code_inline" else next(reversed(styles), None)
            yield token.content or " " * token.type.endswith("break"), style


def _cells(row: str) -> str:
    return "  ·  ".join(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|")))


def plain(text: str, kind: BlockKind = BlockKind.TEXT) -> str:
    """A passage's text in one line, without the signs of Markdown."""
    line = " ".join((_cells(text) if kind is BlockKind.ROW else text).split())
    return (
        line
        if kind is BlockKind.CODE
        else "".join(f"~~{words}~~" if style is Style.STRUCK else words for words, style in _stretches(line))
    )


def shown_passage(block: Block, keys: Sequence[Key]) -> str:
    """A passage in one line, after its headings. `keys` are its file's, since a label may be outside it."""
    heading = (plain(masked_with(step, keys)) for step in block.trail[-2:])
    return " › ".join((*heading, plain(masked_with(block.text, keys), block.kind)))


def _line(lead: str, text: str, whole: Style | None = None) -> PageLine:
    spans, shown = [], lead
    for words, style in _stretches(text):
        spans += [(len(shown), len(shown) + len(words), style)] if style else []
        shown += words
    return PageLine(shown, ((0, len(shown), whole), *spans) if whole else tuple(spans))


def _as_written(text: str, style: Style) -> PageLine:
    return PageLine(text, ((0, len(text), style),))


def _rendered(block: Block, line: str, *, is_first: bool) -> PageLine | None:
    indent, marker, text = split_lead(line)
    if block.kind is BlockKind.FENCE:
        return None
    if block.kind in (BlockKind.CODE, BlockKind.METADATA):
        return _as_written(line, Style.CODE if block.kind is BlockKind.CODE else Style.ASIDE)
    if block.level:
        return _line("", re.sub(r"\s+#+$", "", text), Style.TITLE if block.level == 1 else Style.HEADING)
    if block.kind in (BlockKind.TABLE, BlockKind.ROW):
        return _line("", _cells(line), Style.STRONG if block.kind is BlockKind.TABLE else None)
    if is_first and block.kind is BlockKind.ITEM:
        box = re.search(r"\[([ xX])\]", marker)
        sign = ("☐" if box[1] == " " else "☑") if box else marker.strip() if marker[:1].isdigit() else "•"
        marker = f"{sign}  "
    return _line(indent.expandtabs(4).replace(" ", "  ").replace(">", "│") + marker, text)


def page_of(outline: Outline) -> dict[int, PageLine | None]:
    """How each line reads, by its number. None stands for one that is only markup, such as a table's rule."""
    if outline.numbers[-1] < len(outline.lines):  # lone carriage returns leave lines without a number
        return {}
    page: dict[int, PageLine | None] = {}
    for block in outline.blocks:
        for index in block.lines:
            line = outline.meant[index].rstrip("\r\n")
            page[index + 1] = _rendered(block, line, is_first=index == block.lines.start)
        if block.closer is not None:
            page[block.closer + 1] = None
    return page
