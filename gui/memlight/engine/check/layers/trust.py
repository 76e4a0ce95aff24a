"""The part of the Startup light that OpenClaw's trust records decide."""

from memlight.api.report import Detail
from memlight.engine.check.layers import listed
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.startup import Startup, Withheld
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import PromptReport
from memlight.model.evidence import BootstrapEvidence, Trust
from memlight.model.language import _
from memlight.model.vocabulary import Action, Reason


def require_weighable(survey: Survey, report: PromptReport) -> None:
    """A report from a throw-away state folder says nothing of trust, so the records have to be read."""
    if report.apart and MEMORY in survey.state.records and not survey.agent.release.tested:
        raise Unlearned(Reason.NO_SAFE_PROBE, _("OpenClaw could only be asked without its trust records."))


def explain(survey: Survey, startup: Startup, evidence: BootstrapEvidence) -> Detail:
    sentences = []
    if startup.memory.withheld is Withheld.UNTRUSTED:
        sentences.append(
            _("The agent wrote to it after someone else had, or during a turn that OpenClaw did not trust.")
        )
    at_risk = [MEMORY] * (evidence.trust is Trust.AT_RISK) + [USER] * evidence.user_file_at_risk
    if at_risk:
        sentences.append(_("Edited since the agent last wrote to it: {names}.").format(names=listed(at_risk)))
    doubted = at_risk or any(file.withheld is Withheld.UNTRUSTED for file in startup.files)
    return Detail(tuple(sentences), actions=(Action.REVIEW_AND_TRUST,) * bool(doubted))
