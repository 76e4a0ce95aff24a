"""Forgets or replaces some words in every passage that has them."""

from collections.abc import Mapping, Sequence
from itertools import islice, starmap

from msgspec import Struct

from memlight.engine.ledger.erasure import own_copies, unsearchable_copies, without_records
from memlight.engine.ledger.wordings import kept_with_phrase
from memlight.engine.memory.passages import LocatedPassage, with_phrase
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.agent import plugins
from memlight.engine.repair.actions.edits import Edits, nested_in, prove
from memlight.engine.repair.actions.forget_passage import (
    FOR_GOOD,
    TAKE_OUT,
    as_forgotten,
    earlier_option,
    passage_option,
    plan_to_forget,
    short_digest,
)
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.plan.store_steps import stored_with
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block
from memlight.engine.text.scrubber import REMOVED, is_in, with_phrase_replaced
from memlight.engine.text.words import find_exact, find_inflected, find_phrase, words_of
from memlight.model.language import _, listed
from memlight.model.plan import EditText, Forgotten, Outdated
from memlight.model.steps import ChangeStore
from memlight.model.visible import visible

_MOST_PASSAGES = 2000
_LONGEST_PHRASE = 300


class _Selection(Struct, frozen=True):
    in_files: Sequence[LocatedPassage] = ()
    in_copies: Sequence[Block] = ()
    unticked: Sequence[Block] = ()
    in_store: Sequence[ChangeStore] = ()


def _obstacle(phrase: str, instead: str) -> str | None:
    if not words_of(phrase):
        return _("Type a name, a number or a few words.")
    if max(len(phrase), len(instead)) > _LONGEST_PHRASE:
        return _("That is more than {count} characters.", count=_LONGEST_PHRASE)
    if visible(instead) != instead or "\n" in instead or instead.isspace():
        return _("Type the new words in one line, with no invisible characters.")
    return _("The new words are the same as the old ones.") if instead.strip() == phrase else None


def _candidates(planner: Planner, phrase: str, instead: str) -> list[LocatedPassage]:
    """The passages that can be edited and have the words, with those under a heading that has them."""
    reaches = ReachMap(planner.snapshot)
    found = list(islice(with_phrase(reaches, phrase, inflected=True), _MOST_PASSAGES + 1))
    if len(found) > _MOST_PASSAGES:
        message = _("More than {count:,} passages have these words. Type more of them.")
        planner.blocker = message.format(count=_MOST_PASSAGES)
        return []
    paths = {each.path for each in found}
    if locked := {path for path in paths if not reaches.can_be_edited(path) or b"\0" in reaches.raw(path)}:
        message = _("The words stay in {names}, which Memlight does not edit.")
        planner.notes.append(message.format(names=listed(sorted(locked))))
    found = [each for each in found if each.path not in locked]
    if not instead:
        headings = (
            each for each in found if each.blocks[0].level and find_exact(each.blocks[0].text, phrase)
        )
        return [
            *found,
            *(LocatedPassage(x.path, x.outline, [b]) for x in headings for b in nested_in(x.blocks)),
        ]
    if other_forms := {each.path for each in found if not find_phrase(each.blocks[0].text, phrase)}:
        message = _("Longer words that begin the same way stay in {names}.")
        planner.notes.append(message.format(names=listed(sorted(other_forms))))
    return [each for each in found if find_phrase(each.blocks[0].text, phrase)]


def _without_exact_words(
    in_files: Mapping[str, Block], in_copies: Mapping[str, Block], phrase: str
) -> set[str]:
    """The keys of the options to leave unticked. A wording that was corrected into the words is not one."""
    resembling = {key: block for key, block in in_copies.items() if find_inflected(block.text, phrase)}
    return {key for key, block in {**in_files, **resembling}.items() if not find_exact(block.text, phrase)}


def _nested(blocks: Mapping[str, Block], parents: Sequence[Block]) -> set[str]:
    """The keys of the blocks that would go with these passages."""
    going = {each for parent in parents if parent.is_passage for each in parent.family()}
    return {key for key, block in blocks.items() if block in going}


