"""The one reader of Markdown: a file's passages, each with its text, its trail and its lines."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING

from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.lines import line_numbers, split_bom, written_lines
from memlight.model.lazy import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_QUOTED = r"[ \t>]*"
_BULLET = r"(?:[-*+•◦▪‣][ \t]+|[-*+]$)"
_MARKER = r"(?:(?:#{1,6}|(?:[-*+–—]|\d{1,3}[.)])(?:[ \t]+\[[ xX]\])?)(?:\s+|$)|[•◦▪‣·][ \t]*)?"
# Such a title names the file. Any other, such as a person's name, is the subject of what follows.
_FILE_TITLE = r"(?i)\bmemor(?:y|ies)\b|^user\b|^\d{4}-\d\d-\d\d|记忆|記憶|기억|메모리"
# Above a list, a line in bold or one that ends in a colon says whom or what the list is about.
_LIST_LABEL = r"(\*\*|__).+\1|.+[:：][*_]*"
_NARROWEST_MARGIN, _MARGIN_VARIES_BY = 60, 20
_LEAVES_SENTENCE_OPEN = r"(?:,|\b(?:an?|and|but|of|or|the))$"


class BlockKind(StrEnum):
    TITLE = "title"
    HEADING = "heading"
    ITEM = "item"
    TEXT = "text"
    ROW = "row"
    CODE = "code"
    TABLE = "table"  # its header, with the rows as children
    FENCE = "fence"  # its opening line, with the code as children
    METADATA = "metadata"  # a comment, or a line of front matter


_PASSAGES = (BlockKind.ITEM, BlockKind.TEXT, BlockKind.ROW, BlockKind.CODE)
Identity = tuple[tuple[str, ...], str]


@dataclass(eq=False, slots=True)
class Block:
    """A passage, or something that passages stand under. Its lines are indexes into `Outline.lines`."""

    kind: BlockKind
    lines: range  # those that hold its own text
    lead: str  # the indent, bullet or hashes before the text
    text: str
    trail: tuple[str, ...]  # the headings, list labels and parent items above it, outermost first
    parent: "Block | None" = field(repr=False)
    level: int = 0  # of a heading
    closer: int | None = None  # the line that underlines a heading or a table's header, or closes a fence
    children: list["Block"] = field(default_factory=list, repr=False)

    @property
    def is_passage(self) -> bool:
        return self.kind in _PASSAGES

    @property
    def identity(self) -> Identity:
        return self.trail, " ".join(self.text.split())

    @property
    def key(self) -> str:
        """A short name for its identity."""
        return hashlib.sha256(ascii(self.identity).encode()).hexdigest()[:16]

    @property
    def own_lines(self) -> list[int]:
        return [*self.lines] if self.closer is None else [*self.lines, self.closer]

    def family(self) -> Iterator["Block"]:
        """The block, and all that is nested in it."""
        yield self
        for child in self.children:
            yield from child.family()

    def ancestors(self) -> Iterator["Block"]:
        """The blocks that it stands under, innermost first."""
        block = self.parent
        while block:
            yield block
            block = block.parent

    @property
    def stop(self) -> int:
        """The index after the last line of all that is nested in it."""
        return max(self.own_lines[-1] + 1, self.children[-1].stop if self.children else 0)


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a block. People nest by indent where Markdown does not, as below "•" or "1."."""

    indent: int
    marker: str  # the hashes, bullet, number or checkbox before the text
    text: str
    is_heading: bool
    is_fenced: bool
    is_wrapped: bool  # it carries on the line above
    is_underlined: bool


