"""Text that OpenClaw itself puts into memory files, and takes out again: it is nobody's own words."""

import re
from collections.abc import Iterator, Sequence

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.memory.dreaming import MARK
from memlight.engine.openclaw.memory.trust import USER
from memlight.engine.text.lines import split_bom, stripped_lines
from memlight.files.paths import small_text

_REPORTS = ("memory/dreaming/", "memory/.dreams/")
_PROMOTED_HEADING = "## Promoted From Short-Term Memory ("
_MARKER = re.compile(rf"\s*<!--\s*(?:{MARK}|openclaw-memory-lineage):")
_SCORE = re.compile(r"\[score=\d[\d.]* [^\]\n]*source=")
_GROUP = re.compile(r"### (?:Global\s*$|Project: )")
_NIGHTLY_BLOCK = re.compile(
    r"<!-- openclaw:dreaming:(\w+):start -->.*?<!-- openclaw:dreaming:\1:end -->", re.S
)


def is_report(path: str) -> bool:
    return path.startswith(_REPORTS)


def is_chat_log(text: str) -> bool:
    """Whether a note is the end of a chat, as the `session-memory` hook saves it."""
    return split_bom(text)[1].startswith("# Session: ")


def is_label(line: str) -> bool:
    """Whether the line is a comment that belongs to the entry below it."""
    return bool(_MARKER.match(line))


def without_score(line: str) -> str:
    return _SCORE.split(line, 1)[0].rstrip()


def has_promotions(text: str) -> bool:
    return MARK in text or _PROMOTED_HEADING in text


def promoted_lines(lines: Sequence[str]) -> Iterator[int]:
    """The numbers of the lines that dreaming promoted, with their marks, and the headings of nothing else."""
    headings: list[int] = []
    under_heading: list[int] = []
    marked = False
    for number, line in enumerate([*lines, "## "], 1):
        if _MARKER.match(line) or (line.startswith("- ") and (marked or _SCORE.search(line))):
            marked = not line.startswith("- ")
            under_heading.append(number)
        elif headings and _GROUP.match(line):
            headings.append(number)
        elif line.strip():
            # Without dreaming's heading, what else stands under it would join the section above.
            is_heading = line.startswith(("# ", "## "))
            yield from sorted(under_heading + (headings if is_heading and under_heading else []))
            headings = [number] if line.startswith(_PROMOTED_HEADING) else []
            under_heading, marked = [], False


def is_dreamings_heading(title: str) -> bool:
    """Whether the heading is dreaming's. It deletes such a section whole when it needs room."""
    return f"## {title}".startswith(_PROMOTED_HEADING)


def is_dreamings_group(title: str) -> bool:
    return bool(_GROUP.match(f"### {title}"))


def dreamt_lines(lines: Sequence[str]) -> set[int]:
    """The indexes of the lines that dreaming wrote."""
    text = "\n".join(bare := [line.rstrip("\r\n") for line in lines])
    found = {number - 1 for number in promoted_lines(bare)} if has_promotions(text) else set()
    for block in _NIGHTLY_BLOCK.finditer(text):
        first = text.count("\n", 0, block.start())
        found.update(range(first, first + block[0].count("\n") + 1))
    return found


def template_lines(agent: Agent, path: str) -> set[str]:
    """The stripped lines of OpenClaw's template for a startup file. None where that is not known."""
    program = agent.installation.program
    if not (program and program.package) or "/" in path:
        return set()
    return stripped_lines(small_text(program.package / "docs/reference/templates" / path)) - {""}


def form_lines(agent: Agent, path: str, lines: Sequence[str]) -> set[int]:
    """The indexes of the lines that belong to the form that a new USER.md is."""
    if path != USER:
        return set()
    # With no form to compare with, filling one in could not be told from a loss.
    printed = template_lines(agent, path) or set(map(str.strip, lines))
    return {index for index, line in enumerate(lines) if line.strip() in printed}
