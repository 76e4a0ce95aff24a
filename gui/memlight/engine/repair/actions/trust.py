from memlight.engine.check.layers import listed
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.plan.planner import Planner
from memlight.model.evidence import Trust
from memlight.model.language import _
from memlight.model.work import Refused


def review_and_trust(planner: Planner) -> str:
    survey = planner.survey
    for name in GUARDED:
        content = survey.files[name].content
        if content is not None and survey.state.trust(name, content) is not Trust.FINE:
            planner.retrust.append(name)
    if not planner.retrust:
        raise Refused(_("OpenClaw trusts the startup files already."))
    return _("OpenClaw will trust {names} again. The text does not change.").format(
        names=listed(planner.retrust)
    )
