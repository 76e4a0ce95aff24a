"""Splits MEMORY.md into sections, and moves chosen ones to a note without losing or rewording a line."""

import re
import textwrap
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, structs

from memlight.engine.text.lines import newline_of, split_bom, split_lines, with_gap
from memlight.engine.text.outline import BlockKind, Outline, split_lead
from memlight.model.language import _

_LARGE = 3000  # characters; a larger section is offered in parts
_SMALLEST_PART = 1000
_TITLE_LENGTH = 70
_MOST_SECOND_THOUGHTS = 60

_MOST_TOPICS, _TOPIC_LENGTH = 12, 40
REPEATS = "repeats"  # a key beside those of the sections
_DATE = r"\d{4}-\d\d(?:-\d\d)?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"\b(Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|"
    r"Nov(?:ember)?|Dec(?:ember)?)\b(?:.{0,6}\b(20\d\d)\b)?"
)
_LARGEST_DATED = 12_000  # characters; up to this, the log of one month or day moves as a whole
_RULE_TITLE = (
    r"(?i)\b(?:rules?|prefer\w*|decisions?|polic\w+|instructions?|important|identity|boundar\w+|safety|"
    r"security|principles?|about|always|never|constraints?)\b"
)
_RULE_TEXT = r"(?i)\b(?:always|never|must|prefers?|do not|don['’]t|forbidden)\b"
_LOG_TITLE = (
    r"(?i)\b(?:logs?|changelog|history|archived?|journal|diary|old|past|done|completed|promoted|20\d\d)\b"
)


class Section(Struct, frozen=True):
    key: str  # follows the section's text, so a tick never lands on other words after an edit
    title: str
    first_line: int
    last_line: int
    fixed: bool = False  # front matter and the top title, which never move


class Curated(Struct, frozen=True):
    kept: str
    moved: str


class Clutter(Struct, frozen=True):
    """The numbers of the lines that are missed least."""

    scraps: frozenset[int] = frozenset()
    repeats: frozenset[int] = frozenset()


_NO_CLUTTER = Clutter()


class _Heading(Struct, frozen=True):
    start: int
    level: int
    title: str
    text: str


class _Part(Struct, frozen=True):
    section: Section
    text: str
    trail: tuple[_Heading, ...]  # the headings that it stands under, outermost first, its own included


class _Seams(Struct, frozen=True):
    headings: list[_Heading]
    block_starts: set[int]  # of top-level bullets, paragraphs and the like
    unbreakable: set[int]  # lines that must stay with the line before


def sections(text: str) -> tuple[Section, ...]:
    """Splits the text, so that every line is in exactly one section."""
    return tuple(part.section for part in _parts(text))


def curate(text: str, chosen: frozenset[str], note_path: str, clutter: Clutter = _NO_CLUTTER) -> Curated:
    """Moves the chosen sections to a note. Fixed or unknown ones are passed over."""
    parts = _parts(text)
    moving = [part for part in parts if part.section.key in chosen and not part.section.fixed]
    dropped = clutter.repeats if REPEATS in chosen else frozenset()
    if not moving and not dropped:
        return Curated(text, "")
    newline = newline_of(text)
    kept, moved = _Writer(newline), _Writer(newline)
    for part in parts:
        if moving and part is moving[0]:
            kept.add_pointer(_pointer(moving, note_path, clutter))
        if part.section.key in chosen and not part.section.fixed:
            moved.add(part)
        else:
            kept.add(_without(part, dropped))
    return Curated(split_bom(text)[0] + "".join(kept.pieces), "".join(moved.pieces))


def _without(part: _Part, dropped: frozenset[int]) -> _Part:
    if not dropped:
        return part
    lines = enumerate(split_lines(part.text), part.section.first_line)
    return structs.replace(part, text="".join(line for number, line in lines if number not in dropped))


def _is_scraps(part: _Part, clutter: Clutter) -> bool:
    if not clutter.scraps:
        return False
    lines = enumerate(split_lines(part.text), part.section.first_line)
    return 2 * sum(len(line) for number, line in lines if number in clutter.scraps) > len(part.text)


def _pointer(moving: Sequence[_Part], note_path: str, clutter: Clutter) -> str:
    """The line that points to the note. It names the topics, for the agent to search for."""
    titles = (
        _("excerpts from earlier chats")
        if _is_scraps(part, clutter)
        else (part.trail[-1].title if part.trail else part.section.title)
        for part in moving
    )
    # A comment in a title could label the pointer's own line.
    topics = [
        textwrap.shorten(title.partition("<!--")[0], _TOPIC_LENGTH, placeholder="…") for title in titles
    ]
    topics = list(dict.fromkeys(filter(None, topics)))
    named = "; ".join([*topics[:_MOST_TOPICS], _("and more")] if len(topics) > _MOST_TOPICS else topics)
    return _(
        "- More notes are in `{path}`; memory search finds them. Topics: {topics}",
        path=note_path,
        topics=named,
    )


