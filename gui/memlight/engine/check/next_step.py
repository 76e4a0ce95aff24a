"""What the owner can do about a report, and which of those things comes first."""

from memlight.api.next_steps import NextStep, Repair, UiCommand
from memlight.engine.check.report import Report
from memlight.model.actions import may_lead
from memlight.model.findings import Finding
from memlight.model.lead_finding import UNASKED, is_calm, leading, startup_unconfirmed
from memlight.model.vocabulary import Action, Confidence, Layer, Light, Reason, State

_MISSING = {Reason.TOKEN_NEEDED: UiCommand.ENTER_TOKEN, Reason.OPENCLAW_NOT_FOUND: UiCommand.FIND_PROGRAM}
_NO_TEST = (Reason.EARLIER_LAYER, Reason.OTHER_PLUGIN, Reason.OTHER_RUNTIME)
_OF_THE_PROVIDER = (Reason.PROVIDER_DOWN, Reason.PROVIDER_REFUSES, Reason.SEARCH_SLOW)
_OUTSIDE_MEMLIGHT = (
    Reason.CONFIG_UNREADABLE,
    Reason.SETTING_NOT_UNDERSTOOD,
    Reason.AGENT_NOT_FOUND,
    Reason.FILE_UNREADABLE,
    Reason.LEDGER_UNUSABLE,
    Reason.OVER_LIMIT,
    Reason.UNREACHABLE,
)


def next_test(finding: Finding) -> UiCommand | None:
    """The safe test that could turn this unknown into an answer."""
    if finding.light is not Light.UNKNOWN or finding.reason in _NO_TEST:
        return None
    if finding.reason is Reason.RUNS_ELSEWHERE:
        return UiCommand.ADD_MACHINE
    if finding.reason in _MISSING:
        return _MISSING[finding.reason]
    if finding.reason in (*_OUTSIDE_MEMLIGHT, Reason.INDEXING, Reason.NOTHING_YET, Reason.CHATS_UNREAD):
        return UiCommand.CHECK_AGAIN
    if finding.layer is not Layer.DECISION and finding.reason in (*UNASKED, Reason.VERSION_NOT_UNDERSTOOD):
        return UiCommand.ASK
    return _again(finding)


def steps_for(report: Report, layer: Layer) -> tuple[NextStep, ...]:
    test = next_test(report.diagnosis[layer])
    unsaved = [UiCommand.SHOW_UNSAVED] if report.diagnosis[layer].facts.get("failedSaves") else []
    return (*map(Repair, report.details[layer].actions), *unsaved, *([test] if test else []))


def _repair(report: Report, finding: Finding) -> Repair | None:
    return next(map(Repair, filter(may_lead, report.details[finding.layer].actions)), None)


def _again(finding: Finding) -> UiCommand:
    """The command that repeats the check. What OpenClaw showed is cleared only by asking it."""
    if finding.layer is Layer.DECISION:
        return UiCommand.TEST_SESSION
    return UiCommand.ASK if finding.confidence is Confidence.RUNTIME else UiCommand.CHECK_AGAIN


def main_step(report: Report, *, may_offer: bool = False) -> NextStep:
    """The fix for the leading finding. Taken again and again, it leads to VERIFIED where Memlight can.

    With `may_offer`, the consent to ask OpenClaw again and again takes the place of asking it once.
    """
    diagnosis = report.diagnosis
    first = leading(diagnosis)
    if first is None or is_calm(first):
        # With no memory yet, there is nothing that a test could prove.
        if diagnosis[Layer.FILE].state is State.NOT_STARTED:
            return UiCommand.CHECK_AGAIN
        if may_offer and (first is None or first.reason in (*UNASKED, Reason.INDEXING)):
            return UiCommand.KEEP_CHECKED
        if first:
            return UiCommand.ASK if first.reason in UNASKED else UiCommand.CHECK_AGAIN
        if startup_unconfirmed(diagnosis):
            return UiCommand.ASK
        if diagnosis[Layer.DECISION].light is Light.UNKNOWN:
            return UiCommand.TEST_SESSION
        return UiCommand.CHECK_AGAIN
    missing = next((_MISSING[each.reason] for each in diagnosis.findings if each.reason in _MISSING), None)
    if missing and first.layer is Layer.INDEX and first.light is Light.FAIL:
        return missing  # only OpenClaw can repair its index
    # The provider's trouble is no reason to give up search by meaning, so that is only offered.
    is_outage = first.layer is Layer.SEARCH and first.reason in _OF_THE_PROVIDER
    if not is_outage and (repair := _repair(report, first)):
        return repair
    if first.state is State.WRITE_FAILING and not first.reason:
        return UiCommand.SHOW_UNSAVED
    return next_test(first) or _again(first)


def other_step(report: Report, main: NextStep) -> Repair | None:
    """The repair that is as good as the main one: a file that is too long can be shortened instead."""
    shorten = Repair(Action.CURATE_MEMORY)
    is_offered = main == Repair(Action.RAISE_BUDGET) and shorten in steps_for(report, Layer.BOOTSTRAP)
    return shorten if is_offered else None
