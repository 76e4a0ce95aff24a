"""Finds the passages of a backup that the memory has corrected since."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from memlight.engine.repair.actions.forget_passage import short_digest
from memlight.engine.text.keys import find_keys
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.page import shown_passage
from memlight.engine.text.similarity import overrules, rival_of
from memlight.engine.text.words import spelling
from memlight.model.language import _
from memlight.model.plan import Option

# Each new passage is compared with each old one. Beyond these, a passage comes back as any other does.
_MOST_NEW, _MOST_OLD = 300, 1000


class Correction(Struct, frozen=True):
    backup: Outline
    old: tuple[Block, ...]  # the backup's passage, and those nested in it
    here: Outline
    new: Block


def _has_all_children(new: Block, old: Block) -> bool:
    """A nested passage that is gone could not come back without its old parent."""
    kept = {spelling(each.text) for each in new.family()}
    return all(spelling(each.text) in kept for each in old.family() if each is not old)


def find_corrections(
    backup: Outline, lacking: Sequence[Block], here: Outline, written_since: Sequence[Block]
) -> list[Correction]:
    """Pairs a passage that only this file has with at most one that only the backup has."""
    found, left = [], list(lacking[:_MOST_OLD])
    for new in written_since[:_MOST_NEW]:
        old = rival_of(new, left)
        if old and overrules(new.text, old.text) and _has_all_children(new, old):
            family = tuple(each for each in old.family() if each in left)
            found.append(Correction(backup, family, here, new))
            left = [each for each in left if each not in family]
    return found


def correction_ticks(path: str, corrections: Sequence[Correction]) -> Iterator[tuple[Option, Correction]]:
    """A tick for each corrected passage of one file, with which the owner brings it back all the same."""
    outlines = {outline for each in corrections for outline in (each.backup, each.here)}
    keys = [key for outline in outlines for key in find_keys("".join(outline.meant))]
    for each in corrections:
        old = each.old[0]
        detail = _("{name} now says: “{text}”", name=path, text=shown_passage(each.new, keys))
        key = f"corrected={short_digest((path, old.lines.start))}"
        yield Option(key, shown_passage(old, keys), detail), each
