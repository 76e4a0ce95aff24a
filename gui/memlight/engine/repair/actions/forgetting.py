"""Forgetting for good: one passage or key, or some words wherever they stand."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec import structs

from memlight.engine.check.layers import listed
from memlight.engine.ledger.forgetting import own_copies, unsearchable_copies, without_records
from memlight.engine.ledger.wordings import earlier_wordings
from memlight.engine.memory.passages import Located, with_phrase
from memlight.engine.memory.reach import Reaches
from memlight.engine.repair.actions.editing import (
    Edits,
    nested_in,
    option_label,
    pointed_at,
    prove,
    require_removable,
    save,
)
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.forgetting import REMOVED, is_in, with_phrase_replaced, without_keys
from memlight.engine.text.keys import Key, find_keys, masked_with
from memlight.engine.text.likeness import names_in, same_subject, values_in
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block
from memlight.engine.text.record_text import Status
from memlight.engine.text.words import spelling, terms, words_of
from memlight.model.language import _, ngettext
from memlight.model.plan import EditText, Forgotten, ForgottenPassage, Option, Outdated
from memlight.model.visible import visible
from memlight.model.work import Refused

_MOST_PASSAGES = 2000
_LONGEST_PHRASE = 300
# A shorter passage, such as "Status: open", means something else in each place.
_FEWEST_TERMS_OF_A_COPY = 3
_TAKE_OUT = _("Take it out of {name}.")


def _option(key: str, found: Located) -> Option:
    detail = _("{path}, line {line}").format(path=found.path, line=found.line)
    if found.blocks[0].is_passage and (count := len(nested_in(found.blocks))):
        detail += "  ·  " + ngettext("with {n} nested passage", "with {n} nested passages", count).format(
            n=count
        )
    return Option(key, option_label(found), detail)


def _forget(planner: Planner, forgotten: Forgotten) -> None:
    """A tracked record that is still in its file stays tracked."""
    planner.forgets, preferences = forgotten, planner.preferences
    clean = without_records(preferences, forgotten).records
    intact = {id for id, place in planner.survey.locations.items() if place.status is Status.intact}
    records = tuple(each for each in preferences.records if each in clean or each.id in intact)
    planner.preferences = structs.replace(preferences, records=records)
    if damaged := unsearchable_copies(planner.survey.kept):
        message = _("Memlight’s damaged copies cannot be searched, so they are emptied: {names}.")
        planner.notes.append(message.format(names=listed(path.name for path in damaged)))
    planner.notes.append(
        _("Afterwards Memlight searches again, and names each place where the words remain.")
    )


def _take_keys_out(planner: Planner, forgotten: Forgotten) -> None:
    reaches = Reaches(planner.survey)
    for path in reaches.names():
        if is_in(forgotten, raw := reaches.raw(path)) and reaches.can_be_edited(path) and b"\0" not in raw:
            before = planner.text(path)
            if (after := without_keys(forgotten, before)) != before:
                planner.own_lines |= stripped_lines(after) - stripped_lines(before)
                save(planner, _TAKE_OUT.format(name=path), path, after)
    planner.notes.append(_("Only the secret itself is taken out. Change it too, or have it revoked."))


def _family(block: Block) -> list[bytes]:
    return [spelling(each.text) for each in block.family()]


def _copies(reaches: Reaches, found: Located) -> Iterator[Located]:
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
    planner: Planner, copies: Iterable[Located], wordings: Iterable[Block]
) -> tuple[list[Located], list[Block]]:
    """Offers the copies in the files and the earlier wordings, and gives those of each that stay ticked."""
    in_files = {each.key: each for each in copies}
    earlier = {f"earlier:{_digest(each.identity)}": each for each in wordings}
    detail = _("An earlier wording, in Memlight’s copies")
    options = [
        *(_option(key, each) for key, each in in_files.items()),
        *(Option(key, _without_values(each.text), detail) for key, each in earlier.items()),
    ]
    chosen = planner.pick_many(_("These go with it. Untick what should stay."), options, may_be_empty=True)
    return [in_files[key] for key in in_files if key in chosen], [
        earlier[key] for key in earlier if key in chosen
    ]


def _without_values(text: str) -> str:
    """An earlier wording may hold the secret with no label to tell it by."""
    return masked_with(text, (Key(1, value) for value in values_in(text)))


def _as_forgotten(blocks: Iterable[Block]) -> tuple[ForgottenPassage, ...]:
    return tuple(ForgottenPassage(each.trail, each.text) for each in blocks)


def forget_passage(planner: Planner) -> str:
    summary = _("Takes it out of the memory, and out of all that Memlight keeps. This cannot be undone.")
    if not (found := pointed_at(planner)):
        return summary
    last = found.outline.span(found.blocks[-1])[1]
    if keys := frozenset(key.text for key in find_keys(found.outline.text) if found.line <= key.line <= last):
        wordings = _tick_related(planner, (), earlier_wordings(planner.survey, found.blocks, keys))[1]
        _take_keys_out(planner, Forgotten(keys=keys))
        _forget(planner, Forgotten(keys=keys, passages=_as_forgotten(wordings)))
        return summary
    require_removable(planner, found)
    blocks = [
        each for each in (*found.blocks, *nested_in(found.blocks)) if each.is_passage and words_of(each.text)
    ]
    if not blocks:
        raise Refused(_("That is only a heading. Choose the text under it."))
    copies = _copies(Reaches(planner.survey), found)
    ticked, wordings = _tick_related(planner, copies, earlier_wordings(planner.survey, blocks))
    edits = Edits(planner)
    for each in (found, *map(edits.reread, ticked)):
        edits.remove(each)
    edits.save(_TAKE_OUT)
    _forget(planner, Forgotten(passages=_as_forgotten((*blocks, *wordings))))
    planner.outdated = Outdated((*values_in(blocks[0].text), *names_in(blocks[0].text, anywhere=True)))
    return summary


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:8]


def _obstacle(phrase: str, instead: str) -> str | None:
    if not words_of(phrase):
        return _("Type a name, a number or a few words.")
    if max(len(phrase), len(instead)) > _LONGEST_PHRASE:
        return _("That is more than {count} characters.").format(count=_LONGEST_PHRASE)
    if visible(instead) != instead or "\n" in instead:
        return _("Type the new words in one line, with no invisible characters.")
    return None


def _ticked(planner: Planner, phrase: str, instead: str) -> Sequence[Located] | None:
    """None where no passage that can be edited has the words."""
    reaches = Reaches(planner.survey)
    found = list(islice(with_phrase(reaches, phrase), _MOST_PASSAGES + 1))
    if len(found) > _MOST_PASSAGES:
        planner.blocker = _("More than {count:,} passages have these words. Type more of them.").format(
            count=_MOST_PASSAGES
        )
        return []
    paths = {each.path for each in found}
    locked = {path for path in paths if not reaches.can_be_edited(path) or b"\0" in reaches.raw(path)}
    if locked:
        planner.notes.append(
            _("The words stay in {names}, which Memlight does not edit.").format(names=listed(sorted(locked)))
        )
    # Ticks that were made for other words say nothing about these.
    prefix = _digest(words_of(phrase))[:4]
    if (many := planner.choices.many) and not any(key.startswith(prefix) for key in many):
        planner.choose(many=None)
    by_key = {f"{prefix}:{planner.agent.id}:{each.key}": each for each in found if each.path not in locked}
    options = [_option(key, each) for key, each in by_key.items()]
    prompt = (
        _("Untick those that should stay as they are.") if instead else _("Untick those that should stay.")
    )
    chosen = planner.pick_many(prompt, options, may_be_empty=True)
    return [each for key, each in by_key.items() if key in chosen] if by_key else None


def _change(planner: Planner, ticked: Sequence[Located], phrase: str, instead: str) -> None:
    """A heading keeps its section, and loses only the words."""
    edits, written = Edits(planner), {}
    for found in map(edits.reread, ticked):
        block = found.blocks[0]
        if instead or not block.is_passage:
            written[found.path] = with_phrase_replaced(found.outline, block, phrase, instead or REMOVED)
            edits.rewrite(found.path, block, written[found.path])
        else:
            edits.remove(found)
    edits.save(_("Replace the words in {name}.") if instead else _TAKE_OUT)
    for path, lines in islice(written.items(), 1 if instead else 0):
        prove(planner, path, stripped_lines(lines))


def forget_words(planner: Planner) -> str:
    phrase, instead = (planner.choices.text or "").strip(), (planner.choices.replacement or "").strip()
    planner.forms.append(EditText(_("Which name, number or words?"), phrase, one_line=True))
    prompt = _("What should stand there instead? Leave this empty to forget them for good.")
    planner.forms.append(EditText(prompt, instead, one_line=True, field="replacement"))
    planner.blocker = _obstacle(phrase, instead)
    ticked = [] if planner.blocker else _ticked(planner, phrase, instead)
    forgotten = Forgotten(phrases=frozenset([phrase]))
    if ticked:
        _change(planner, ticked, phrase, instead)
    if instead:
        planner.outdated = Outdated((phrase,), instead, is_everywhere=True)
    elif ticked or (ticked is None and _is_kept(planner, forgotten)):
        _forget(planner, forgotten)
    if not (planner.blocker or ticked or planner.forgets):
        planner.is_idle = True
        planner.blocker = (
            _("Nothing that Memlight can change has these words.")
            if ticked is None
            else _("Tick at least one.")
        )
    if instead:
        return _("Only these words change, in the ticked passages.")
    return _("The ticked passages go, also from all that Memlight keeps. This cannot be undone.")


def _is_kept(planner: Planner, forgotten: Forgotten) -> bool:
    survey = planner.survey
    is_tracked = without_records(planner.preferences, forgotten) != planner.preferences
    if is_tracked or any(is_in(forgotten, content) for content in own_copies(survey)):
        planner.notes.append(_("No memory file has these words any more, but Memlight’s own copies do."))
        return True
    return bool(unsearchable_copies(survey.kept))
