"""Two sets of changes to one text, made into one. Lines are kept or dropped whole, and never joined."""

from collections.abc import Sequence

from msgspec import Struct

from memlight.engine.text.differences import changes
from memlight.engine.text.lines import newline_of, split_bom, split_lines


class Merged(Struct, frozen=True):
    text: str
    clashed: bool  # both sides gave one line a different fate; the text then has the words of both


class _Edit(Struct, frozen=True):
    start: int
    stop: int
    lines: Sequence[str]


def _bare(lines: Sequence[str]) -> list[str]:
    """The lines without their ends. Appending gives the last line one, which is no change."""
    return [line.removesuffix("\n").removesuffix("\r") for line in lines]


def _edits(base: Sequence[str], side: Sequence[str]) -> list[_Edit]:
    return [_Edit(start, stop, side[first:end]) for start, stop, first, end in changes(base, _bare(side))]


def _by_line(edits: Sequence[_Edit]) -> dict[int, _Edit]:
    return {index: edit for edit in edits for index in range(edit.start, edit.stop)}


def _words(edit: _Edit) -> list[str]:
    return [line for line in _bare(edit.lines) if line.strip()]


def merge(base: str, ours: str, theirs: str) -> Merged:
    """Merges two edits. The bytes of `theirs`, on disk now, stay wherever `ours` changes nothing."""
    if theirs == base or ours in (base, theirs):
        return Merged(ours if theirs == base else theirs, clashed=False)
    bom, body = split_bom(theirs)
    old, now = _bare(split_lines(split_bom(base)[1])), split_lines(body)
    our_edits, their_edits = _edits(old, split_lines(split_bom(ours)[1])), _edits(old, now)
    we_drop, they_drop = _by_line(our_edits), _by_line(their_edits)
    shared = {
        (we_drop[index].start, they_drop[index].start)
        for index in we_drop.keys() & they_drop.keys()
        if old[index].strip()
    }
    clashed = any(_words(we_drop[one]) != _words(they_drop[other]) for one, other in shared)

    we_add, they_add = ({edit.start: edit.lines for edit in edits} for edits in (our_edits, their_edits))
    lines: list[str] = []
    in_theirs = 0
    for index in range(len(old) + 1):
        added = they_add.get(index, ())
        if _bare(we_add.get(index, ())) != _bare(added):
            lines += we_add.get(index, ())
        lines += added
        in_theirs += len(added)
        if index < len(old) and index not in they_drop:
            lines += [] if index in we_drop else [now[in_theirs]]
            in_theirs += 1
    newline = newline_of(body or ours)
    ended = (line if line.endswith("\n") else line + newline for line in lines[:-1])
    return Merged(bom + "".join((*ended, *lines[-1:])), clashed)
