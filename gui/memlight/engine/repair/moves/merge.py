"""Works out what each file of a backup would add to the memory. Nothing that is there is lost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from memlight.engine.memory.arrival import written_blocks, written_passages
from memlight.engine.openclaw.memory.first_run import RULES
from memlight.engine.openclaw.memory.generated import template_lines
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, RESTORED_FOLDER, is_dated
from memlight.engine.repair.actions.restore import is_dreamings, with_passages
from memlight.engine.repair.moves.corrections import Correction, Rewrites, find_corrections
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import edited
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.scrubber import REMOVED, was_forgotten
from memlight.files.paths import is_file, is_folder, is_link, real
from memlight.model.plan import Fingerprints
from memlight.model.work import Refused


class Addition(Struct, frozen=True):
    path: str
    content: bytes  # the file afterwards
    is_new: bool
    passages: int = 0  # that a file which is there gains


class FileMerge(Struct, frozen=True):
    addition: Addition | None  # None where the file adds nothing
    corrections: Sequence[Correction] = ()  # their old passages are not in the addition


def without_forgotten(known: Sequence[Fingerprints], content: bytes) -> tuple[bytes, int]:
    """The content without what was forgotten for good, and how many passages that were."""
    outline = Outline.of_bytes(content if known else b"")
    # Under a heading that has the words, each passage was ticked or spared on its own.
    found = [
        x for x in outline.blocks if any(was_forgotten(each, outline, replace(x, trail=())) for each in known)
    ]
    if not found:
        return content, 0
    gone, headings = [x for x in found if not x.level], {x: x.lead + REMOVED for x in found if x.level}
    return edited(outline, gone, headings).encode("utf-8", "surrogateescape"), len(found)


def is_writable(planner: Planner, path: str) -> bool:
    """Whether it is a file, or can become one, inside the workspace and behind no link."""
    file = planner.workspace / path
    if (
        is_link(file)
        or is_folder(file)
        or any(is_file(planner.workspace / each) for each in Path(path).parents)
    ):
        return False
    return real(file.parent).is_relative_to(real(planner.workspace))


def lacking_from(present: Outline, blocks: Sequence[Block]) -> list[Block]:
    there, texts = (
        Counter(each.identity for each in present.passages),
        {each.text for each in present.passages},
    )
    lacking = []
    for block in blocks:
        there[block.identity] -= 1
        has_other_heading = is_dreamings(block) or REMOVED in block.trail
        if there[block.identity] < 0 and not (has_other_heading and block.text in texts):
            lacking.append(block)
    return lacking


def _is_untouched_form(planner: Planner, path: str, present: Outline) -> bool:
    """Whether it is as onboarding wrote it. The rules of a newer release are worth keeping."""
    is_known = path != RULES and template_lines(planner.agent, path)
    return bool(is_known) and not written_blocks(planner.agent, path, present)


def _apart(planner: Planner, path: str, content: bytes) -> Addition | None:
    """The backup's file as a note of its own, for one that cannot be merged."""
    name = f"{RESTORED_FOLDER}/{path.removeprefix(f'{NOTES_FOLDER}/')}"
    if planner.content(planner.workspace / name) == content:
        return None
    return Addition(planner.free_name(name), content, is_new=True)


def merge_file(
    planner: Planner, path: str, content: bytes, written: Sequence[str] | None, rewrites: Rewrites
) -> FileMerge:
    """`written` has the keys of a startup file's own passages."""
    here = planner.content(planner.workspace / path)
    if here == content or (written is not None and not written):
        return FileMerge(None)
    if here is None:
        return FileMerge(Addition(path, content, is_new=True))
    if b"\0" in here:
        return FileMerge(_apart(planner, path, content))
    theirs, ours, keys = Outline.of_bytes(content), Outline.of_bytes(here), set(written or ())
    lacking = lacking_from(ours, [each for each in theirs.passages if written is None or each.key in keys])
    if not here.strip() or (written and _is_untouched_form(planner, path, ours)):
        return FileMerge(Addition(path, content, False, len(lacking)))
    if not lacking:
        return FileMerge(None)
    own = ours.passages if written is None else written_passages(planner.agent, path, ours)
    corrections = find_corrections(
        theirs, lacking, ours, lacking_from(theirs, own), rewrites, is_log=is_dated(path)
    )
    outdated = {block for each in corrections for block in each.old}
    if not (lacking := [each for each in lacking if each not in outdated]):
        return FileMerge(None, corrections)
    try:
        merged = with_passages(planner.text(path), theirs, lacking)
    except Refused:
        return FileMerge(_apart(planner, path, content))
    content = merged.encode("utf-8", "surrogateescape")
    return FileMerge(Addition(path, content, False, len(lacking)), corrections)
