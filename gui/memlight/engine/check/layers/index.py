"""Index: whether the search index holds the notes as they are."""

import os
from collections.abc import Iterator

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.unlisted_folders import unlisted_files, unlisted_paths
from memlight.engine.check.layers.file import all_vanished
from memlight.engine.check.layers.workspace import upgrade_notice
from memlight.engine.check.newness import is_new
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.index_fit import doubt, mismatch
from memlight.engine.openclaw.memory.notes import SkipReason, adopted_name
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.files.paths import is_absent, look
from memlight.model.catalogue import REASONS
from memlight.model.evidence import IndexEvidence
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence, Depth, Reason


def has_had_nothing_to_hold(snapshot: AgentSnapshot) -> bool:
    """Whether the index is missing only because there was never a note to put in it."""
    notes = snapshot.notes
    if snapshot.index.built or notes.unreadable or ignored_notes(snapshot) or unlisted_paths(snapshot):
        return False
    return set(notes) <= {USER} or is_new(snapshot)


def ignored_notes(snapshot: AgentSnapshot) -> list[str]:
    """The skipped notes that the owner has neither dismissed nor copied to an indexed name."""
    notes, dismissed = snapshot.notes, snapshot.preferences.dismissed_notes

    def adopted(name: str) -> bool:
        copy = snapshot.workspace / adopted_name(name)
        try:
            return copy.stat().st_mtime >= (snapshot.workspace / name).stat().st_mtime
        except OSError:
            return False

    return sorted(
        name for name in notes.skipped if name not in dismissed and name != MEMORY and not adopted(name)
    )


def garbled_notes(snapshot: AgentSnapshot) -> list[str]:
    return sorted(snapshot.notes.garbled.keys() - snapshot.preferences.dismissed_notes)


def of_garbled(snapshot: AgentSnapshot, names: list[str]) -> tuple[list[str], list[Action]]:
    """What to say of these garbled notes, and the repair if converting can help."""
    convertible = [name for name in names if snapshot.notes.garbled[name]]
    causes = (
        (convertible, _("Not saved as UTF-8, so search has some words garbled: {names}.")),
        (
            [name for name in names if name not in convertible],
            _("Garbled before they were saved, so only retyping brings the words back: {names}."),
        ),
    )
    sentences = [message.format(names=listed(each)) for each, message in causes if each]
    return sentences, [Action.CONVERT_TEXT] if convertible else []


def shrunken(snapshot: AgentSnapshot) -> list[str]:
    """Files of which the index holds much more than the disk does."""

    def lost_much(name: str) -> bool:
        try:
            size = os.path.getsize(snapshot.workspace / name)
        except OSError:
            size = 0
        return size < snapshot.index.sizes[name] / 2

    return [name for name in (*snapshot.drift.changed, *snapshot.drift.removed) if lost_much(name)]


def _files_told(snapshot: AgentSnapshot, ignored: list[str], unlisted: list[str]) -> Iterator[str]:
    index, notes, drift, left_out = snapshot.index, snapshot.notes, snapshot.drift, unlisted_files(snapshot)
    absent, retired = (
        [name for name in ignored if notes.skipped[name] is why]
        for why in (SkipReason.ABSENT, SkipReason.RETIRED)
    )
    for names, message in (
        (unlisted, _("No longer listed in extraPaths, but still on the disk: {names}. Did you mean that?")),
        (drift.changed, _("Changed since they were indexed: {names}.")),
        (() if index.damaged else drift.added, _("Never indexed: {names}.")),
        (list(left_out), _("No longer to be searched, but still in the index: {names}.")),
        (
            [name for name in drift.removed if name not in left_out],
            _("Gone from the disk, but still in the index: {names}."),
        ),
        (shrunken(snapshot), _("The index holds text that is no longer on disk, from {names}.")),
        ([f"{name} ({why})" for name, why in notes.unreadable.items()], _("Could not be read: {names}.")),
        (retired, _("This release of OpenClaw no longer loads {names}, and does not search it.")),
        ([name for name in ignored if name not in (*absent, *retired)], _("Skipped by OpenClaw: {names}.")),
        (
            [os.path.normpath(snapshot.workspace / name) for name in absent],
            _("In extraPaths, but not there: {names}."),
        ),
    ):
        if names:
            yield message.format(names=listed(names))


def _upgrade_told(snapshot: AgentSnapshot) -> Iterator[str]:
    agent = snapshot.agent
    yield from filter(None, [upgrade_notice(snapshot)])
    if not (
        snapshot.index.identity or agent.release.traits.separate_index or is_absent(agent.early_index_path)
    ):
        yield _("An upgrade of OpenClaw moved the index, and the new one has not been built yet.")


