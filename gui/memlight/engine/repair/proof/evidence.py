"""What a proof is given, and what it gives back."""

from collections.abc import Callable

from msgspec import Struct

from memlight.engine.check.report import Report
from memlight.model.catalogue import headline
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.vocabulary import Layer, Light, Outcome


class RepairEvidence(Struct, frozen=True):
    plan: Plan
    layer: Layer | None  # that its spec names
    before: Report
    after: Report


Judgement = tuple[Outcome, list[str]]
Prover = Callable[[RepairEvidence], Judgement]


def unconfirmed(after: Report, *layers: Layer) -> Judgement:
    """An unverified outcome, with the cause that the first of these layers gives."""
    doubtful = (after.diagnosis[layer] for layer in layers)
    finding = next((each for each in doubtful if each.light is not Light.PASS), None)
    why = [headline(finding), *after.details[finding.layer].sentences] if finding else []
    return Outcome.UNVERIFIED, [_("The change was made, but OpenClaw could not confirm it."), *why]
