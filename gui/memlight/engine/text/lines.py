"""Text as people save it: its lines, and edits that leave every other byte alone.

A line ends at "\\n" only, as it does for OpenClaw's index, and lines count from 1.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from memlight.model.language import _
from memlight.model.work import Refused

BOM = "\ufeff"


def split_lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def written_lines(text: str) -> list[str]:
    """The lines that a person sees, which a lone carriage return ends too. They have no numbers."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text) if "\r" in text else split_lines(text)


def line_numbers(written: Sequence[str]) -> list[int]:
    """For each of the `written_lines`, the number of the line that it lies in."""
    return list(accumulate((line.endswith("\n") for line in written), initial=1))


def line_end_of(text: str) -> str:
    """As `newline_of`, unless most lines end in a lone carriage return."""
    return "\r" if text.count("\r") - text.count("\r\n") > text.count("\n") else newline_of(text)


def stripped_lines(text: str) -> set[str]:
    return {line.strip() for line in written_lines(split_bom(text)[1])}


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def split_bom(text: str) -> tuple[str, str]:
    return (BOM, text[1:]) if text.startswith(BOM) else ("", text)


def replace_passage(text: str, first: int, last: int, old: str, block: str) -> str:
    """Replaces `old`, some `written_lines` within these lines, and keeps whatever shares a line with it."""
    bom, body = split_bom(text)
    lines = written_lines(body)
    numbers, wanted = line_numbers(lines), written_lines(old)
    for start in range(len(lines)):
        found = lines[start : start + len(wanted)] if first <= numbers[start] <= last else []
        # `old` was read as OpenClaw reads it, with a stand-in for each broken character.
        if found and "".join(found).encode(errors="surrogateescape").decode(errors="replace") == old:
            newline = "\r" if old.endswith("\r") else line_end_of(text)
            return bom + "".join([*lines[:start], as_lines(block, newline), *lines[start + len(wanted) :]])
    raise Refused(_("The text has just changed. Check again."))


def with_gap(text: str, newline: str) -> str:
    """The text, ending in a blank line unless it is empty."""
    text = ended(text, newline)
    last_line = text[text.rfind(newline[-1], 0, -1) + 1 :]
    return text + newline if last_line.strip() else text


def ended(text: str, newline: str) -> str:
    """The text, ending in a line end unless it is empty."""
    return text + newline if text and not text.endswith(("\n", newline)) else text


def as_lines(block: str, newline: str) -> str:
    """The block with this line end throughout, and after its last line."""
    own = "\r" if line_end_of(block) == "\r" else "\n"
    lines = block.removeprefix(BOM).replace("\r\n", "\n").replace(own, "\n")
    return ended(lines, "\n").replace("\n", newline)


def line_ranges(lines: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return ", ".join(
        str(first) if first == last else _("{first} to {last}", first=first, last=last)
        for first, last in runs
    )
