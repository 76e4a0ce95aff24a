"""What the operator can do next, and which of those things the main button offers. No Qt."""

from enum import Enum

from msgspec import Struct

from memlight.engine.check.observations import Subject
from memlight.engine.check.report import Report
from memlight.model.actions import ACTIONS
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason
from memlight.ui.wording import is_calm


class Errand(Enum):
    CHECK_AGAIN = _("Check again")
    ASK = _("Ask OpenClaw")
    TEST_SESSION = _("Test a fresh session")
    ENTER_TOKEN = _("Enter the token…")
    FIND_PROGRAM = _("Find the OpenClaw program…")
    SHOW_CUT_MAP = _("Show the cut map")
    SAFETY_NET = _("Safety net…")


class Repair(Struct, frozen=True):
    action: Action
    record_id: str | None = None
    extra: tuple[Subject, ...] = ()  # a traced passage that the repair is for


Move = Errand | Repair

_MISSING = {Reason.TOKEN_NEEDED: Errand.ENTER_TOKEN, Reason.OPENCLAW_NOT_FOUND: Errand.FIND_PROGRAM}
_OUTSIDE_MEMLIGHT = (
    Reason.CONFIG_UNREADABLE,
    Reason.AGENT_NOT_FOUND,
    Reason.FILE_UNREADABLE,
    Reason.OVER_LIMIT,
)


def title_of(move: Move) -> str:
    if isinstance(move, Errand):
        return str(move.value)
    return _("{title}…").format(title=ACTIONS[move.action].title)


def repairs_for(report: Report, layer: Layer) -> list[Repair]:
    detail = report.details.get(layer)
    return [Repair(action) for action in detail.actions] if detail else []


def next_test(finding: Finding) -> Errand | None:
    """The safe test that could turn this unknown into an answer."""
    if finding.light is not Light.UNKNOWN:
        return None
    if finding.reason in (Reason.EARLIER_LAYER, Reason.OTHER_PLUGIN, Reason.OTHER_RUNTIME):
        return None
    if finding.reason in _MISSING:
        return _MISSING[finding.reason]
    if finding.reason in (*_OUTSIDE_MEMLIGHT, Reason.INDEXING):
        return Errand.CHECK_AGAIN
    return Errand.TEST_SESSION if finding.layer is Layer.DECISION else Errand.ASK


def main_move(report: Report) -> Move:
    """Taken again and again, this leads to VERIFIED wherever Memlight can get there."""
    diagnosis = report.diagnosis
    missing = next((_MISSING[each.reason] for each in diagnosis.findings if each.reason in _MISSING), None)
    if failure := diagnosis.first(Light.FAIL):
        if missing and failure.layer is Layer.INDEX:  # only OpenClaw can repair its index
            return missing
        if repairs := repairs_for(report, failure.layer):
            return repairs[0]
        # What OpenClaw was seen to do can only be cleared by asking it again.
        if failure.layer is Layer.DECISION:
            return Errand.TEST_SESSION
        return Errand.CHECK_AGAIN if diagnosis.depth is Depth.FILES else Errand.ASK
    unknown = [finding for finding in diagnosis.findings if finding.light is Light.UNKNOWN]
    if missing:
        return missing
    if any(finding.reason in _OUTSIDE_MEMLIGHT for finding in unknown):
        return Errand.CHECK_AGAIN
    if diagnosis.depth is Depth.FILES:
        return Errand.ASK
    for finding in unknown:
        # An outage is tried again first: it is no reason to change a setting.
        if finding.reason is not Reason.PROVIDER_DOWN and (repairs := repairs_for(report, finding.layer)):
            return repairs[0]
        if finding.reason is Reason.INDEXING:
            return Errand.ASK
        if (not is_calm(finding) or finding.layer in (Layer.SEARCH, Layer.DECISION)) and (
            test := next_test(finding)
        ):
            return test
    for finding in diagnosis.findings:
        if finding.light is Light.WARN and (repairs := repairs_for(report, finding.layer)):
            return repairs[0]
    return Errand.CHECK_AGAIN
