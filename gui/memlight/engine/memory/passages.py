"""Passages of the memory files: pointing at them, and finding those that hold some words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from memlight.engine.memory.reach import ReachMap
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import masked
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.words import find_inflected, find_phrase, fold, may_hold
from memlight.model.language import _
from memlight.model.plan import Place
from memlight.model.work import Refused


@lru_cache(maxsize=1)
def _masked_lines(outline: Outline) -> list[str]:
    return masked("".join(outline.meant)).split("\n")


@lru_cache(maxsize=1)
def _by_pin(outline: Outline) -> dict[str, Block]:
    return {pin: block for block, pin in outline.pins.items()}


class LocatedPassage(Struct, frozen=True):
    """One or more blocks, in the order of their file."""

    path: str
    outline: Outline
    blocks: Sequence[Block]

    @property
    def line(self) -> int:
        return self.outline.span(self.blocks[0])[0]

    @property
    def written(self) -> str:
        lines = self.outline.lines[self.blocks[0].lines.start : self.blocks[-1].lines.stop]
        return "".join(lines).rstrip("\r\n").replace("\r\n", "\n")

    def shown(self) -> str:
        """Its lines with any key masked, also one that only the lines around it show to be one."""
        lines, last = _masked_lines(self.outline), self.outline.span(self.blocks[-1])[1]
        return "\n".join(line.rstrip("\r") for line in lines[self.line - 1 : last])

    @property
    def pins(self) -> tuple[str, ...]:
        return tuple(self.outline.pins[block] for block in self.blocks)

    @property
    def key(self) -> str:
        """An id for its tick box, which never comes to mean other words after an edit."""
        return f"{self.path}:{self.pins[0]}"

    def place(self) -> Place:
        return Place(self.path, self.line, self.shown(), self.pins)


def locate(outline: Outline, place: Place) -> LocatedPassage:
    """Finds a place's passages: by their pins on any line, or else by the line."""
    path = place.path
    if not place.pins:
        if not (blocks := outline.at(place.line)):
            raise Refused(_("{path} has no text in line {line}.", path=path, line=place.line))
        if len(blocks) > 1:
            message = _("{path} has unusual line ends, so a line number points at several passages.")
            raise Refused(message.format(path=path))
        return LocatedPassage(path, outline, blocks)
    by_pin = _by_pin(outline)
    if missing := [pin for pin in place.pins if pin not in by_pin]:
        identity = missing[0].partition("-")[0]
        if any(pin.startswith(identity) for pin in by_pin):
            message = _(
                "That passage now stands in {path} more or less often, so it is unclear which is meant."
            )
        else:
            message = _(
                "That passage is no longer in {path} as you saw it: it was changed, moved or taken out."
            )
        raise Refused(f"{message.format(path=path)} {_('Nothing was changed.')}")
    return LocatedPassage(
        path, outline, sorted((by_pin[pin] for pin in place.pins), key=lambda each: each.lines.start)
    )


def with_phrase(reaches: ReachMap, phrase: str, *, inflected: bool = False) -> Iterator[LocatedPassage]:
    """Each block of the memory files that has these whole words, or with `inflected` any form of them."""
    find = find_inflected if inflected else find_phrase
    for path in reaches.names():
        if may_hold(fold(as_utf8(raw := reaches.raw(path))), phrase[:-1] if inflected else phrase):
            outline = Outline.of_bytes(raw)
            yield from (
                LocatedPassage(path, outline, [each]) for each in outline.blocks if find(each.text, phrase)
            )
