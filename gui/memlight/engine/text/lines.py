"""Text as people save it: its lines, and edits that leave every other byte alone.

A line ends at "\\n" only, as it does for OpenClaw's index, and lines count from 1.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from memlight.model.language import _
from memlight.model.patterns import compile_later
from memlight.model.work import Refused

BOM = "\ufeff"

_FENCE = compile_later(r"([ \t>]*(?:[-*+] +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)


def split_lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def written_lines(text: str) -> list[str]:
    """The lines that a person sees, which a lone carriage return ends too. They have no numbers."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text) if "\r" in text else split_lines(text)


def line_numbers(written: Sequence[str]) -> list[int]:
    """For each of the `written_lines`, the number of the line that it lies in."""
    return list(accumulate((line.endswith("\n") for line in written), initial=1))


def _line_end(text: str) -> str:
    """As `newline_of`, unless most lines end in a lone carriage return."""
    return "\r" if text.count("\r") - text.count("\r\n") > text.count("\n") else newline_of(text)


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def split_bom(text: str) -> tuple[str, str]:
    return (BOM, text[1:]) if text.startswith(BOM) else ("", text)


def front_matter_length(lines: Sequence[str]) -> int:
    # Without a key on the second line, the dashes are a horizontal rule.
    if len(lines) < 2 or lines[0].rstrip() not in ("---", "+++") or not re.match(r"\w[\w -]*[:=]", lines[1]):
        return 0
    closers = (lines[0].rstrip(), "...")
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in closers), 0)


def head_length(lines: Sequence[str]) -> int:
    """How many lines the front matter and the top title take, with the blank lines after them."""

    def after_blanks(index: int) -> int:
        while index < len(lines) and not lines[index].strip():
            index += 1
        return index

    front = front_matter_length(lines)
    start = after_blanks(front)
    first, second = [*lines[start : start + 2], "", ""][:2]
    # A heading that names a decision belongs to that record.
    if not re.search(r"(?i)decision-\w*\d", first):
        if re.match(r" {0,3}#[ \t]", first):
            return after_blanks(start + 1)
        if re.match(r"\w", first) and re.fullmatch(r"=+\s*", second):
            return after_blanks(start + 2)
    return start if front else 0


def scan_fences(lines: Sequence[str]) -> tuple[set[int], str]:
    """The indexes of the lines that are fenced code, and what would close a fence that is left open."""
    fenced: set[int] = set()
    opener, nested = "", False
    for index, line in enumerate(lines):
        if nested and line[:1] not in " \t\r\n>":  # the bullet that held the fence has ended
            opener, nested = "", False
        fence = _FENCE.match(line)
        if opener or fence:
            fenced.add(index)
        if fence and not opener:
            opener, nested = fence[2], len(fence[1]) > 1
        elif fence and fence[2].startswith(opener) and not fence[3].strip():
            opener, nested = "", False
    return fenced, "" if nested else opener


def append_block(text: str, block: str) -> str:
    newline = _line_end(text)
    bom, body = split_bom(text)
    if closer := scan_fences(written_lines(body))[1]:
        body = _ended(body, newline) + closer
    return bom + with_gap(body, newline) + _as_lines(block, newline)


def prepend_block(text: str, block: str) -> str:
    """Puts the block first, below any byte-order mark, front matter and top title."""
    newline = _line_end(text)
    bom, body = split_bom(text)
    lines = written_lines(body)
    head = head_length(lines)
    gap = newline if head < len(lines) and lines[head].strip() else ""
    return (
        bom
        + with_gap("".join(lines[:head]), newline)
        + _as_lines(block, newline)
        + gap
        + "".join(lines[head:])
    )


def replace_lines(text: str, first: int, last: int, block: str) -> str:
    """Both ends are included. An empty block removes the lines."""
    bom, body = split_bom(text)
    lines = split_lines(body)
    if not 1 <= first <= last <= len(lines):
        raise ValueError(f"lines {first} to {last} are not among {len(lines)}")
    return bom + "".join(lines[: first - 1]) + _as_lines(block, newline_of(text)) + "".join(lines[last:])


def replace_passage(text: str, first: int, last: int, old: str, block: str) -> str:
    """Replaces `old`, some `written_lines` within these lines, and keeps whatever shares a line with it."""
    bom, body = split_bom(text)
    lines = written_lines(body)
    numbers, wanted = line_numbers(lines), written_lines(old)
    for start in range(len(lines)):
        found = lines[start : start + len(wanted)] if first <= numbers[start] <= last else []
        # `old` was read as OpenClaw reads it, with a stand-in for each broken character.
        if found and "".join(found).encode(errors="surrogateescape").decode(errors="replace") == old:
            newline = "\r" if old.endswith("\r") else _line_end(text)
            return bom + "".join([*lines[:start], _as_lines(block, newline), *lines[start + len(wanted) :]])
    raise Refused(_("The text has just changed. Check again."))


def with_gap(text: str, newline: str) -> str:
    """The text, ending in a blank line unless it is empty."""
    text = _ended(text, newline)
    last_line = text[text.rfind(newline[-1], 0, -1) + 1 :]
    return text + newline if last_line.strip() else text


def _ended(text: str, newline: str) -> str:
    return text + newline if text and not text.endswith(("\n", newline)) else text


def _as_lines(block: str, newline: str) -> str:
    own = "\r" if _line_end(block) == "\r" else "\n"
    lines = block.removeprefix(BOM).replace("\r\n", "\n").replace(own, "\n")
    return _ended(lines, "\n").replace("\n", newline)


def line_ranges(lines: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return ", ".join(
        str(first) if first == last else _("{first} to {last}").format(first=first, last=last)
        for first, last in runs
    )
