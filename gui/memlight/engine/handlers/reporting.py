"""What follows from every report, whoever asked for it: versions, losses, alarms and the next step."""

from msgspec import structs

from memlight.api.events import Notice
from memlight.api.report import Checkup, Loss
from memlight.engine.check import runner
from memlight.engine.check.layers.workspace import untested_notice
from memlight.engine.check.next_step import main_move, moves_for
from memlight.engine.check.report import Report
from memlight.engine.handlers.state import EngineState
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer, Light, SessionKind
from memlight.model.work import Job, Refused


def as_checkup(report: Report) -> Checkup:
    survey, diagnosis = report.survey, report.diagnosis
    return Checkup(
        target=report.target,
        diagnosis=diagnosis,
        details=report.details,
        next_step=main_move(report),
        moves={layer: moves_for(report, layer) for layer in Layer},
        records=report.records,
        cut_map=report.cut_map,
        caveat=untested_notice(survey) if survey and diagnosis[Layer.WORKSPACE].light is Light.PASS else None,
    )


def _guard(state: EngineState, report: Report) -> Loss | None:
    """The safety net's trouble costs nobody their lights."""
    lost = None
    try:
        if state.services.store.agent(report.target).habits.load().keep_versions:
            from memlight.engine.watch.safety_net import keep_version, loss

            lost = loss(state.services, report)
            keep_version(state.services, report)
    except Refused as cause:
        state.emit(Notice(str(cause)))
    return lost


def _conclude(state: EngineState, report: Report, *, attended: bool) -> Checkup:
    checkup, target = structs.replace(as_checkup(report), loss=_guard(state, report)), report.target
    if target.session_kind is SessionKind.MAIN:
        with state.lock:
            failed, lost = state.alarms.note(report), state.alarms.note_loss(report, checkup.loss)
        if not attended and (alarm := failed or lost):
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