def _actions(snapshot: AgentSnapshot, evidence: IndexEvidence, ignored: list[str]) -> tuple[Action, ...]:
    if evidence.unlisted_paths:
        return Action.RELIST_FOLDER, Action.DROP_FOLDER
    # With every file gone, the index may hold the last copy, and a sync would erase it.
    syncing = (
        () if snapshot.index.damaged or all_vanished(snapshot) else (Action.SYNC_INDEX, Action.REBUILD_INDEX)
    )
    if evidence.refused:
        return syncing[:1]  # for after the cause is mended; a rebuild would be refused too
    if not ignored:
        return (*syncing, *of_garbled(snapshot, garbled_notes(snapshot))[1], Action.DISMISS_NOTES)
    only_absent = {snapshot.notes.skipped[name] for name in ignored} == {SkipReason.ABSENT}
    return (*syncing, *(() if only_absent else (Action.ADOPT_NOTES,)), Action.DISMISS_NOTES)


def _forecast(snapshot: AgentSnapshot) -> tuple[IndexEvidence, Detail]:
    """Another release builds an index of its own, so only what it would skip is known."""
    if plugin := plugins.replacing_search(snapshot.agent):
        raise CheckUnavailable(Reason.OTHER_PLUGIN, plugin)
    ignored = ignored_notes(snapshot)
    evidence = IndexEvidence(
        at=snapshot.at, files=len(snapshot.notes), ignored_files=len(ignored), nothing_yet=not ignored
    )
    skipped = [_("That release would not search {names}.", names=listed(ignored))] if ignored else []
    return evidence, Detail((*skipped, _("Its index can be checked only after the update.")))


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[IndexEvidence, Detail]:
    snapshot.require_settings()
    agent = snapshot.agent
    if not snapshot.indexes_notes and not plugins.replacing_search(agent):
        return IndexEvidence(at=snapshot.at, in_use=False), Detail()
    if look(snapshot.workspace) is None:
        return IndexEvidence(at=snapshot.at, workspace_exists=False), Detail()
    if snapshot.target.as_release:
        return _forecast(snapshot)
    if has_had_nothing_to_hold(snapshot):
        waiting = _("OpenClaw builds the index when the agent first searches its notes.")
        return IndexEvidence(at=snapshot.at, nothing_yet=True, files=len(snapshot.notes)), Detail((waiting,))
    index, notes, drift = snapshot.index, snapshot.notes, snapshot.drift
    problem = mismatch(agent, index) if seen.index_problem is None else seen.index_problem
    ignored = ignored_notes(snapshot)
    unlisted = [each.path for each in unlisted_paths(snapshot)]
    garbled = garbled_notes(snapshot)
    sentences = [*filter(None, [problem]), *_files_told(snapshot, ignored, unlisted)]
    sentences += of_garbled(snapshot, garbled)[0]
    refused = (
        bool(drift.all and snapshot.seen.refused_sync)
        and snapshot.seen.refused_sync == snapshot.unindexed_digest
    )
    if refused:
        sentences.append(REASONS[Reason.PROVIDER_REFUSES].next_test)
    elif problem or drift.all:
        sentences += _upgrade_told(snapshot)
    elif (seen.depth is Depth.FILES or seen.failure) and (unsure := doubt(agent, index)):
        if not sentences:
            raise CheckUnavailable(Reason.UNPREDICTABLE, unsure)
        sentences.append(unsure)
    if not sentences:
        sentences.append(_("Files compared with the index: {count:,}.", count=len(notes)))

    asked = seen.index_problem is not None
    evidence = IndexEvidence(
        at=(seen.searched_at or seen.at) if asked else snapshot.at,
        confidence=Confidence.RUNTIME if asked else Confidence.FILES,
        valid=not problem,
        files=len(notes),
        stale_files=len(drift.all) - len(drift.pending),
        pending_files=len(drift.pending),
        unreadable_files=len(notes.unreadable),
        oversized_files=len(notes.oversized),
        ignored_files=len(ignored),
        garbled_files=len(garbled),
        refused=refused,
        unlisted_paths=0 if index.damaged else len(unlisted),
    )
    technical = (
        (_("Database"), str(agent.index_path)),
        (_("Provider"), index.provider or "–"),
    )
    return evidence, Detail(tuple(sentences), technical, _actions(snapshot, evidence, ignored))
