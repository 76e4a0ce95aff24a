"""Proves the answers to fading notes."""

from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.repair.proof.evidence import Judgement, RepairEvidence, unconfirmed
from memlight.model.language import _
from memlight.model.vocabulary import Layer, Outcome

# A sample is small, and one passage may trade places with another.
_CHANCE = 1


def notes_come_back(evidence: RepairEvidence) -> Judgement:
    before, after = (each.details[Layer.SEARCH].recall for each in (evidence.before, evidence.after))
    if not (after and evidence.after.snapshot) or after.has_faded is None:
        if after:
            return Outcome.UNVERIFIED, [
                _("The copies are made, but there are too few old notes to test them.")
            ]
        return unconfirmed(evidence.after, Layer.INDEX, Layer.SEARCH)
    sentences = [after.sentence(evidence.after.snapshot.agent.name)]
    if before:
        message = _(
            "Before, it was {older}. Of {tried} from this month it brings back {now}, and before {was}."
        )
        counts = {"tried": after.recent.tried, "now": after.recent.returned, "was": before.recent.returned}
        sentence = message.format(older=before.older.returned, **counts)
        sentences.append(
            sentence if after.recent.tried else _("Before, it was {older}.", older=before.older.returned)
        )
    is_worse = before and after.recent.returned < before.recent.returned - _CHANCE
    has_faded = evidence.after.diagnosis[Layer.SEARCH].facts.get("notesFaded")
    return Outcome.NOT_REPAIRED if has_faded or is_worse else Outcome.REPAIRED, sentences


def notes_may_fade(evidence: RepairEvidence) -> Judgement:
    if not (snapshot := evidence.after.snapshot):
        return unconfirmed(evidence.after, Layer.WORKSPACE)
    if snapshot.preferences.old_notes != "fading" or attempt_or(False, lambda: bool(snapshot.notes.copies)):
        return Outcome.NOT_REPAIRED, [_("Memlight’s undated copies could not all be removed.")]
    return Outcome.REPAIRED, [_("Old notes may fade, and Memlight no longer warns of it.")]
