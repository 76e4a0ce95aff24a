"""The sync that ends a repair: what it sends where, and the rescue of text that only the index holds."""

import os

from memlight.engine.agent.recipients import nothing_sent, recipient
from memlight.engine.agent.snapshot import CANARY
from memlight.engine.agent.unlisted_folders import why_index_must_wait
from memlight.engine.openclaw.agent.config_edits import will_use_keywords
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.index_fit import mismatch
from memlight.engine.openclaw.memory.notes import copied_day
from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import edited
from memlight.engine.text.outline import Outline
from memlight.engine.text.scrubber import was_forgotten
from memlight.files.paths import is_absent, is_file
from memlight.model.language import _, listed, ngettext
from memlight.model.steps import ChangeFile, Regular, Step, SyncIndex


def _only_in_the_index(planner: Planner) -> list[str]:
    snapshot = planner.snapshot
    moving = planner.workspace != snapshot.workspace
    names = []
    for name in snapshot.index.sizes if moving else (*snapshot.drift.changed, *snapshot.drift.removed):
        path = planner.workspace / name
        edit = planner.planned(path)
        on_disk = os.path.getsize(path) if is_file(path) else 0
        planned = len(edit.after.content) if edit and isinstance(edit.after, Regular) else 0
        # An undo takes a restored file away again, so that is no safe place for the last copy.
        planned *= not planner.restores_from_index
        if name != CANARY and not copied_day(name) and max(on_disk, planned) < snapshot.index.sizes[name] / 2:
            names.append(name)
    return names


def _unforgotten(planner: Planner, name: str) -> bytes:
    """The index's text of a file, without what was forgotten while the index could not follow."""
    outline, known = Outline(indexed_text(planner.agent, name)), planner.snapshot.kept.forgotten.load()
    return edited(outline, (each for each in outline.blocks if was_forgotten(known, outline, each))).encode()


def _rescue(planner: Planner) -> list[Step]:
    """The steps that save text which only the index holds, outside the agent's memory."""
    names = _only_in_the_index(planner)
    stamp = planner.before.diagnosis.checked_at.astimezone().strftime("%Y-%m-%d %H.%M.%S")
    folder = planner.snapshot.services.store.data_dir / "rescued" / f"{stamp} {planner.agent.id}"
    if names:
        message = _("Search still holds text that is gone from {names}. A copy is saved first, in {path}.")
        planner.notes.append(message.format(names=listed(names), path=folder.parent))
    return [
        ChangeFile(
            _("Save the index’s copy of {name}.", name=name),
            path,
            None,
            Regular(_unforgotten(planner, name), NEW_FILE_MODE),
            lasting=True,
        )
        for name in names
        if is_absent(path := settled(folder / name.replace("../", "")))
    ]


def _cost(planner: Planner, everything: bool) -> str:
    snapshot = planner.snapshot
    if will_use_keywords(planner.config, planner.agent):
        return _("Indexing for keyword search sends nothing anywhere.")
    if not (service := recipient(snapshot)):
        return nothing_sent(snapshot)
    if not everything:
        return _("OpenClaw sends the text of new and changed notes to {service}.", service=service)
    paths = [snapshot.workspace / name for name in snapshot.notes]
    size = sum(os.path.getsize(path) for path in paths if is_file(path))
    sentence = ngettext(
        "OpenClaw sends {n:,} file, about {tokens:,} tokens, to {service}.",
        "OpenClaw sends {n:,} files, about {tokens:,} tokens, to {service}.",
        len(paths),
        tokens=size // 4,
        service=service,
    )
    if planner.agent.indexes_chats:
        sentence += " " + _("Past conversations that it indexes go there too.")
    return sentence


def steps(planner: Planner) -> tuple[list[Step], list[Step]]:
    """The index's steps: those that go first, and those that go last."""
    index = attempt(lambda: planner.snapshot.index)
    wanted = planner.rebuild or (planner.sync and (planner.snapshot.indexes_notes or planner.starts_search))
    if not wanted or isinstance(index, CheckUnavailable) or index.damaged:
        return [], []
    if wait := why_index_must_wait(planner.snapshot, planner.settled_paths):
        planner.notes.append(wait)
        return [], []
    seen = planner.before.observations
    invalid = mismatch(planner.agent, index) or (seen and seen.index_problem)
    planner.notes.append(_cost(planner, planner.rebuild or bool(invalid) or not index.hashes))
    label = _("OpenClaw updates its search index.")
    if planner.rebuild:
        label = _("OpenClaw rebuilds its search index.")
    return _rescue(planner), [SyncIndex(label, planner.rebuild)]
