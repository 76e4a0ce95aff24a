"""The repairs that the review suggests."""

from memlight.api.review import KINDS, Kind
from memlight.engine.check.recipients import recipient
from memlight.engine.memory.reach import Reaches
from memlight.engine.memory.reviewing import Reviewer
from memlight.engine.repair.actions.editing import pointed_at, save, without
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.forgetting import is_in, taken_from
from memlight.engine.text.keys import find_keys
from memlight.engine.text.lines import split_bom, split_lines
from memlight.engine.text.restoring import lines_of, statements
from memlight.files.looking import is_absent
from memlight.model.language import _
from memlight.model.plan import Forgotten, Option
from memlight.model.work import Refused

_MOST_AT_A_TIME = 200


def tidy_memory(planner: Planner) -> str:
    reaches, asked = Reaches(planner.survey), planner.choices.many or frozenset()
    found = [each for each in Reviewer(planner.survey).suggestions() if each.kind is not Kind.SECRET]
    found = [each for rank, each in enumerate(found) if rank < _MOST_AT_A_TIME or each.key in asked]
    editable = set(filter(reaches.can_be_edited, {each.path for each in found}))
    if not (found := [each for each in found if each.path in editable]):
        raise Refused(_("There are no repeats and no scraps to take out."))
    place = _("{kind}  ·  {path}, line {line}")
    options = [
        Option(each.key, each.text, place.format(kind=KINDS[each.kind], path=each.path, line=each.first_line))
        for each in found
    ]
    chosen = planner.pick_many(_("What should be taken out?"), options)
    for path in sorted({each.path for each in found if each.key in chosen}):
        spans = (range(e.first_line, e.last_line + 1) for e in found if e.key in chosen and e.path == path)
        dropped = {number for span in spans for number in span}
        bom, body = split_bom(planner.text(path))
        kept: list[str] = []
        for number, line in enumerate(split_lines(body), 1):
            widens_gap = number - 1 in dropped and not line.strip() and not (kept and kept[-1].strip())
            kept += [line] * (number not in dropped and not widens_gap)
        save(planner, _("Take them out of {name}.").format(name=path), path, bom + "".join(kept))
    return _("The ticked lines go. A repeat stays where it is first said, and a scrap where it came from.")


def _elsewhere(planner: Planner, is_key: bool) -> str:
    service = recipient(planner.survey)
    places = [_("the git history")] * (not is_absent(planner.workspace / ".git"))
    places += [
        _("earlier chats"),
        _("your backups"),
        _("the AI service that the agent runs on"),
        *filter(None, [service]),
    ]
    sentence = _("Copies may remain with: {places}.").format(places=", ".join(places))
    return f"{sentence} {_('Have the key revoked, and get a new one.')}" if is_key else sentence


def forget_passage(planner: Planner) -> str:
    summary = _(
        "Takes it out of every memory file, and out of all that Memlight keeps. This cannot be undone."
    )
    if not (found := pointed_at(planner)):
        return summary
    text = planner.text(found.path)
    keys = frozenset(key.text for key in find_keys(text) if found.first <= key.line <= found.last)
    forgotten = Forgotten(keys, frozenset() if keys else frozenset(statements("\n".join(found.lines))))
    if not (keys or forgotten.lines):
        raise Refused(_("That is only a heading. Choose the text under it."))
    if not keys:
        save(
            planner,
            _("Take it out of {name}.").format(name=found.path),
            found.path,
            without(text, found.first, found.last),
        )
    reaches, left = Reaches(planner.survey), []
    for path in reaches.names():
        if is_in(forgotten, reaches.raw(path)):
            if not reaches.can_be_edited(path):
                left.append(path)
                continue
            before = planner.text(path)
            after = taken_from(forgotten, before)
            planner.own_lines |= lines_of(after) - lines_of(before)
            save(planner, _("Take it out of {name}.").format(name=path), path, after)
    if left:
        planner.notes.append(
            _("It stays in {names}, which Memlight does not edit.").format(names=", ".join(left))
        )
    planner.notes.append(_elsewhere(planner, bool(keys)))
    planner.forgets = forgotten
    return summary