def _select(planner: Planner, phrase: str, instead: str) -> _Selection:
    """Offers every passage. Those that only resemble the words start unticked."""
    # Ticks that were made for other words say nothing about these.
    search = short_digest(phrase)[:4]
    if (many := planner.choices.many) and not any(key.startswith(search) for key in many):
        planner.choose(many=None)
    prefix = f"{search}:{planner.agent.id}"
    in_files = {f"{prefix}:{each.key}": each for each in _candidates(planner, phrase, instead)}
    blocks = {key: each.blocks[0] for key, each in in_files.items()}
    sure = [block for block in blocks.values() if find_exact(block.text, phrase)]
    kept = [] if instead or planner.blocker else kept_with_phrase(planner.snapshot, phrase, sure)
    in_copies = {f"{prefix}:earlier:{short_digest(each.identity)}": each for each in kept}
    unsure = _without_exact_words(blocks, in_copies, phrase) - _nested(blocks, [] if instead else sure)
    options = [*starmap(passage_option, in_files.items()), *starmap(earlier_option, in_copies.items())]
    # Agents may share the store, so one tick has to hold for all of them.
    in_store = {} if instead or planner.blocker else stored_with(planner, phrase, search)
    options += in_store
    prompt = _("Untick those that should stay as they are.")
    if unsure:
        prompt += " " + _("Those without the exact words start unticked.")
    chosen = planner.pick_many(prompt, options, may_be_empty=True, unticked=unsure)
    if not instead and _nested(blocks, [blocks[key] for key in chosen & blocks.keys()]) - chosen:
        planner.blocker = _("An unticked passage is nested in a ticked one, and would go with it.")
    return _Selection(
        [each for key, each in in_files.items() if key in chosen],
        [each for key, each in in_copies.items() if key in chosen],
        [each for key, each in (blocks | in_copies).items() if key not in chosen],
        [step for option, step in in_store.items() if option.key in chosen],
    )


def _change(planner: Planner, ticked: Sequence[LocatedPassage], phrase: str, instead: str) -> None:
    """Removes or rewrites the ticked passages. A heading loses only the words."""
    edits, written = Edits(planner), {}
    for found in map(edits.reread, ticked):
        block = found.blocks[0]
        if instead or not block.is_passage:
            written[found.path] = with_phrase_replaced(found.outline, block, phrase, instead or REMOVED)
            edits.rewrite(found.path, block, written[found.path])
        else:
            edits.remove(found)
    edits.save(_("Replace the words in {name}.") if instead else TAKE_OUT)
    for path, lines in islice(written.items(), 1 if instead else 0):
        prove(planner, path, stripped_lines(lines))


def _forget(planner: Planner, selection: _Selection, phrase: str) -> None:
    ticked = [*(each.blocks[0] for each in selection.in_files), *selection.in_copies]
    forgotten = Forgotten(
        phrases=frozenset([phrase]),
        passages=as_forgotten(each for each in ticked if not find_phrase(each.text, phrase)),
        spared=frozenset(each.text for each in selection.unticked) - {each.text for each in ticked},
    )
    planner.steps += selection.in_store
    if ticked or selection.in_store or (not selection.unticked and _is_kept(planner, forgotten)):
        plan_to_forget(planner, forgotten)


def _is_kept(planner: Planner, forgotten: Forgotten) -> bool:
    snapshot = planner.snapshot
    is_tracked = without_records(planner.preferences, forgotten) != planner.preferences
    if is_tracked or any(is_in(forgotten, content) for content in own_copies(snapshot)):
        planner.notes.append(_("No memory file has these words any more, but Memlight’s own copies do."))
        return True
    return bool(unsearchable_copies(snapshot.kept))


def forget_words(planner: Planner) -> str:
    phrase, instead = (planner.choices.text or "").strip(), (planner.choices.replacement or "").strip()
    planner.forms.append(EditText(_("Which name, number or words?"), phrase, one_line=True))
    prompt = _("What should stand there instead? Leave this empty to forget them for good.")
    planner.forms.append(EditText(prompt, instead, one_line=True, field="replacement"))
    planner.blocker = _obstacle(phrase, planner.choices.replacement or "")
    planner.yes_label = _("Replace the words") if instead else FOR_GOOD
    selection = _Selection() if planner.blocker else _select(planner, phrase, instead)
    _change(planner, selection.in_files, phrase, instead)
    if (store := plugins.editable_store(planner.agent)) and instead:
        planner.notes.append(_("What {name} keeps stays as it is.", name=plugins.described(store).name))
    if instead:
        planner.outdated = Outdated((phrase,), instead, is_everywhere=True)
    elif not planner.blocker:
        _forget(planner, selection, phrase)
    if not (planner.blocker or selection.in_files or planner.forgets):
        planner.is_idle = True
        nothing = (
            _("No file has these words.") if store else _("Nothing that Memlight can change has these words.")
        )
        planner.blocker = _("Tick at least one.") if selection.unticked else nothing
    if instead:
        return _("Only these words change, in the ticked passages.")
    return _("The ticked passages go, also from all that Memlight keeps. This cannot be undone.")
