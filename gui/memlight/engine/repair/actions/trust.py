"""The repairs for a startup file that OpenClaw does not trust."""

from memlight.engine.openclaw.memory import dreaming
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.plan.planner import Planner
from memlight.model.evidence import Trust
from memlight.model.language import _, listed
from memlight.model.work import Refused


def _doubted(planner: Planner, name: str) -> bool:
    content = planner.snapshot.files[name].content
    return content is not None and planner.snapshot.state.trust(name, content) is not Trust.FINE


def review_and_trust(planner: Planner) -> str:
    planner.retrust += [name for name in GUARDED if _doubted(planner, name)]
    if not planner.retrust:
        raise Refused(_("OpenClaw trusts the startup files already."))
    if dreaming.adds_to_memory(planner.agent) and dreaming.has_promoted(
        planner.snapshot.memory.content or b""
    ):
        planner.notes.append(_("Dreaming stays on, so its next addition can cost MEMORY.md its trust again."))
    return _("OpenClaw will trust {names} again. The text does not change.", names=listed(planner.retrust))


def stop_dreaming(planner: Planner) -> str:
    if not dreaming.adds_to_memory(planner.agent):
        raise Refused(_("Dreaming adds nothing to MEMORY.md as it is."))
    dreaming.switch_off(planner.config, planner.agent)
    planner.notes.append(
        _(
            "This holds for every agent of this OpenClaw. Notes are still written and searched, "
            "but none moves into MEMORY.md by itself, and the dream diary ends. What was added so far stays."
        )
    )
    planner.retrust += [name for name in GUARDED if _doubted(planner, name)]
    if not planner.retrust:
        return _("OpenClaw’s nightly job, “dreaming”, will be switched off.")
    return _(
        "The nightly additions will stop, and OpenClaw will trust {names} again.",
        names=listed(planner.retrust),
    )
