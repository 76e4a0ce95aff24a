"""Forgets one passage or key for good."""

import hashlib
from collections.abc import Iterable, Iterator

from msgspec import structs

from memlight.engine.ledger.erasure import unsearchable_copies, without_records
from memlight.engine.ledger.wordings import earlier_wordings
from memlight.engine.memory.passages import LocatedPassage, with_phrase
from memlight.engine.memory.reach import ReachMap
from memlight.engine.records.markdown import RecordStatus
from memlight.engine.repair.actions.edits import (
    Edits,
    nested_in,
    option_label,
    pointed_at,
    require_removable,
    save,
)
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.keys import Key, find_keys, masked_with
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block
from memlight.engine.text.scrubber import is_in, without_keys
from memlight.engine.text.similarity import names_in, same_subject, values_in
from memlight.engine.text.words import spelling, terms, words_of
from memlight.model.language import _, listed, ngettext
from memlight.model.plan import Forgotten, ForgottenPassage, Option, Outdated
from memlight.model.work import Refused

# A shorter passage, such as "Status: open", means something else in each place.
_FEWEST_TERMS_OF_A_COPY = 3
FOR_GOOD = _("Forget for good")
TAKE_OUT = _("Take it out of {name}.")


def passage_option(key: str, found: LocatedPassage) -> Option:
    detail = _("{path}, line {line}", path=found.path, line=found.line)
    if found.blocks[0].is_passage and (count := len(nested_in(found.blocks))):
        detail += "  ·  " + ngettext("with {n} nested passage", "with {n} nested passages", count)
    return Option(key, option_label(found), detail)


def plan_to_forget(planner: Planner, forgotten: Forgotten) -> None:
    """Plans to clear Memlight's copies. A tracked record that is still in its file stays tracked."""
    planner.forgets, preferences = forgotten, planner.preferences
    clean = without_records(preferences, forgotten).records
    intact = {id for id, place in planner.snapshot.locations.items() if place.status is RecordStatus.intact}
    records = tuple(each for each in preferences.records if each in clean or each.id in intact)
    planner.preferences = structs.replace(preferences, records=records)
    if damaged := unsearchable_copies(planner.snapshot.kept):
        message = _("Memlight’s damaged copies cannot be searched, so they are emptied: {names}.")
        planner.notes.append(message.format(names=listed(path.name for path in damaged)))
    planner.notes.append(
        _("Afterwards Memlight searches again, and names each place where the words remain.")
    )


def _take_keys_out(planner: Planner, forgotten: Forgotten) -> None:
    reaches = ReachMap(planner.snapshot)
    for path in reaches.names():
        if is_in(forgotten, raw := reaches.raw(path)) and reaches.can_be_edited(path) and b"\0" not in raw:
            before = planner.text(path)
            if (after := without_keys(forgotten, before)) != before:
                planner.own_lines |= stripped_lines(after) - stripped_lines(before)
                save(planner, TAKE_OUT.format(name=path), path, after)
    planner.notes.append(_("Only the secret itself is taken out. Change it too, or have it revoked."))


def _family(block: Block) -> list[bytes]:
    return [spelling(each.text) for each in block.family()]


def _copies(reaches: ReachMap, found: LocatedPassage) -> Iterator[LocatedPassage]:
    """The passages that say the very same about the same subject."""
    pointed = {block.lines.start for block in found.blocks}
    for block in found.blocks:
        for other in (
            with_phrase(reaches, block.text) if len(terms(block.text)) >= _FEWEST_TERMS_OF_A_COPY else ()
        ):
            copy = other.blocks[0]
            is_itself = other.path == found.path and copy.lines.start in pointed
            is_copy = (
                copy.is_passage and _family(copy) == _family(block) and same_subject(copy.trail, block.trail)
            )
            if is_copy and not is_itself and reaches.can_be_edited(other.path):
                yield other


def _tick_related(
    planner: Planner, copies: Iterable[LocatedPassage], wordings: Iterable[Block]
) -> tuple[list[LocatedPassage], list[Block]]:
    """Offers the copies in the files and the earlier wordings, and gives those of each that stay ticked."""
    in_files = {each.key: each for each in copies}
    earlier = {f"earlier:{short_digest(each.identity)}": each for each in wordings}
    options = [
        *(passage_option(key, each) for key, each in in_files.items()),
        *(earlier_option(key, each) for key, each in earlier.items()),
    ]
    chosen = planner.pick_many(_("These go with it. Untick what should stay."), options, may_be_empty=True)
    return [in_files[key] for key in in_files if key in chosen], [
        earlier[key] for key in earlier if key in chosen
    ]


def earlier_option(key: str, block: Block) -> Option:
    """Hides numbers and codes, since an earlier wording may hold a secret with no label to tell it by."""
    text = masked_with(block.text, (Key(1, value) for value in values_in(block.text)))
    return Option(key, text, _("Earlier text, in Memlight’s copies"))


def as_forgotten(blocks: Iterable[Block]) -> tuple[ForgottenPassage, ...]:
    return tuple(ForgottenPassage(each.trail, each.text) for each in blocks)


def forget_passage(planner: Planner) -> str:
    summary = _("Takes it out of the memory, and out of all that Memlight keeps. This cannot be undone.")
    planner.yes_label = FOR_GOOD
    if not (found := pointed_at(planner)):
        return summary
    last = found.outline.span(found.blocks[-1])[1]
    if keys := frozenset(key.text for key in find_keys(found.outline.text) if found.line <= key.line <= last):
        wordings = _tick_related(planner, (), earlier_wordings(planner.snapshot, found.blocks, keys))[1]
        _take_keys_out(planner, Forgotten(keys=keys))
        plan_to_forget(planner, Forgotten(keys=keys, passages=as_forgotten(wordings)))
        return summary
    require_removable(planner, found)
    blocks = [
        each for each in (*found.blocks, *nested_in(found.blocks)) if each.is_passage and words_of(each.text)
    ]
    if not blocks:
        raise Refused(_("That is only a heading. Choose the text under it."))
    copies = _copies(ReachMap(planner.snapshot), found)
    ticked, wordings = _tick_related(planner, copies, earlier_wordings(planner.snapshot, blocks))
    edits = Edits(planner)
    for each in (found, *map(edits.reread, ticked)):
        edits.remove(each)
    edits.save(TAKE_OUT)
    plan_to_forget(planner, Forgotten(passages=as_forgotten((*blocks, *wordings))))
    planner.outdated = Outdated((*values_in(blocks[0].text), *names_in(blocks[0].text, anywhere=True)))
    return summary


def short_digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]
