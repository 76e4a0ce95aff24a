"""The part of the Startup light that OpenClaw's trust records decide."""

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory import dreaming
from memlight.engine.openclaw.memory.startup import Startup, WithheldReason
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.model.evidence import BootstrapEvidence, Trust
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Reason


def require_known_rule(snapshot: AgentSnapshot) -> None:
    """Raises unless this release's trust rule is known, or the files already show a fault."""
    release, memory = snapshot.agent.release, snapshot.startup.memory
    if not release.trust_known and not memory.withheld and memory.cut.whole:
        message = _("Memlight does not know when OpenClaw {release} stops trusting MEMORY.md.")
        raise CheckUnavailable(Reason.VERSION_NOT_UNDERSTOOD, message.format(release=release.label))


def _why_dropped(snapshot: AgentSnapshot, name: str) -> str:
    if snapshot.state.records[name].untrusted:
        message = _(
            "The agent wrote to {name} after someone else had, or in a chat that OpenClaw did not trust."
        )
    else:
        message = _(
            "{name} was edited since the agent last wrote to it, and this release then leaves it out at once."
        )
    return message.format(name=name)


def _of_dreaming(snapshot: AgentSnapshot) -> Detail:
    content, record = snapshot.memory.content or b"", snapshot.state.records[MEMORY]
    if not dreaming.has_promoted(content):
        return Detail()
    if dreaming.was_first_to_edit(content, record.file_hash):
        cause = _(
            "It was dreaming, OpenClaw’s own nightly job, that added to MEMORY.md. "
            "OpenClaw takes that for someone else’s edit."
        )
    else:
        cause = _(
            "MEMORY.md has lines from dreaming, OpenClaw’s own nightly job. "
            "OpenClaw takes those for someone else’s edit, so they may be the cause."
        )
    technical = ((_("Mark of dreaming"), dreaming.MARK),)
    if not dreaming.adds_to_memory(snapshot.agent):
        return Detail((cause, _("Dreaming is switched off now.")), technical)
    estimate = _("As long as dreaming is on, this will happen again.")
    return Detail((cause, estimate), technical, (Action.STOP_DREAMING,))


def explain(snapshot: AgentSnapshot, startup: Startup, evidence: BootstrapEvidence) -> Detail:
    dropped = [file.name for file in startup.files if file.withheld is WithheldReason.UNTRUSTED]
    at_risk = [MEMORY] if evidence.trust is Trust.AT_RISK else []
    at_risk += [USER] if evidence.user_file_at_risk else []
    if not dropped and not at_risk:
        return Detail()
    sentences = [_why_dropped(snapshot, name) for name in dropped]
    if at_risk:
        sentences.append(_("Edited since the agent last wrote to it: {names}.", names=listed(at_risk)))
    dreamt = _of_dreaming(snapshot) if MEMORY in dropped + at_risk else Detail()
    return Detail(
        (*sentences, *dreamt.sentences), dreamt.technical, (Action.REVIEW_AND_TRUST, *dreamt.actions)
    )
