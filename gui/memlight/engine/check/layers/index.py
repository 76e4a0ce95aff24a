import os
from collections.abc import Iterator

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import Survey
from memlight.engine.agent.unlisted_folders import unlisted_files, unlisted_paths
from memlight.engine.check.layers.file import all_vanished
from memlight.engine.check.layers.workspace import upgrade_notice
from memlight.engine.check.newness import is_new
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.index_fit import doubt, mismatch
from memlight.engine.openclaw.memory.notes import Skipped, adopted_name
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.files.paths import is_absent, look
from memlight.model.evidence import IndexEvidence
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence, Depth, Reason


def has_had_nothing_to_hold(survey: Survey) -> bool:
    """OpenClaw builds the index at the agent's first search. Every session gets USER.md without one."""
    notes = survey.notes
    if survey.index.built or notes.unreadable or ignored_notes(survey) or unlisted_paths(survey):
        return False
    return set(notes) <= {USER} or is_new(survey)


def ignored_notes(survey: Survey) -> list[str]:
    """Those that the operator has neither dismissed nor had copied to a name that is indexed."""
    notes, dismissed = survey.notes, survey.preferences.dismissed_notes

    def adopted(name: str) -> bool:
        copy = survey.workspace / adopted_name(name)
        try:
            return copy.stat().st_mtime >= (survey.workspace / name).stat().st_mtime
        except OSError:
            return False

    return sorted(
        name for name in notes.skipped if name not in dismissed and name != MEMORY and not adopted(name)
    )


def shrunken(survey: Survey) -> list[str]:
    """Files of which the index holds much more than the disk does."""

    def lost_much(name: str) -> bool:
        try:
            size = os.path.getsize(survey.workspace / name)
        except OSError:
            size = 0
        return size < survey.index.sizes[name] / 2

    return [name for name in (*survey.drift.changed, *survey.drift.removed) if lost_much(name)]


def _files_told(survey: Survey, ignored: list[str], unlisted: list[str]) -> Iterator[str]:
    index, notes, drift, left_out = survey.index, survey.notes, survey.drift, unlisted_files(survey)
    absent, retired = (
        [name for name in ignored if notes.skipped[name] is why] for why in (Skipped.ABSENT, Skipped.RETIRED)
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
        (shrunken(survey), _("The index holds text that is no longer on disk, from {names}.")),
        ([f"{name} ({why})" for name, why in notes.unreadable.items()], _("Could not be read: {names}.")),
        (retired, _("This release of OpenClaw no longer loads {names}, and does not search it.")),
        ([name for name in ignored if name not in (*absent, *retired)], _("Skipped by OpenClaw: {names}.")),
        (
            [os.path.normpath(survey.workspace / name) for name in absent],
            _("In extraPaths, but not there: {names}."),
        ),
    ):
        if names:
            yield message.format(names=listed(names))


def _upgrade_told(survey: Survey) -> Iterator[str]:
    agent = survey.agent
    yield from filter(None, [upgrade_notice(survey)])
    if not (
        survey.index.identity or agent.release.traits.separate_index or is_absent(agent.early_index_path)
    ):
        yield _("An upgrade of OpenClaw moved the index, and the new one has not been built yet.")


def _actions(survey: Survey, evidence: IndexEvidence, ignored: list[str]) -> tuple[Action, ...]:
    if evidence.unlisted_paths:
        return Action.RELIST_FOLDER, Action.DROP_FOLDER
    # With every file gone, the index may hold the last copy, and a sync would erase it.
    syncing = (
        () if survey.index.damaged or all_vanished(survey) else (Action.SYNC_INDEX, Action.REBUILD_INDEX)
    )
    only_absent = {survey.notes.skipped[name] for name in ignored} == {Skipped.ABSENT}
    return (*syncing, *(() if only_absent else (Action.ADOPT_NOTES,)), Action.DISMISS_NOTES)


def gather(survey: Survey, seen: Observations) -> tuple[IndexEvidence, Detail]:
    survey.require_settings()
    agent = survey.agent
    if not survey.indexes_notes and not agent.other_memory_plugin:
        return IndexEvidence(at=survey.at, in_use=False), Detail()
    if look(survey.workspace) is None:
        return IndexEvidence(at=survey.at, workspace_exists=False), Detail()
    if has_had_nothing_to_hold(survey):
        waiting = _("OpenClaw builds the index when the agent first searches its notes.")
        return IndexEvidence(at=survey.at, nothing_yet=True, files=len(survey.notes)), Detail((waiting,))
    index, notes, drift = survey.index, survey.notes, survey.drift
    problem = mismatch(agent, index) if seen.index_problem is None else seen.index_problem
    ignored = ignored_notes(survey)
    unlisted = [each.path for each in unlisted_paths(survey)]
    sentences = [*filter(None, [problem]), *_files_told(survey, ignored, unlisted)]
    if problem or drift.all:
        sentences += _upgrade_told(survey)
    elif (seen.depth is Depth.FILES or seen.failure) and (unsure := doubt(agent, index)):
        if not sentences:
            raise Unlearned(Reason.UNPREDICTABLE, unsure)
        sentences.append(unsure)
    if not sentences:
        sentences.append(_("Files compared with the index: {count:,}.").format(count=len(notes)))

    asked = seen.index_problem is not None
    evidence = IndexEvidence(
        at=(seen.searched_at or seen.at) if asked else survey.at,
        confidence=Confidence.RUNTIME if asked else Confidence.FILES,
        valid=not problem,
        files=len(notes),
        stale_files=len(drift.all) - len(drift.pending),
        pending_files=len(drift.pending),
        unreadable_files=len(notes.unreadable),
        oversized_files=len(notes.oversized),
        ignored_files=len(ignored),
        unlisted_paths=0 if index.damaged else len(unlisted),
    )
    technical = (
        (_("Database"), str(agent.index_path)),
        (_("Provider"), index.provider or "–"),
    )
    return evidence, Detail(tuple(sentences), technical, _actions(survey, evidence, ignored))
