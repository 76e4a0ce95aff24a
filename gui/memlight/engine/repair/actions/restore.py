"""Puts lost text back, beside whatever was written since."""

from collections.abc import Sequence

from msgspec import structs

from memlight.api.memory import SOURCES
from memlight.engine.ledger.losses import Loss, LossDetector, LostPart
from memlight.engine.ledger.lost_text import lost_parts, matching
from memlight.engine.ledger.removals import own_passages
from memlight.engine.openclaw.memory.generated import is_dreamings_group, is_dreamings_heading
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.repair.actions.forget_passage import short_digest
from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled, state_of
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.store import SettledLosses
from memlight.engine.text.edits import edited_lines
from memlight.engine.text.insertion import excerpt_lines, put_back
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.files.paths import is_link, real
from memlight.model.language import _
from memlight.model.plan import Option
from memlight.model.steps import ChangeFile, Regular
from memlight.model.work import NothingToDo, Refused

_MOST_MATCHES = 20
# Under the heading above dreaming's sections, the text would be about whoever that names.
_OWN_HEADING = "## Restored notes"


def _section(part: LostPart, block: Block) -> tuple[str, ...]:
    """What one tick stands for: a note, or a section of a startup file."""
    headings = [each.text for each in block.ancestors() if each.level] if part.path in GUARDED else []
    return part.path, *reversed(headings)


def _options(parts: Sequence[LostPart]) -> list[Option]:
    sizes: dict[tuple[str, ...], int] = {}
    sources: dict[tuple[str, ...], str] = {}
    for part in parts:
        for block in part.blocks:
            section = _section(part, block)
            sizes[section] = sizes.get(section, 0) + len(block.lead + block.text)
            sources.setdefault(section, SOURCES[part.source])
    return [
        Option(
            short_digest(section),
            masked(" › ".join(section[1:] if section[0] == MEMORY and section[1:] else section)),
            _("{count:,} characters, from {source}", count=size, source=sources[section]),
        )
        for section, size in sizes.items()
    ]


def is_dreamings(block: Block) -> bool:
    return any(map(is_dreamings_heading, block.trail))


def _out_of_dreamings_reach(outline: Outline, blocks: Sequence[Block]) -> tuple[Outline, list[Block]]:
    """The same passages in a text where they stand under a heading that dreaming leaves alone."""
    renamed = {
        each: _OWN_HEADING if is_dreamings_heading(each.text) else ""
        for block in blocks
        for each in block.ancestors()
        if each.kind is BlockKind.HEADING
        and (is_dreamings_heading(each.text) or is_dreamings_group(each.text))
    }
    lines, starts = edited_lines(outline, rewritten=renamed), {block.lines.start for block in blocks}
    kept = [index for index in excerpt_lines(outline, blocks) if lines[index]]
    moved = Outline("".join(lines[index] for index in kept))
    return moved, [block for block in moved.passages if kept[block.lines.start] in starts]


def with_passages(text: str, earlier: Outline, blocks: Sequence[Block]) -> str:
    """The text with these passages of an earlier one. Those of dreaming's go where it cannot drop them."""
    if safe := [block for block in blocks if not is_dreamings(block)]:
        text = put_back(text, earlier, safe, is_dreamings_heading)
    if exposed := [block for block in blocks if is_dreamings(block)]:
        text = put_back(text, *_out_of_dreamings_reach(earlier, exposed), is_dreamings_heading)
    return text


def bring_back(planner: Planner, part: LostPart) -> None:
    """Restores a part. A file that lost all of its text, and has none now, comes back byte for byte."""
    path = planner.workspace / part.path
    label = _("Put the lost text back into {name}.", name=part.path)
    if is_link(path) or not real(path.parent).is_relative_to(real(planner.workspace)):
        message = _("{path} now lies behind a link, and Memlight does not write through links.")
        raise Refused(message.format(path=part.path))
    now = Outline.of_bytes(planner.content(path) or b"")
    headings = {block.identity for block in part.outline.blocks if block.level}
    is_empty = all(each.kind is BlockKind.TITLE or each.identity in headings for each in now.blocks)
    is_all = len(part.blocks) == len(own_passages(part.outline)) and not any(map(is_dreamings, part.blocks))
    if part.whole is not None and is_empty and is_all:
        planner.write(label, path, part.whole)
    else:
        present = {block.identity for block in now.passages}
        missing = [each for each in part.blocks if each.identity not in present]
        planner.write_text(label, part.path, with_passages(planner.text(part.path), part.outline, missing))
    if part.trusted:
        planner.own_lines |= stripped_lines(part.outline.text) | {_OWN_HEADING}
    elif part.path in GUARDED:
        planner.needs_review.add(part.path)


def settle(planner: Planner, losses: Sequence[Loss]) -> None:
    """Closes the losses through the journal, so that an undo opens them again."""
    if losses:
        document = planner.snapshot.kept.losses
        ids = (*(loss.id for loss in losses), *document.load().versions)
        after = Regular(document.encode(SettledLosses(ids)), NEW_FILE_MODE)
        label, path = _("Note that this loss is dealt with."), settled(document.path)
        planner.steps.append(ChangeFile(label, path, state_of(path), after, show_diff=False))


def restore_lost(planner: Planner) -> str:
    """Restores the text with the given words; else the open losses; else any large loss."""
    snapshot, detector = planner.snapshot, LossDetector(planner.snapshot)
    if words := planner.choices.text:
        losses, parts = [], matching(lost_parts(snapshot), words, _MOST_MATCHES)
    else:
        losses = detector.losses()
        parts = detector.parts(losses) or lost_parts(snapshot, large_only=True)
    if losses and not parts:
        raise Refused(_("Memlight found no other copy of the text."))
    if not parts:
        raise NothingToDo(
            _(
                "Memlight compared the memory with every copy that it could find, and no large part is gone. "
                "To look for one fact, type it at the top of the window."
            )
        )
    chosen = planner.pick_many(_("What should come back?"), _options(parts))
    for part in parts:
        if ticked := tuple(each for each in part.blocks if short_digest(_section(part, each)) in chosen):
            bring_back(planner, structs.replace(part, blocks=ticked))
    settle(planner, losses)
    return _(
        "The ticked text comes back word for word, under its own headings. What was written since stays."
    )


def dismiss_loss(planner: Planner) -> str:
    settle(planner, LossDetector(planner.snapshot).losses())
    return _("No file changes. Memlight keeps its copy, and a search can still find the text there.")