class Outline:
    """A parsed Markdown file. `bom` and `lines`, joined, are the text again."""

    def __init__(self, text: str, meant: str | None = None) -> None:
        """`meant` has the same lines as `text`, with any bytes of another encoding decoded."""
        self.bom, body = split_bom(text)
        self.lines = written_lines(body)
        self.numbers = line_numbers(self.lines)
        self.meant = self.lines if meant is None else written_lines(split_bom(meant)[1])
        reader = _Reader(self.meant)
        self.blocks = reader.read()
        self.front_matter = reader.front_matter  # how many lines it takes
        self.open_fence = reader.open_fence  # what would close a fence that the text ends in

    @classmethod
    def of_bytes(cls, raw: bytes) -> "Outline":
        """Parses a file. Lines keep their bytes, unless none is readable, as in UTF-16."""
        text, utf8 = raw.decode("utf-8", "surrogateescape"), as_utf8(raw)
        if utf8 == raw:
            return cls(text)
        meant = utf8.decode()
        same_lines = b"\0" not in raw and len(written_lines(text)) == len(written_lines(meant))
        return cls(text, meant) if same_lines else cls(meant)

    @property
    def text(self) -> str:
        return self.bom + "".join(self.lines)

    @property
    def passages(self) -> list[Block]:
        return [block for block in self.blocks if block.is_passage]

    @property
    def head_length(self) -> int:
        """How many lines the front matter and the top heading take, with the blank lines after them."""
        end = self._after_blanks(self.front_matter)
        top = next((block for block in self.blocks if block.lines.start == end), None)
        # A heading that names a decision belongs to that record.
        if top and top.level == 1 and not re.search(r"(?i)decision-\w*\d", top.text):
            return self._after_blanks(top.own_lines[-1] + 1)
        return end if self.front_matter else 0

    def _after_blanks(self, index: int) -> int:
        while index < len(self.lines) and not self.lines[index].strip():
            index += 1
        return index

    def span(self, block: Block) -> tuple[int, int]:
        """The numbers of the first and last line of its own text, as OpenClaw counts them."""
        return self.numbers[block.lines.start], self.numbers[block.lines.stop - 1]

    def at(self, first: int, last: int | None = None) -> list[Block]:
        """The blocks with text in the lines of these numbers."""
        spans = ((block, *self.span(block)) for block in self.blocks)
        return [block for block, start, end in spans if start <= (last or first) and first <= end]

    @lazy
    def _owners(self) -> dict[int, Block]:
        return {index: block for block in self.blocks for index in block.own_lines}

    def line(self, index: int) -> Line:
        indent, marker, text = split_lead(self.meant[index])
        block = self._owners.get(index)
        kinds = [each.kind for each in (block, block.parent) if each] if block else []
        underlined = bool(block and block.level and block.closer and not marker)
        return Line(
            indent=len(indent.expandtabs(4)),
            marker=marker,
            text=text,
            is_heading=marker.startswith("#") or underlined,
            is_fenced=BlockKind.FENCE in kinds,
            is_wrapped=bool(block and block.is_passage and index > block.lines.start and not marker),
            is_underlined=underlined,
        )

    def written(self, block: Block) -> str:
        """Its own lines as they stand in the file, without the last line end."""
        return "".join(self.lines[block.lines.start : block.lines.stop]).rstrip("\r\n")

    def stripped(self, block: Block) -> list[str]:
        """Its own lines as they were meant, without the space around each."""
        return [self.meant[index].strip() for index in block.lines]

    @lazy
    def pins(self) -> dict[Block, str]:
        """A short name for each block that holds while the block stays as it is, on whichever line.

        It covers an item's children, which go with it, and how many blocks have the same identity.
        """
        pins = {}
        counts, seen = Counter(block.identity for block in self.blocks), Counter[Identity]()
        for block in self.blocks:
            seen[identity := block.identity] += 1
            nested = [each.text for each in block.family()] if block.is_passage else []
            digest = hashlib.sha256(ascii((identity, nested[1:])).encode()).hexdigest()[:12]
            pins[block] = digest if counts[identity] == 1 else f"{digest}-{seen[identity]}-{counts[identity]}"
        return pins


def split_lead(line: str) -> tuple[str, str, str]:
    """The indent with any quote signs, the hashes, bullet, number or checkbox, and the text after them."""
    indent = _prefix(_QUOTED, line)
    marker = _prefix(_MARKER, line[len(indent) :])
    return indent, marker, line[len(indent) + len(marker) :].rstrip()


def readable_lines(raw: bytes) -> list[str]:
    """The decoded lines of a file, at the indexes that they have in its outline, without parsing it."""
    return written_lines(split_bom(as_utf8(raw).decode())[1])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    return parser.enable("table").disable(["inline", "text_join", "reference"])


def _prefix(pattern: str, line: str) -> str:
    found = re.match(pattern, line)
    return found[0] if found else ""


