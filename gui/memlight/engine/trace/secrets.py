"""A match as it is shown, with its secrets masked, and as it is written, for when it comes back."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import structs

from memlight.api.memory import Match
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import Key, find_keys, has_mask, masked, masked_with
from memlight.engine.text.lines import split_bom
from memlight.engine.text.words import words_of
from memlight.files.paths import read_bytes

# As far as a label can stand above its secret: the heading of a table, or the start of a private key.
_LINES_ABOVE = 100


def _file(snapshot: AgentSnapshot, match: Match) -> Path:
    return (match.folder or snapshot.workspace) / match.path


def _lines(file: Path) -> list[str]:
    with suppress(OSError):  # the trace tells of a file that cannot be read
        return split_bom(as_utf8(read_bytes(file)).decode("utf-8", "replace"))[1].split("\n")
    return []


def _keys(lines: list[str], match: Match) -> list[Key]:
    top = max(match.start_line - 1 - _LINES_ABOVE, 0)
    found = find_keys("\n".join(lines[top : match.end_line]))
    return [key for key in found if top + key.line >= match.start_line]


def as_shown(snapshot: AgentSnapshot, matches: Iterable[Match]) -> tuple[Match, ...]:
    """Masks matches by their whole files, since a match may lack its secret's label."""
    lines = cache(_lines)
    return tuple(
        structs.replace(each, text=masked_with(each.text, _keys(lines(_file(snapshot, each)), each)))
        for each in matches
    )


def as_written(snapshot: AgentSnapshot, match: Match) -> Match:
    """Unmasks a match from its file, unless its lines have changed since."""
    if not has_mask(match.text):
        return match
    lines = _lines(_file(snapshot, match))
    text = "\n".join(lines[match.start_line - 1 : match.end_line]).replace("\r\n", "\n").strip()
    forms = masked(text), masked_with(text, _keys(lines, match))
    return structs.replace(match, text=text) if words_of(match.text) in map(words_of, forms) else match
