"""What an earlier text has that is gone now, and putting chosen parts of it back."""

import re
from collections.abc import Iterable, Sequence, Set

from msgspec import Struct

from memlight.engine.text.lines import append_block, replace_lines, scan_fences, split_bom, split_lines
from memlight.model.patterns import compile_later

_WORD = compile_later(r"\w")
_HEADING = compile_later(r"#{1,6}\s")


class LostPart(Struct, frozen=True):
    key: str
    title: str
    heading: str  # the line that it stood under, if any
    body: str


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in split_bom(text)[1].replace("\r\n", "\n").replace("\r", "\n").split("\n")}


def is_statement(line: str) -> bool:
    """Whether a stripped line says something: headings, rules and blank lines do not."""
    return bool(_WORD.search(line)) and not _HEADING.match(line)


def statements(text: str) -> set[str]:
    return set(filter(is_statement, lines_of(text)))


def _headings(lines: Sequence[str]) -> list[int]:
    fenced = scan_fences(lines)[0]
    return [index for index, line in enumerate(lines) if _HEADING.match(line) and index not in fenced]


def lost_parts(earlier: str, lost: Set[str]) -> list[LostPart]:
    """Each section that has some of the `lost` lines, less the lines that have survived."""
    from memlight.engine.text.sections import sections

    earlier = re.sub("\r(?!\n)", "\n", earlier)
    lines = split_lines(split_bom(earlier)[1])
    headings, fenced = _headings(lines), scan_fences(lines)[0]
    survivors = statements(earlier) - lost
    parts = []
    for section in sections(earlier):
        span = range(section.first_line - 1, section.last_line)
        if not any(lines[index].strip() in lost for index in span):
            continue
        above = max((index for index in headings if index <= span.start), default=None)
        # Fenced code means nothing in pieces, so it comes back whole.
        kept = (i for i in span if i != above and (i in fenced or lines[i].strip() not in survivors))
        body = "".join(lines[index] for index in kept).strip("\r\n") + "\n"
        parts.append(
            LostPart(section.key, section.title, "" if above is None else lines[above].strip(), body)
        )
    return parts


def put_back(text: str, parts: Iterable[LostPart]) -> str:
    """Only adds lines: each part goes under its heading where that still stands, else at the end."""
    for part in parts:
        lines = split_lines(split_bom(text)[1])
        headings = _headings(lines)
        own = next((index for index in headings if lines[index].strip() == part.heading), None)
        if own is None:
            text = append_block(text, f"{part.heading}\n\n{part.body}".lstrip("\n"))
        elif own == headings[-1]:
            text = append_block(text, part.body)
        else:
            following = headings[headings.index(own) + 1]
            gap = "\n" if lines[following - 1].strip() else ""
            text = replace_lines(text, following + 1, following + 1, f"{gap}{part.body}\n{lines[following]}")
    return text