def _front_matter_length(lines: Sequence[str]) -> int:
    # Without a key on the second line, the dashes are a horizontal rule.
    if len(lines) < 2 or lines[0].rstrip() not in ("---", "+++") or not re.match(r"\w[\w -]*[:=]", lines[1]):
        return 0
    closers = (lines[0].rstrip(), "...")
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in closers), 0)


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether a paragraph is prose that was broken at a margin."""
    widths = [len(line) for line in lines[:-1]]
    return (
        len(lines) > 2
        and min(widths) >= max(_NARROWEST_MARGIN, max(widths) - _MARGIN_VARIES_BY)
        and lines[-1].rstrip().endswith((".", "!", "?", ":"))
        and any(line[:1].islower() for line in lines[1:])
    )


def _carries_on(first: str, above: str, line: str) -> bool:
    """Whether a line continues the one above. It takes a plain sign: agents write a fact a line."""
    hangs = len(_prefix(_QUOTED, line)) > len(_prefix(_QUOTED, first))
    mid_sentence = len(above) >= _NARROWEST_MARGIN and re.search(_LEAVES_SENTENCE_OPEN, above.rstrip()[-9:])
    return hangs or bool(mid_sentence and line.lstrip(" \t>")[:1].islower())


class _Reader:
    """Turns markdown-it's tokens into blocks. No line belongs to two of them."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = [line.rstrip("\r\n") for line in lines]
        self.front_matter = _front_matter_length(self._lines)
        self.open_fence = ""
        self._blocks: list[Block] = []
        self._headings: list[Block] = []
        self._items: list[Block] = []  # those that are open, outermost first

    def read(self) -> list[Block]:
        for index in range(1, self.front_matter - 1):
            self._add(BlockKind.METADATA, range(index, index + 1))
        source = "\n" * self.front_matter + "".join(f"{line}\n" for line in self._lines[self.front_matter :])
        for token in _parser().parse(source):
            if token.type == "list_item_close":
                self._items.pop()
            elif token.map:
                self._take(token, range(*token.map))
        return self._blocks

    def _take(self, token: "Token", lines: range) -> None:
        match token.type:
            case "list_item_open":
                self._items.append(self._add(BlockKind.ITEM, lines[:1], self._list_label()))
            case "heading_open":
                self._heading(token, lines)
            case "paragraph_open":
                self._paragraph(lines)
            case "fence":
                self._fence(token, lines)
            case "table_open":
                table = self._add(BlockKind.TABLE, lines[:1])
                table.closer = lines[1]
                self._each_line(BlockKind.ROW, lines[2:], table)
            case "html_block" if re.fullmatch(r"(?s)\s*<!--.*-->\s*", token.content):
                self._add(BlockKind.METADATA, lines)
            case "html_block":
                self._each_line(BlockKind.TEXT, lines)
            case "code_block":
                self._each_line(BlockKind.CODE, lines)

    def _list_label(self) -> Block | None:
        """The label that an outermost item, added now, would stand under."""
        if self._items or not self._blocks:
            return None
        above = [each for each in (self._blocks[-1], *self._blocks[-1].ancestors()) if not each.level]
        labels = (each for each in above[-1:] if each.kind is BlockKind.TEXT)
        return next((each for each in labels if re.fullmatch(_LIST_LABEL, each.text)), None)

    def _add(self, kind: BlockKind, lines: range, parent: Block | None = None) -> Block:
        """Adds a block. What begins on an item's own line, as in "- 24. Dezember", is its text."""
        if self._blocks and (block := self._blocks[-1]).lines.start == lines.start:
            block.lines = lines
        else:
            parent = parent or next(reversed(self._items or self._headings), None)
            named = parent and parent.kind in (BlockKind.HEADING, BlockKind.ITEM, BlockKind.TEXT)
            trail = () if not parent else (*parent.trail, parent.identity[1]) if named else parent.trail
            block = Block(kind, lines, "", "", trail, parent)
            self._blocks.append(block)
            if parent:
                parent.children.append(block)
        first, *others = self._lines[lines.start : lines.stop]
        block.lead = _prefix(_LEADS.get(block.kind, _QUOTED), first)
        rest = (line.lstrip(" \t>") for line in others)
        block.text = "\n".join([first[len(block.lead) :], *rest]).rstrip()
        return block

    def _each_line(self, kind: BlockKind, lines: range, parent: Block | None = None) -> None:
        for index in lines:
            if self._lines[index].strip():
                self._add(kind, range(index, index + 1), parent)

    def _heading(self, token: "Token", lines: range) -> None:
        underlined = not token.markup.startswith("#")
        words = lines[:-1] if underlined else lines
        # A rule straight below a few sentences was not meant to make a heading of them.
        if token.level or (underlined and (len(words) > 1 or self._lines[lines[0]].rstrip().endswith("."))):
            self._paragraph(words)
            return
        level = int(token.tag[1])
        self._headings = [outer for outer in self._headings if outer.level < level]
        is_first = all(block.kind is BlockKind.METADATA for block in self._blocks)
        heading = self._add(BlockKind.HEADING, words)
        heading.level, heading.closer = level, lines[-1] if underlined else None
        if is_first and level == 1 and re.search(_FILE_TITLE, heading.text):
            heading.kind = BlockKind.TITLE
        else:
            self._headings.append(heading)

    def _paragraph(self, lines: range) -> None:
        written = self._lines
        starts = [lines.start]
        for index in () if _is_wrapped(written[lines.start : lines.stop]) else lines[1:]:
            if not _carries_on(written[starts[-1]], written[index - 1], written[index]):
                starts.append(index)
        items = self._items
        for start, stop in zip(starts, [*starts[1:], lines.stop], strict=True):
            if start != lines.start:
                # A line that is not indented below an item is no part of it.
                indent = len(_prefix(_QUOTED, written[start]))
                self._items = [item for item in items if len(_prefix(_QUOTED, item.lead)) < indent]
            self._add(BlockKind.TEXT, range(start, stop))
        self._items = items

    def _fence(self, token: "Token", lines: range) -> None:
        fence = self._add(BlockKind.FENCE, lines[:1])
        code = lines[1 : 1 + token.content.count("\n")]
        if len(code) + 1 < len(lines):
            fence.closer = lines[-1]
        elif not token.level:
            self.open_fence = token.markup
        self._each_line(BlockKind.CODE, code, fence)


_LEADS = {
    BlockKind.ITEM: f"{_QUOTED}{_BULLET}?",
    BlockKind.TEXT: f"{_QUOTED}(?:[•◦▪‣][ \t]*)?",
    BlockKind.HEADING: r" *(?:#+(?:[ \t]+|$))?",
    BlockKind.CODE: r"[ \t]*",
}
