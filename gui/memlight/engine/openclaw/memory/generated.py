"""Text that OpenClaw itself puts into memory files, and takes out again: it is nobody's own words."""

import re
from collections.abc import Iterator, Sequence

from memlight.engine.openclaw.memory.dreaming import MARK

_PROMOTED_HEADING = "## Promoted From Short-Term Memory ("
_MARKER = re.compile(rf"\s*<!--\s*(?:{MARK}|openclaw-memory-lineage):")
_SCORE = re.compile(r"\[score=\d[\d.]* [^\]\n]*source=")
_GROUP = re.compile(r"### (?:Global\s*$|Project: )")


def promoted_lines(lines: Sequence[str]) -> Iterator[int]:
    """The numbers of the lines that dreaming promoted, with their marks, and the headings of nothing else."""
    headings: list[int] = []
    under_heading: list[int] = []
    marked = False
    for number, line in enumerate([*lines, "#"], 1):
        if _MARKER.match(line) or (line.startswith("- ") and (marked or _SCORE.search(line))):
            marked = not line.startswith("- ")
            under_heading.append(number)
        elif headings and _GROUP.match(line):
            headings.append(number)
        elif line.strip():
            is_heading = line.startswith("#")
            yield from sorted(under_heading + (headings if is_heading and under_heading else []))
            headings = [number] if line.startswith(_PROMOTED_HEADING) else []
            under_heading, marked = [], False
