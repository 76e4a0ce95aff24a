"""The lines in which two texts differ, in a time that stays short whatever they hold."""

from collections.abc import Iterator, Sequence

_CONTEXT = 3
# Pairs of lines, of which 64 are compared in one step. Beyond this, the changed stretch is shown whole.
_MOST_PAIRS = 400_000_000
_Change = tuple[int, int, int, int]  # from and to in the old lines, and in the new ones


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    unlike = (count for count, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unlike, min(len(old), len(new)))


def changes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Change]:
    from rapidfuzz.distance import Indel

    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    numbers: dict[str, int] = {}
    before, after = (
        [numbers.setdefault(line, len(numbers)) for line in lines[head : len(lines) - tail]]
        for lines in (old, new)
    )
    small = len(before) * len(after) <= _MOST_PAIRS
    alike = [(b.a, b.b, b.size) for b in Indel.editops(before, after).as_matching_blocks()] if small else []
    done_old = done_new = 0
    for in_old, in_new, size in (*alike, (len(before), len(after), 0)):
        if (in_old, in_new) != (done_old, done_new):
            yield head + done_old, head + in_old, head + done_new, head + in_new
        done_old, done_new = in_old + size, in_new + size


def _range(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def unified(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """The hunks of a unified diff, as lines without their ends."""
    hunks: list[list[_Change]] = []
    for change in changes(old, new):
        if not hunks or change[0] - hunks[-1][-1][1] > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    lines = []
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        above, below = min(_CONTEXT, first[0]), min(_CONTEXT, len(old) - last[1])
        ranges = _range(first[0] - above, last[1] + below), _range(first[2] - above, last[3] + below)
        lines.append("@@ -{} +{} @@".format(*ranges))
        done = first[0] - above
        for old_from, old_to, new_from, new_to in (*hunk, (last[1] + below, last[1] + below, 0, 0)):
            for sign, part in (
                (" ", old[done:old_from]),
                ("-", old[old_from:old_to]),
                ("+", new[new_from:new_to]),
            ):
                lines += (sign + line.removesuffix("\n").removesuffix("\r") for line in part)
            done = old_to
    return lines
