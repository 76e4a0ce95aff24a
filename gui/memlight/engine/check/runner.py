"""Runs a check: looks at the disk, asks OpenClaw as deeply as wanted, and judges."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check import proofs
from memlight.engine.check.bookkeeping import remember
from memlight.engine.check.layers import bootstrap, decision, file, index, recall, scope, workspace, write
from memlight.engine.check.observations import Observations
from memlight.engine.check.record_rows import RecordRows
from memlight.engine.check.report import Report
from memlight.engine.openclaw.errors import CheckUnavailable, attempt_or, unavailable
from memlight.engine.services import Services
from memlight.files.paths import real
from memlight.model.catalogue import FIT_ANY_STATE, actions_for
from memlight.model.classify import all_unknown, classify
from memlight.model.evidence import Evidence, Observed, Unknown
from memlight.model.findings import Diagnosis, Finding, RecordFindings
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.visible import one_line
from memlight.model.vocabulary import Depth, Layer, Light, Reason, State
from memlight.model.work import Cancelled, Job, Refused

Gather = Callable[[AgentSnapshot, Observations], tuple[Observed, Detail]]
_LAYERS = (workspace, file, write, scope, bootstrap, index, recall, decision)
_GATHER: Mapping[Layer, Gather] = {layer: each.gather for layer, each in zip(Layer, _LAYERS, strict=True)}


def check(
    services: Services,
    target: Target,
    depth: Depth,
    job: Job,
    extra: Sequence[SearchSubject] = (),
    *,
    search_anew: bool = True,
    lasting: bool = False,
    with_recall: bool = False,
    taken: AgentSnapshot | None = None,
) -> Report:
    """Checks an agent. `extra` are further passages that search must return.

    With `lasting`, what this depth does not reach is filled in from earlier proofs that still hold.
    `with_recall` makes the recall test anew, even where no gateway makes it quick.
    `taken` is a snapshot of this moment, which has read some of the files already.
    """

    def look() -> Report:
        snapshot = taken or AgentSnapshot(services, target)
        if depth is Depth.FILES and not lasting:
            return _judge(snapshot, Observations(depth=depth, at=snapshot.at))

        if depth is Depth.FILES:
            return _judge(snapshot, proofs.resumed(snapshot))
        from memlight.engine.check.observer import observe

        # A second look, so that nothing counts which changed while OpenClaw was being asked.
        snapshot, seen = _look_again(
            services,
            target,
            observe(snapshot, depth, job, extra, search_anew=search_anew, with_recall=with_recall),
        )
        proofs.keep(snapshot, seen)
        if lasting:
            proofs.add_decision(seen, snapshot)
        return _judge(snapshot, seen)

    job.step(_("Reading the files"))
    return _guarded(target, depth, look)


def _guarded(target: Target, depth: Depth, look: Callable[[], Report]) -> Report:
    """Runs a check. Any error outside a layer gives eight unknown lights that name it."""
    try:
        return look()
    except Cancelled:
        raise
    except Exception as error:
        at = datetime.now(UTC)
        evidence, detail = _not_learned(error, at)
        findings = all_unknown(evidence.reason, at)
        diagnosis = Diagnosis(findings, depth, at, session_kind=target.session_kind)
        details = {finding.layer: _finished(detail, finding, diagnosis) for finding in findings}
        return Report(target=target, diagnosis=diagnosis, details=details)


def refresh(services: Services, earlier: Report, job: Job, *, lasting: bool = False) -> Report:
    """Checks the files, and keeps deeper evidence while nothing that it depends on has changed."""
    job.step(_("Reading the files"))
    seen = earlier.observations
    if seen is None or seen.depth is Depth.FILES:
        return check(services, earlier.target, Depth.FILES, job, lasting=lasting)
    return _guarded(earlier.target, seen.depth, lambda: _judge(*_look_again(services, earlier.target, seen)))


def _look_again(services: Services, target: Target, seen: Observations) -> tuple[AgentSnapshot, Observations]:
    snapshot = AgentSnapshot(services, target, seen.workspace)
    valid = seen.still_valid(snapshot)
    if valid.workspace is None and snapshot.workspace != snapshot.predicted_workspace:
        snapshot = AgentSnapshot(services, target)
    return snapshot, valid


def tidy(services: Services, target: Target, job: Job) -> None:
    """Removes what a killed check left in the workspace, index or gateway. Free when there is nothing."""
    left = services.store.agent(target).leftovers.load()
    if left.canary or left.sessions:
        from memlight.engine.agent.connection import runtime_for

        with suppress(CheckUnavailable), runtime_for(AgentSnapshot(services, target), job):
            pass  # connecting clears up


def gather(layer: Layer, snapshot: AgentSnapshot, seen: Observations) -> tuple[Observed, Detail]:
    try:
        snapshot.agent.require_here()
        needs_config = layer not in (Layer.FILE, Layer.WRITE)
        if needs_config and seen.failure and seen.failure.reason is Reason.CONFIG_UNREADABLE:
            raise seen.failure
        return _GATHER[layer](snapshot, seen)
    except Cancelled:
        raise
    except Exception as error:  # one layer's fault must not take the others with it
        return _not_learned(error, snapshot.at)


def _not_learned(error: Exception, at: datetime) -> tuple[Unknown, Detail]:
    cause = unavailable(error)
    said = (str(cause),) if str(cause) else ()
    ours = cause.reason is Reason.CHECK_CRASHED and not isinstance(error, Refused)
    detail = Detail(technical=((type(error).__name__, str(error)),)) if ours else Detail(said)
    return Unknown(at=at, reason=cause.reason), detail


def _finished(detail: Detail, finding: Finding, diagnosis: Diagnosis) -> Detail:
    """Leaves repairs only on the first failure, and only those that fit its state and cause."""
    known = (*actions_for(finding.state), *FIT_ANY_STATE)
    # A leak makes nothing forgotten, so it keeps no later layer waiting.
    failures = [each for each in diagnosis.findings if each.light is Light.FAIL]
    first = next((each for each in failures if each.state is not State.SCOPE_LEAK), None)
    its_turn = first is None or finding in (first, failures[0])
    return structs.replace(
        detail,
        sentences=tuple(map(one_line, detail.sentences)),
        technical=tuple((one_line(name), one_line(value)) for name, value in detail.technical),
        actions=tuple(dict.fromkeys(action for action in detail.actions if its_turn and action in known)),
    )


def _judge(snapshot: AgentSnapshot, seen: Observations) -> Report:
    store, agent = snapshot.services.store, snapshot.agent
    gathered = {layer: gather(layer, snapshot, seen) for layer in Layer}
    whole = {layer: evidence for layer, (evidence, _detail) in gathered.items()}
    findings = classify(Evidence(*whole.values()))  # type: ignore[arg-type]
    lights = RecordRows(snapshot, seen, whole, {finding.layer: finding for finding in findings})
    rows = tuple(map(lights.row, snapshot.preferences.records))
    probes = seen.probes.values() if isinstance(seen.probes, Mapping) else ()
    diagnosis = Diagnosis(
        findings,
        seen.depth,
        snapshot.at,
        session_kind=snapshot.target.session_kind,
        route=seen.route,
        release=agent.release.number if agent.installation.known_release else None,
        workspace=None if agent.problem else store.opaque_id(f"workspace:{real(snapshot.workspace)}"),
        records=tuple(
            RecordFindings(store.opaque_id(f"record:{row.tracked.id}"), row.findings) for row in rows
        ),
        snapshot=snapshot.digest,
        model_calls=sum(probed.calls for probed in probes),
        tokens=sum(probed.tokens for probed in probes),
        is_forecast=bool(snapshot.target.as_release),
    )
    with suppress(Exception):  # the lights matter more than the memory of them
        remember(snapshot, diagnosis)
    startup = attempt_or(None, lambda: snapshot.startup)
    return Report(
        target=snapshot.target,
        diagnosis=diagnosis,
        details={each.layer: _finished(gathered[each.layer][1], each, diagnosis) for each in findings},
        records=rows,
        cut_map=startup.cut_map if startup and startup.memory.pasted else None,
        snapshot=snapshot,
        observations=seen,
    )
