"""What the owner can do about a report, and which of those things comes first."""

from memlight.api.moves import Errand, Move, Repair
from memlight.engine.check.report import Report
from memlight.model.catalogue import REASONS
from memlight.model.findings import Finding
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, State

_MISSING = {Reason.TOKEN_NEEDED: Errand.ENTER_TOKEN, Reason.OPENCLAW_NOT_FOUND: Errand.FIND_PROGRAM}
_NO_TEST = (Reason.EARLIER_LAYER, Reason.OTHER_PLUGIN, Reason.OTHER_RUNTIME, Reason.RUNS_ELSEWHERE)
_OUTSIDE_MEMLIGHT = (
    Reason.CONFIG_UNREADABLE,
    Reason.SETTING_NOT_UNDERSTOOD,
    Reason.AGENT_NOT_FOUND,
    Reason.FILE_UNREADABLE,
    Reason.OVER_LIMIT,
)


def may_lead(action: Action) -> bool:
    """These switch something off that other agents may need, so they are offered, but never suggested."""
    return action not in (Action.CLOSE_LEAK, Action.STOP_DREAMING)


def depth_for(action: Action | None, shown: Report | None = None) -> Depth:
    """Only a repair of the Decision light needs the agent's own model, which costs money."""
    for_decision = action is Action.MOVE_RECORD or (shown and action in shown.details[Layer.DECISION].actions)
    return Depth.SESSION if for_decision else Depth.RUNTIME


def next_test(finding: Finding, depth: Depth) -> Errand | None:
    """The safe test that could turn this unknown into an answer."""
    if finding.light is not Light.UNKNOWN or finding.reason in _NO_TEST:
        return None
    if finding.reason in _MISSING:
        return _MISSING[finding.reason]
    # A full disk that OpenClaw met is cleared only by asking it again.
    full_disk = finding.reason is Reason.DISK_FULL and depth is Depth.FILES
    if full_disk or finding.reason in (*_OUTSIDE_MEMLIGHT, Reason.INDEXING, Reason.NOTHING_YET):
        return Errand.CHECK_AGAIN
    return Errand.TEST_SESSION if finding.layer is Layer.DECISION else Errand.ASK


def moves_for(report: Report, layer: Layer) -> tuple[Move, ...]:
    test = next_test(report.diagnosis[layer], report.diagnosis.depth)
    return (*map(Repair, report.details[layer].actions), *([test] if test else []))


def _repair(report: Report, finding: Finding) -> Repair | None:
    return next(map(Repair, filter(may_lead, report.details[finding.layer].actions)), None)


def _towards_knowing(report: Report, unknown: list[Finding]) -> Move | None:
    depth = report.diagnosis.depth
    if depth is Depth.FILES:
        return Errand.CHECK_AGAIN if any(each.reason is Reason.DISK_FULL for each in unknown) else Errand.ASK
    for finding in unknown:
        # An outage is tried again first: it is no reason to change a setting.
        if finding.reason is not Reason.PROVIDER_DOWN and (repair := _repair(report, finding)):
            return repair
        if finding.reason is Reason.INDEXING:
            return Errand.ASK
        is_calm = finding.reason and REASONS[finding.reason].calm
        if (not is_calm or finding.layer in (Layer.SEARCH, Layer.DECISION)) and (
            test := next_test(finding, depth)
        ):
            return test
    return None


def main_move(report: Report) -> Move:
    """Taken again and again, this leads to VERIFIED wherever Memlight can get there."""
    diagnosis = report.diagnosis
    unknown = [finding for finding in diagnosis.findings if finding.light is Light.UNKNOWN]
    if any(finding.reason is Reason.RUNS_ELSEWHERE for finding in unknown):
        return Errand.CHECK_AGAIN
    missing = next((_MISSING[each.reason] for each in diagnosis.findings if each.reason in _MISSING), None)
    if (failure := diagnosis.leading_failure) and failure.state is not State.SCOPE_LEAK:
        if missing and failure.layer is Layer.INDEX:  # only OpenClaw can repair its index
            return missing
        if repair := _repair(report, failure):
            return repair
        # What OpenClaw was seen to do can only be cleared by asking it again.
        if failure.layer is Layer.DECISION:
            return Errand.TEST_SESSION
        return Errand.CHECK_AGAIN if diagnosis.depth is Depth.FILES else Errand.ASK
    if missing:
        return missing
    if any(finding.reason in _OUTSIDE_MEMLIGHT for finding in unknown):
        return Errand.CHECK_AGAIN
    # With no memory yet, there is nothing that a test could prove.
    is_new = diagnosis[Layer.FILE].state is State.NOT_STARTED
    if not is_new and (move := _towards_knowing(report, unknown)):
        return move
    warnings = (finding for finding in diagnosis.findings if finding.light is Light.WARN)
    return next(filter(None, (_repair(report, finding) for finding in warnings)), Errand.CHECK_AGAIN)
