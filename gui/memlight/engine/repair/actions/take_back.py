"""Takes one change back, beside whatever was written since."""

from memlight.engine.ledger.ledger import Ledger
from memlight.engine.ledger.losses import LostPart
from memlight.engine.ledger.passage_finder import PassageFinder
from memlight.engine.memory.passages import LocatedPassage
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.actions.edits import (
    Edits,
    option_label,
    prove,
    require_editable,
    require_removable,
)
from memlight.engine.repair.actions.restore import bring_back
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import in_place_of
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block
from memlight.model.language import _
from memlight.model.plan import Reversal
from memlight.model.work import Refused


def _in_file(planner: Planner, path: str, key: str | None) -> list[Block]:
    return [block for block in planner.outline(path).passages if block.key == key]


def _earlier(planner: Planner, path: str, key: str) -> LostPart:
    if _in_file(planner, path, key):
        raise Refused(_("That passage is in {path} again. Nothing was changed.", path=path))
    found = Ledger(planner.snapshot.kept).read(lambda tables: PassageFinder(tables).removed(path, key), None)
    if not (found and found.removed):
        raise Refused(_("Memlight no longer has that passage."))
    return LostPart.of(found.removed, [found.block])


def _take_out(planner: Planner, reversal: Reversal, earlier: LostPart | None) -> bool:
    """Takes the new passage out. True where the earlier one has taken its place."""
    path, edits = reversal.path, Edits(planner)
    require_editable(ReachMap(planner.snapshot), path)
    if not (blocks := _in_file(planner, path, reversal.new)):
        message = _("That passage is no longer in {path} as you saw it. Nothing was changed.")
        raise Refused(message.format(path=path))
    found = LocatedPassage(path, planner.outline(path), blocks[:1])
    planner.notes.append(_("Out goes: “{text}”", text=option_label(found)))
    is_rewording = earlier is not None and earlier.blocks[0].trail == blocks[0].trail
    if earlier and is_rewording:
        edits.rewrite(path, blocks[0], in_place_of(blocks[0], earlier.blocks[0].text))
        if path in GUARDED and not earlier.trusted:
            planner.needs_review.add(path)
            planner.own_lines.clear()
    else:
        require_removable(planner, found)
        edits.remove(LocatedPassage(path, found.outline, blocks))
    edits.save(_("Take the change back in {name}."))
    return is_rewording


def take_back(planner: Planner) -> str:
    if not (reversal := planner.choices.reversal):
        raise Refused(_("A change is taken back in the window, under Changes."))
    path, before = reversal.path, planner.text(reversal.path)
    earlier = _earlier(planner, path, reversal.old) if reversal.old else None
    is_back = bool(reversal.new) and _take_out(planner, reversal, earlier)
    if earlier:
        if not is_back:
            bring_back(planner, earlier)
        shown = option_label(LocatedPassage(path, earlier.outline, earlier.blocks))
        planner.notes.append(_("Back comes: “{text}”", text=shown))
        prove(planner, path, stripped_lines(planner.text(path)) - stripped_lines(before))
    return _("Only this passage changes. What was written since stays.")
