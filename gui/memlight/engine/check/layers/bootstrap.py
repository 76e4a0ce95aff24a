"""Startup: what a new chat gets of MEMORY.md."""

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import trust
from memlight.engine.check.layers.file import only_in_icloud
from memlight.engine.check.layers.startup_causes import DELIVERIES, explain, garbled_others, incomplete_others
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.agent.agent import Delivery
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.first_run import would_be_seeded
from memlight.engine.openclaw.memory.startup import (
    LoadedFile,
    Startup,
    WithheldReason,
    judging_plugin,
    predict_startup,
    stumbling_blocks,
)
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import PromptReport, ReportRow
from memlight.model.evidence import BootstrapEvidence, Injection, Trust, Unknown
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence, Reason


def _predicted(snapshot: AgentSnapshot, startup: Startup) -> BootstrapEvidence:
    memory = startup.memory
    user, recorded = snapshot.files[USER].content, not judging_plugin(snapshot.agent)
    status = Injection.PRESENT if memory.cut.whole else Injection.TRUNCATED
    return BootstrapEvidence(
        at=snapshot.at,
        status=Injection.NOT_LOADED if memory.withheld else status,
        raw_chars=memory.cut.raw,
        injected_chars=memory.cut.length,
        limit_chars=memory.limit,
        on_demand=memory.fetched,
        trust=snapshot.state.trust(MEMORY, snapshot.memory.content) if recorded else Trust.FINE,
        user_file_at_risk=recorded and user is not None and snapshot.state.trust(USER, user) is Trust.AT_RISK,
        filtered_lines=sum(len(file.filtered_lines) for file in startup.files),
        other_files_incomplete=len(
            {*(file.name for file in incomplete_others(startup)), *garbled_others(snapshot)}
            | snapshot.extra_files.passed_over.keys()
        ),
        prediction_tested_for_release=snapshot.agent.release.tested,
    )


def _left_out_on_purpose(row: ReportRow, memory: LoadedFile, report: PromptReport) -> bool:
    """Whether another runtime reports 0 by design. OpenClaw's own cut does so only with no budget."""
    spent = sum(each.injected_chars or 0 for each in report.injected_workspace_files)
    room_to_spare = memory.cut.length > 0 and spent < report.bootstrap_total_max_chars / 2
    return row.injected_chars == 0 < row.raw_chars and (room_to_spare or not row.truncated)


def _injection(row: ReportRow | None, memory: LoadedFile, report: PromptReport) -> tuple[Injection, int]:
    """What arrived of MEMORY.md, and how many characters."""
    unseen = memory.withheld is WithheldReason.SWITCHED_OFF or (
        memory.withheld is WithheldReason.UNTRUSTED and report.apart
    )
    if row and (row.missing or memory.fetched):
        return Injection.MISSING_MARKER if row.missing else Injection.PRESENT, 0
    is_unreadable = memory.withheld is WithheldReason.UNREADABLE
    if row is None or unseen or row.raw_chars != memory.cut.raw or is_unreadable:
        return Injection.NOT_LOADED, 0
    if row.injected_chars is None or _left_out_on_purpose(row, memory, report):
        raise CheckUnavailable(Reason.OTHER_RUNTIME)
    # An early release's cut can be longer than a short file, and is then not reported as one.
    cut = row.truncated or row.injected_chars != row.raw_chars
    return Injection.TRUNCATED if cut else Injection.PRESENT, row.injected_chars


def _weighed(predicted: BootstrapEvidence, startup: Startup, report: PromptReport) -> BootstrapEvidence:
    """Corrects the prediction by OpenClaw's report, which counts an error notice as the file.

    It comes from the built-in runtime, whose loader the others share. What they fetch themselves is not cut.
    """
    # An early release loads the lower-case name too.
    row = report.row(MEMORY) or report.row(MEMORY.lower())
    status, injected = _injection(row, startup.memory, report)
    fetched = {file.name for file in startup.files if file.fetched}
    cut_rows = (other for other in report.injected_workspace_files if other.truncated and other is not row)
    others = [other for other in cut_rows if other.name not in fetched]
    return structs.replace(
        predicted,
        confidence=Confidence.RUNTIME,
        status=status,
        injected_chars=injected,
        other_files_incomplete=max(predicted.other_files_incomplete, len(others)),
    )


def require_known_runtime(snapshot: AgentSnapshot, seen: Observations) -> None:
    agent = snapshot.agent
    if seen.other_runtime not in (None, agent.wanted_runtime) or agent.delivery is Delivery.UNKNOWN:
        raise CheckUnavailable(Reason.OTHER_RUNTIME, seen.other_runtime or agent.other_runtime or "")


