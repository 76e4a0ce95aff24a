"""Proves the settings for chats, which help from now on and change no light."""

from memlight.engine.repair.proof.evidence import Judgement, RepairEvidence, unconfirmed
from memlight.model.language import _
from memlight.model.vocabulary import Layer, Outcome


def setting_in_force(evidence: RepairEvidence) -> Judgement:
    is_in_force, after, seen = evidence.plan.is_in_force, evidence.after, evidence.after.observations
    if after.snapshot and is_in_force and not is_in_force(after.snapshot):
        return Outcome.NOT_REPAIRED, [_("The change is no longer there.")]
    if not seen or seen.failure or seen.settings_lag or not seen.route:
        return unconfirmed(after, Layer.WORKSPACE, Layer.SEARCH)
    return Outcome.REPAIRED, [_("OpenClaw has accepted the setting, and runs with it.")]


def instruction_in_place(evidence: RepairEvidence) -> Judgement:
    if (judgement := setting_in_force(evidence))[0] is not Outcome.REPAIRED:
        return judgement
    return Outcome.UNVERIFIED, [
        _("The instruction is in place. Only real chats can show that it is followed.")
    ]
