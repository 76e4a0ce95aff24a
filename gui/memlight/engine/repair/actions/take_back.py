"""Takes one change back, beside whatever was written since."""

from memlight.api.memory import Source
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.ledger.losses import LostPart
from memlight.engine.ledger.passage_finder import PassageFinder
from memlight.engine.memory.passages import LocatedPassage
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.actions.edits import (
    Edits,
    nested_in,
    option_label,
    prove,
    require_editable,
)
from memlight.engine.repair.actions.restore import bring_back
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import in_place_of
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.model.language import _
from memlight.model.work import Refused


def _in_file(planner: Planner, path: str, key: str | None) -> list[Block]:
    return [block for block in planner.outline(path).passages if block.key == key]


def _earlier(planner: Planner, path: str, key: str, new: Block | None) -> LostPart:
    """The passage that went. One of two that were the same may have been reworded, and left its twin."""
    if twins := _in_file(planner, path, key):
        if new and new.trail == twins[0].trail:
            return LostPart(path, None, Source.VERSIONS, planner.outline(path), (twins[0],), trusted=True)
        raise Refused(_("That passage is in {path} again. Nothing was changed.", path=path))
    found = Ledger(planner.snapshot.kept).read(lambda tables: PassageFinder(tables).removed(path, key), None)
    if not (found and found.removed):
        raise Refused(_("Memlight no longer has that passage."))
    return LostPart.of(found.removed, [found.block])


def _written_since(planner: Planner, path: str, key: str | None) -> Block:
    require_editable(ReachMap(planner.snapshot), path)
    if not (blocks := _in_file(planner, path, key)):
        message = _("That passage is no longer in {path} as you saw it. Nothing was changed.")
        raise Refused(message.format(path=path))
    if len(blocks) > 1:
        raise Refused(
            _("That passage stands twice in {path}. Choose the right one in the Memory tab.", path=path)
        )
    return blocks[0]


def _quoted(path: str, outline: Outline, block: Block) -> str:
    return option_label(LocatedPassage(path, outline, [block]))


def _take_out(planner: Planner, path: str, block: Block) -> None:
    if nested_in([block]):
        raise Refused(_("Other passages are nested in it. Take those back first, or use the Memory tab."))
    edits = Edits(planner)
    edits.remove(LocatedPassage(path, planner.outline(path), [block]))
    edits.save(_("Take the change back in {name}."))


def _reword(planner: Planner, path: str, block: Block, earlier: LostPart) -> None:
    old, edits = earlier.blocks[0], Edits(planner)
    is_code = old.kind is BlockKind.CODE  # its indent means something
    edits.rewrite(path, block, old.lead + old.text if is_code else in_place_of(block, old.text))
    if path in GUARDED and not earlier.trusted:
        planner.needs_review.add(path)
        planner.own_lines.clear()
    edits.save(_("Take the change back in {name}."))


def take_back(planner: Planner) -> str:
    if not (reversal := planner.choices.reversal):
        raise Refused(_("A change is taken back in the window, under Changes."))
    path, before = reversal.path, planner.text(reversal.path)
    new = _written_since(planner, path, reversal.new) if reversal.new else None
    earlier = _earlier(planner, path, reversal.old, new) if reversal.old else None
    if new:
        planner.notes.append(_("Out goes: “{text}”", text=_quoted(path, planner.outline(path), new)))
    if new and earlier and earlier.blocks[0].trail == new.trail:
        _reword(planner, path, new, earlier)
    else:
        if new:
            _take_out(planner, path, new)
        if earlier:
            bring_back(planner, earlier)
    if earlier:
        planner.notes.append(
            _("Back comes: “{text}”", text=_quoted(path, earlier.outline, earlier.blocks[0]))
        )
        prove(planner, path, stripped_lines(planner.text(path)) - stripped_lines(before))
    return _("Only this passage changes. What was written since stays.")