def _stopped_by_markers(snapshot: AgentSnapshot) -> tuple[BootstrapEvidence, Detail]:
    """Goes by the files alone: a gateway that has run a turn does not look again until it restarts."""
    markers = snapshot.old_markers
    evidence = BootstrapEvidence(at=snapshot.at, status=Injection.NOT_LOADED, old_markers=len(markers))
    sentence = _(
        "OpenClaw refuses to start a chat while this is there: {names}.", names=listed(map(str, markers))
    )
    return evidence, Detail((sentence,), actions=(Action.SET_MARKER_ASIDE,))


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[BootstrapEvidence | Unknown, Detail]:
    startup = snapshot.startup
    if snapshot.old_markers:
        return _stopped_by_markers(snapshot)
    require_known_runtime(snapshot, seen)
    if snapshot.agent.release.traits.sandbox_copy_lacks_memory and snapshot.agent.sandbox_hides_writes:
        # Asking does not help: Memlight's own sessions run outside the sandbox.
        message = _("In a sandbox without write access, this release loads a copy that has no MEMORY.md.")
        raise CheckUnavailable(Reason.NO_SAFE_PROBE, message)
    unreadable = startup.memory.withheld is WithheldReason.UNREADABLE
    if only_in_icloud(snapshot) or (unreadable and not isinstance(snapshot.memory.error, PermissionError)):
        raise CheckUnavailable(Reason.EARLIER_LAYER)
    if not startup.memory.withheld and (
        names := stumbling_blocks(snapshot.agent, snapshot.files, snapshot.state)
    ):
        message = _("OpenClaw cannot read {names}, which can keep a first chat from starting at all.")
        raise CheckUnavailable(Reason.FILE_UNREADABLE, message.format(names=listed(names)))
    evidence = predicted = _predicted(snapshot, startup)
    report = seen.report or seen.failure
    if isinstance(report, PromptReport):
        budgets = (report.bootstrap_max_chars, report.bootstrap_total_max_chars)
        startup = predict_startup(snapshot.agent, snapshot.files, snapshot.state, budgets)
        if report.apart:
            trust.require_known_rule(snapshot)
        evidence = _weighed(_predicted(snapshot, startup), startup, report)
        absent = {evidence.status, predicted.status} <= {Injection.NOT_LOADED, Injection.MISSING_MARKER}
        agrees = absent or (evidence.status, evidence.injected_chars) == (
            predicted.status,
            predicted.injected_chars,
        )
        arrives = evidence.status in (Injection.PRESENT, Injection.TRUNCATED)
        if arrives and not (agrees and startup.exact) and would_be_seeded(snapshot.agent):
            # Our own session leaves the starter files as they are, and so has other room than a real one.
            message = _("Its next chat changes the starter files, which come first. Talk to it once.")
            raise CheckUnavailable(Reason.NO_SAFE_PROBE, message)
        evidence = structs.replace(evidence, at=seen.at, prediction_disagreed=not agrees)
    elif report and predicted.status is Injection.PRESENT:
        # A fault that the files show stands; a good prediction is not the answer that was asked for.
        return seen.unknown(report), Detail((str(report),) if str(report) else ())
    elif not startup.memory.withheld and plugins.drops_memory_file(snapshot.agent):
        evidence = structs.replace(predicted, status=Injection.NOT_LOADED, injected_chars=0)
    elif not startup.memory.withheld:
        _require_predictable(snapshot, startup)

    detail = explain(snapshot, startup, evidence)
    if evidence.prediction_disagreed:
        message = _(
            "The files suggested {expected:,} characters; OpenClaw delivered {seen:,}, and that counts."
        )
        notice = message.format(expected=predicted.injected_chars, seen=evidence.injected_chars)
        detail = structs.replace(detail, sentences=(*detail.sentences, notice))
    return evidence, detail


def _require_predictable(snapshot: AgentSnapshot, startup: Startup) -> None:
    trust.require_known_rule(snapshot)
    agent, memory = snapshot.agent, startup.memory
    if plugin := judging_plugin(agent):
        message = _("OpenClaw loads MEMORY.md only if the memory plugin “{name}” approves it.")
        raise CheckUnavailable(Reason.UNPREDICTABLE, message.format(name=plugin))
    if not startup.exact or (memory.pasted and agent.may_have_smaller_budget(memory.cut.raw)):
        raise CheckUnavailable(Reason.UNPREDICTABLE, DELIVERIES.get(agent.delivery, ""))
