"""Finds the passages of a backup that the memory has corrected since."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from memlight.engine.repair.actions.forget_passage import short_digest
from memlight.engine.text.keys import find_keys
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.page import shown_passage
from memlight.engine.text.similarity import claim_of
from memlight.engine.text.words import spelling
from memlight.model.language import _
from memlight.model.plan import Option

Rewrites = Mapping[bytes, bytes]  # the spelling that the owner gave a passage, by the one that it had
_Claim = tuple[tuple[str, ...], bytes]


class Correction(Struct, frozen=True):
    backup: Outline
    old: tuple[Block, ...]  # the backup's passage, and those nested in it
    here: Outline
    new: Block


def _has_all_children(new: Block, old: Block) -> bool:
    """A nested passage that is gone could not come back without its old parent."""
    kept = {spelling(each.text) for each in new.family()}
    return all(spelling(each.text) in kept for each in old.family() if each is not old)


def _sole_claims(outline: Outline) -> dict[Block, _Claim]:
    """Leaves out a series, such as one weight after another, in which no entry corrects the last."""
    claims = {block: (block.trail, claim_of(block.text)) for block in outline.passages}
    counts = Counter(claims.values())
    return {block: claim for block, claim in claims.items() if counts[claim] == 1}


def find_corrections(
    backup: Outline,
    lacking: Sequence[Block],
    here: Outline,
    written_since: Sequence[Block],
    rewrites: Rewrites,
    *,
    is_log: bool,
) -> list[Correction]:
    """Pairs a passage that only the backup has with one that only this file has, under the same headings.

    To withhold a true fact is worse than to restore an old one, so a mere likeness is not enough.
    """
    if not written_since:
        return []
    old_claims, new_claims = ({}, {}) if is_log else (_sole_claims(backup), _sole_claims(here))
    by_claim = {new_claims[each]: each for each in written_since if each in new_claims}
    by_words = {(each.trail, spelling(each.text)): each for each in written_since}
    found, left = [], set(lacking)
    for old in lacking:
        words = spelling(old.text)
        new = by_words.get((old.trail, rewrites[words])) if words in rewrites else None
        new = new or (by_claim.get(old_claims[old]) if old in old_claims else None)
        if new and old in left and spelling(new.text) != words and _has_all_children(new, old):
            family = tuple(each for each in old.family() if each in left)
            found.append(Correction(backup, family, here, new))
            left.difference_update(family)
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
