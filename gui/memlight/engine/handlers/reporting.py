"""What follows from every report, whoever asked for it: alarms and the next step."""

from msgspec import structs

from memlight.api.report import Checkup
from memlight.engine.check import runner
from memlight.engine.check.layers.workspace import untested_notice
from memlight.engine.check.next_step import main_move, moves_for
from memlight.engine.check.report import Report
from memlight.engine.handlers.state import EngineState
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer, Light, SessionKind
from memlight.model.work import Job


def as_checkup(report: Report) -> Checkup:
    survey, diagnosis = report.survey, report.diagnosis
    habits = survey.kept.habits.load() if survey else None
    return Checkup(
        target=report.target,
        diagnosis=diagnosis,
        details=report.details,
        next_step=main_move(report),
        moves={layer: moves_for(report, layer) for layer in Layer},
        records=report.records,
        cut_map=report.cut_map,
        asks_about_versions=bool(habits and not (habits.keep_versions or habits.versions_chosen)),
        caveat=untested_notice(survey) if survey and diagnosis[Layer.WORKSPACE].light is Light.PASS else None,
    )


def _conclude(state: EngineState, report: Report, *, attended: bool) -> Checkup:
    checkup, target = as_checkup(report), report.target
    if target.session_kind is SessionKind.MAIN:
        with state.lock:
            alarm = state.alarms.note(report)
        if not attended and alarm:
            state.emit(alarm)
    elif state.watcher:
        # Only a private session receives the memory, so the watch goes by that one, whichever is in view.
        private = free_check(state, Target(target.state_dir, target.agent), Job(), attended=attended)
        return structs.replace(checkup, private=private.diagnosis)
    return checkup


def _lean(report: Report) -> Report:
    """A survey holds the text of every note."""
    return Report(
        target=report.target,
        diagnosis=report.diagnosis,
        details=report.details,
        observations=report.observations,
    )


def deep_checkup(state: EngineState, report: Report) -> Checkup:
    """Of a check that the owner asked for. Later free checks build on it."""
    with state.lock:
        state.deep[report.target] = _lean(report)
    return _conclude(state, report, attended=True)


def free_check(state: EngineState, target: Target, job: Job, *, attended: bool) -> Checkup:
    earlier = state.deep.get(target)
    if earlier is None:
        report = runner.check(state.services, target, Depth.FILES, job)
    else:
        report = runner.refresh(state.services, earlier, job)
        with state.lock:
            if state.deep.get(target) is earlier:  # a deeper check may have ended meanwhile
                state.deep[target] = _lean(report)
    # An overtaken check must not be taken for the latest state of things.
    job.stop_if_cancelled()
    return _conclude(state, report, attended=attended)
