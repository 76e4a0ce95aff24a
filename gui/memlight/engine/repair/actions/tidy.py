"""The repairs that the review suggests."""

from memlight.api.memory import KINDS, SuggestionKind
from memlight.engine.memory.reach import ReachMap
from memlight.engine.memory.review import Reviewer
from memlight.engine.repair.actions.edits import save
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import edited_lines
from memlight.engine.text.outline import Outline
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.work import Refused

_MOST_AT_A_TIME = 200


def _without(reviewer: Reviewer, path: str, outline: Outline, chosen: frozenset[str]) -> str:
    """The text without the chosen suggestions, found again in the very text that is edited."""
    ticked = (each for each in reviewer.in_file(path, outline.text) if each.key in chosen)
    numbers = {number for each in ticked for number in range(each.first_line, each.last_line + 1)}
    removed = {index for index in range(len(outline.lines)) if outline.numbers[index] in numbers}
    return outline.bom + "".join(edited_lines(outline, removed))


def tidy_memory(planner: Planner) -> str:
    reaches, asked = ReachMap(planner.snapshot), planner.choices.many or frozenset()
    reviewer = Reviewer(planner.snapshot)
    found = [each for each in reviewer.suggestions() if each.kind is not SuggestionKind.SECRET]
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
        text = _without(reviewer, path, planner.outline(path), chosen)
        save(planner, _("Take them out of {name}.", name=path), path, text)
    return _("The ticked lines go. A repeat stays where it is first said, and a scrap where it came from.")
