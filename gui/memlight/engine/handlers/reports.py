"""What follows from every report, whoever asked for it: alarms and the next step."""

from contextlib import suppress

from msgspec import structs

from memlight.api.report import CheckResult, RecordRow
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check import runner
from memlight.engine.check.layers.workspace import untested_notice
from memlight.engine.check.next_step import main_step, other_step, steps_for
from memlight.engine.check.question_rows import summary, with_arrival
from memlight.engine.check.report import Report
from memlight.engine.handlers.state import EngineState
from memlight.engine.store.store import LastAnswers
from memlight.engine.text.keys import find_keys, masked_with
from memlight.engine.watch import auto_check
from memlight.files.paths import read_text
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer, Light, Route, SessionKind
from memlight.model.work import Job


def _as_shown(snapshot: AgentSnapshot, row: RecordRow) -> RecordRow:
    """Masks a record by its whole file, since a secret's label may be outside its lines."""
    keys = []
    with suppress(OSError):
        keys = list(find_keys(read_text(snapshot.workspace / row.tracked.path)))
    tracked = structs.replace(row.tracked, text=masked_with(row.tracked.text, keys))
    return structs.replace(row, tracked=tracked, diff=row.diff and masked_with(row.diff, keys))


def _consented_depth(report: Report) -> Depth:
    snapshot = report.snapshot
    has_consent = snapshot and snapshot.kept.switches.load().canary_announced
    return Depth.RUNTIME if snapshot and has_consent and snapshot.agent.installation.program else Depth.FILES


def as_result(report: Report) -> CheckResult:
    snapshot, diagnosis = report.snapshot, report.diagnosis
    switches = snapshot.kept.switches.load() if snapshot else None
    step = main_step(report, may_offer=auto_check.may_offer(report))
    answers = snapshot.kept.answers.load() if snapshot and report.records else LastAnswers()
    rows = [with_arrival(_as_shown(snapshot, row) if snapshot else row, answers) for row in report.records]
    return CheckResult(
        target=report.target,
        diagnosis=diagnosis,
        details=report.details,
        next_step=step,
        other_step=other_step(report, step),
        ask_in=auto_check.seconds_to_wait(report),
        moves={layer: steps_for(report, layer) for layer in Layer},
        records=tuple(rows),
        questions_summary=summary(rows, answers),
        cut_map=report.cut_map,
        consented_depth=_consented_depth(report),
        has_stopped=bool(
            snapshot and diagnosis.route is Route.GATEWAY and not auto_check.has_gateway(snapshot)
        ),
        asks_about_versions=bool(switches and not (switches.keep_versions or switches.versions_chosen)),
        was_updated=bool(
            snapshot and not snapshot.agent.problem and not snapshot.kept.releases.load().is_told
        ),
        caveat=untested_notice(snapshot)
        if snapshot and diagnosis[Layer.WORKSPACE].light is Light.PASS
        else None,
    )


def _conclude(state: EngineState, report: Report, *, attended: bool) -> CheckResult:
    check_result, target = as_result(report), report.target
    if target.session_kind is SessionKind.MAIN:
        with state.lock:
            alarm = state.alarms.note(report)
        if not attended and alarm:
            state.emit(alarm)
    elif state.watcher:
        # Only a private session receives the memory, so the watch goes by that one, whichever is in view.
        private = free_check(
            state, Target(target.state_dir, target.agent), Job(), attended=attended, lasting=True
        )
        return structs.replace(check_result, private=private.diagnosis, ask_in=private.ask_in)
    return check_result


def without_snapshot(report: Report) -> Report:
    """Drops the snapshot from a report, since it holds every note's text."""
    return Report(
        target=report.target,
        diagnosis=report.diagnosis,
        details=report.details,
        observations=report.observations,
    )


def build_on(state: EngineState, report: Report) -> None:
    """Keeps this report, so that later checks of the files start from what OpenClaw said."""
    with state.lock:
        state.deep[report.target] = without_snapshot(report)


def deep_result(state: EngineState, report: Report) -> CheckResult:
    """The result of a check that the owner asked for."""
    build_on(state, report)
    return _conclude(state, report, attended=True)


def latest(state: EngineState, target: Target, job: Job, *, lasting: bool) -> Report:
    earlier = state.deep.get(target)
    if earlier is None:
        report = runner.check(state.services, target, Depth.FILES, job, lasting=lasting)
    else:
        report = runner.refresh(state.services, earlier, job, lasting=lasting)
    with state.lock:
        # A deeper check may have ended meanwhile.
        if state.deep.get(target) is earlier and report.diagnosis.depth is not Depth.FILES:
            state.deep[target] = without_snapshot(report)
    return report


def free_check(
    state: EngineState, target: Target, job: Job, *, attended: bool, lasting: bool = False
) -> CheckResult:
    report = latest(state, target, job, lasting=lasting)
    # An overtaken check must not be taken for the latest state of things.
    job.stop_if_cancelled()
    return _conclude(state, report, attended=attended)
