"""A passage is what the owner points at: a line, with the lines that only carry it on."""

import re
from collections.abc import Sequence

_OPENS = re.compile(r"\s*(?:[-*+>•|]|\d+[.)]|#{1,6})(?:\s|$)|\s*(?:```|~~~|<!--)")


def _carries_on(above: str, line: str) -> bool:
    """Lines with no gap between them are often facts of their own, so only a plain sign joins two."""
    if not (above.strip() and line.strip()) or _OPENS.match(line) or above.lstrip().startswith(("#", "<!--")):
        return False
    hangs = line[0] in " \t" and (above[0] in " \t" or bool(_OPENS.match(above)))
    return hangs or (line[0].islower() and len(above) > 60 and above.rstrip()[-1] not in ".!?:>")


def passage_around(lines: Sequence[str], number: int) -> tuple[int, int]:
    """Its first and last line. All count from 1."""
    first = last = number
    while first > 1 and _carries_on(lines[first - 2], lines[first - 1]):
        first -= 1
    while last < len(lines) and _carries_on(lines[last - 1], lines[last]):
        last += 1
    return first, last