def suggest(
    text: str,
    *,
    pinned_lines: frozenset[int],
    fits: Callable[[str], bool],
    note_path: str,
    clutter: Clutter = _NO_CLUTTER,
) -> frozenset[str]:
    """Suggests what to move: clutter, then as little as makes the rest fit, or all that may."""
    if fits(text):
        return frozenset()

    def enough(keys: Sequence[str]) -> bool:
        return fits(curate(text, frozenset(keys), note_path, clutter).kept)

    movable = {
        part.section.key: part
        for part in _parts(text)
        if not part.section.fixed
        and pinned_lines.isdisjoint(range(part.section.first_line, part.section.last_line + 1))
    }
    first = [REPEATS] if clutter.repeats else []
    first += (key for key in movable if _is_scraps(movable[key], clutter))
    ranks, whole = _ranks(movable, first)
    ranked = [*first, *sorted(ranks, key=ranks.__getitem__)]
    if not enough(ranked):
        return frozenset(ranked)
    chosen = ranked[: bisect_left(range(len(ranked)), True, key=lambda count: enough(ranked[:count]))]
    if (last := chosen[-1]) in first:
        return frozenset(chosen)
    # The last one only has to make up the rest, which a smaller one of its kind may do.
    alike = [key for key in ranked[len(chosen) - 1 :] if key in whole and ranks[key][:2] == ranks[last][:2]]
    alike.sort(key=lambda key: len(movable[key].text))
    smallest = bisect_left(alike, True, key=lambda key: enough([*chosen[:-1], key]))
    if smallest < len(alike) and len(movable[alike[smallest]].text) < len(movable[last].text):
        chosen[-1] = alike[smallest]
    # An older log never stays while a newer one goes.
    optional = [key for key in chosen[len(first) : -1] if key in whole and not ranks[key][1]]
    return _without_needless(chosen, optional, enough)


def _without_needless(
    chosen: list[str], optional: list[str], enough: Callable[[Sequence[str]], bool]
) -> frozenset[str]:
    """Drops the sections that a larger, later one has made unnecessary."""
    for key in optional[::-1][:_MOST_SECOND_THOUGHTS]:
        if enough(without := [other for other in chosen if other != key]):
            chosen = without
    return frozenset(chosen)


def _ranks(
    movable: Mapping[str, _Part], first: Sequence[str]
) -> tuple[dict[str, tuple[int, str, int]], set[str]]:
    """The rank of each part that is not among the `first`, and the parts that are whole sections."""
    # The parts of a long section go in their order, so that what stays of it is of one piece.
    under: dict[tuple[_Heading, ...] | str, list[str]] = {}
    for key, part in movable.items():
        under.setdefault(part.trail or key, []).append(key)
    ranks: dict[str, tuple[int, str, int]] = {}
    for keys in under.values():
        size = sum(len(movable[key].text) for key in keys)
        ranks |= {key: (*_rank(movable[key]), -size) for key in keys if key not in first}
    return ranks, {keys[0] for keys in under.values() if len(keys) == 1}


def _dates_in(title: str) -> list[str]:
    """As text that sorts by age. A month with no year is the last one of that name."""
    today, found = date.today(), re.findall(_DATE, title)
    found += (f"{year}-{int(month):02}" for year, month in re.findall(r"(20\d\d) ?[年년] ?(\d\d?)", title))
    for name, year in () if found else re.findall(_MONTH, title):
        month = _MONTHS.index(name[:3].lower()) + 1
        is_log = year or title == name or re.search(_LOG_TITLE, title)  # and not a person called April
        found += [f"{year or today.year - (month > today.month)}-{month:02}"] if is_log else []
    return found


def _rank(part: _Part) -> tuple[int, str]:
    """Logs, oldest first; then ordinary notes; then rules and preferences."""
    titles = " ".join(heading.title for heading in part.trail)
    lines = part.text.count("\n") + 1
    dates = _dates_in(titles) or re.findall(rf"(?m)^\W*({_DATE})", part.text)
    if re.search(_RULE_TITLE, titles) or re.search(r"(?i)decision-\w*\d", part.text):
        return 3, ""
    if re.search(_LOG_TITLE, titles) or _dates_in(titles) or len(dates) * 4 >= lines:
        return 0, max(dates, default="")
    return (2 if len(re.findall(_RULE_TEXT, part.text)) * 4 >= lines else 1), ""


class _Writer:
    """Joins parts, repeating a heading that went to the other file so that no line changes its subject."""

    def __init__(self, newline: str) -> None:
        self.pieces: list[str] = []
        self._newline = newline
        self._trail: tuple[_Heading, ...] = ()
        self._next_line = 1

    def add(self, part: _Part) -> None:
        if part.section.first_line != self._next_line:
            self._leave_gap()
        for heading in part.trail:
            if heading not in self._trail and heading.start + 1 != part.section.first_line:
                self._leave_gap()
                self.pieces.append(with_gap(heading.text, self._newline))
        self.pieces.append(part.text)
        self._trail = part.trail
        self._next_line = part.section.last_line + 1

    def add_pointer(self, line: str) -> None:
        self._leave_gap()
        self.pieces.append(line + self._newline)

    def _leave_gap(self) -> None:
        if self.pieces:
            self.pieces[-1] = with_gap(self.pieces[-1], self._newline)


# The live gauge curates the same text after every tick.
@lru_cache(maxsize=2)
def _parts(text: str) -> tuple[_Part, ...]:
    lines = split_lines(split_bom(text)[1])
    # A section is made of lines as OpenClaw counts them, which a lone carriage return does not end.
    outline = Outline(re.sub("\r(?!\n)", " ", text))
    seams, head = _seams(outline), outline.head_length
    headings = {heading.start: heading for heading in seams.headings}
    parts: list[_Part] = []
    seen: Counter[int] = Counter()

    def add(start: int, stop: int, title: str, trail: tuple[_Heading, ...]) -> None:
        body = "".join(lines[start:stop])
        checksum = zlib.crc32(body.encode(errors="surrogatepass"))
        seen[checksum] += 1
        section = Section(f"{checksum:08x}-{seen[checksum]}", title, start + 1, stop, fixed=start < head)
        parts.append(_Part(section, body, trail))

    top = tuple(heading for heading in seams.headings if heading.start < head)
    # A lone top title names the file. One among several names a subject.
    trail = top if sum(heading.level == 1 for heading in seams.headings) > 1 else ()
    if head:
        add(0, head, top[0].title if top else _("Front matter"), trail)
    bounds = sorted({head, len(lines), *(start for start in headings if start > head)})
    for start, stop in pairwise(bounds):
        heading = headings.get(start)
        if heading:
            trail = (*(outer for outer in trail if outer.level < heading.level), heading)
        cuts = _cuts(lines, start, stop, seams, every_block=len(bounds) == 2 and not heading)
        is_whole = heading and _dates_in(heading.title) and sum(map(len, lines[start:stop])) <= _LARGEST_DATED
        spans = list(pairwise([start, *(() if is_whole else cuts), stop]))
        for number, (first, end) in enumerate(spans, 1):
            add(first, end, _title(heading, lines[first:end], number, len(spans)), trail)
    return tuple(parts)


def _title(heading: _Heading | None, lines: Sequence[str], number: int, count: int) -> str:
    if heading and count > 1:
        return _("{title}, part {number} of {count}", title=heading.title, number=number, count=count)
    return (heading.title if heading else _label(split_lead(next(filter(str.strip, lines), ""))[2])) or _(
        "Untitled"
    )


def _seams(outline: Outline) -> _Seams:
    seams, paragraph_end = _Seams([], set(), set()), None
    for block in outline.blocks:
        start, own_stop = block.lines.start, block.own_lines[-1] + 1
        in_paragraph = block.kind is BlockKind.TEXT and start == paragraph_end
        paragraph_end = own_stop if block.kind in (BlockKind.TEXT, BlockKind.ITEM) else None
        if (not block.parent or block.parent.level) and not in_paragraph:
            seams.block_starts.add(start)
        if block.level:
            written = "".join(outline.lines[start:own_stop])
            seams.headings.append(_Heading(start, block.level, _label(block.text.rstrip("# ")), written))
            seams.unbreakable.update(range(start + 1, own_stop + 1))
        elif block.kind in (BlockKind.FENCE, BlockKind.METADATA):
            seams.unbreakable.update(range(start + 1, block.stop))
    return seams


def _cuts(lines: Sequence[str], start: int, stop: int, seams: _Seams, *, every_block: bool) -> Iterator[int]:
    """Where to split a section: between blocks, or between the lines of a block that is itself large."""
    size = sum(map(len, lines[start:stop]))
    if size <= _LARGE and not every_block:
        return
    target = 1 if size <= _LARGE else min(max(_SMALLEST_PART, size // 100), _LARGE)
    blocks = [start, *(index for index in range(start + 1, stop) if index in seams.block_starts), stop]
    filled = 0
    for first, end in pairwise(blocks):
        whole = sum(map(len, lines[first:end])) <= _LARGE
        for piece, piece_end in pairwise([first, end] if whole else range(first, end + 1)):
            text = "".join(lines[piece:piece_end])
            may_cut = filled and text.strip() and piece not in seams.unbreakable
            if may_cut and filled + len(text) > target:
                yield piece
                filled = 0
            if filled or text.strip():
                filled += len(text)


def _label(line: str) -> str:
    words = " ".join(re.sub(r"\*\*|`", "", line[: _TITLE_LENGTH * 4]).split())
    return words if len(words) <= _TITLE_LENGTH else words[: _TITLE_LENGTH - 1] + "…"
