"""The one finding that an agent's headline, its sentence and its button all speak of."""

from memlight.model.catalogue import REASONS
from memlight.model.findings import Diagnosis, Finding, rank
from memlight.model.vocabulary import Confidence, Layer, Light, Reason

# Asking OpenClaw answers these.
UNASKED = (Reason.NOT_CHECKED, Reason.OUT_OF_DATE, Reason.UNPREDICTABLE)


def is_calm(finding: Finding) -> bool:
    return finding.reason is not None and REASONS[finding.reason].calm


def rank_of(finding: Finding) -> int:
    return rank(finding.light, calm=is_calm(finding))


def is_open(finding: Finding) -> bool:
    """Whether the finding needs attention. The optional Decision test does not, if never run."""
    if finding.light is Light.UNKNOWN:
        return not (finding.layer is Layer.DECISION and finding.reason in UNASKED)
    return finding.light in (Light.FAIL, Light.WARN)


def is_catching_up(diagnosis: Diagnosis) -> bool:
    """Whether a search that is known to work is only taking in a save of the last minute."""
    return diagnosis[Layer.INDEX].reason is Reason.INDEXING and diagnosis[Layer.SEARCH].light is Light.PASS


def leading(diagnosis: Diagnosis) -> Finding | None:
    """The finding to show, or None if all is well. Of those that wait, an answerable one leads."""

    def order(finding: Finding) -> tuple[bool, int, bool, bool]:
        waits = is_calm(finding) and finding.reason not in (*UNASKED, Reason.INDEXING)
        elsewhere = finding.reason is Reason.RUNS_ELSEWHERE
        return not elsewhere, rank_of(finding), finding.reason is Reason.EARLIER_LAYER, waits

    passing = Layer.INDEX if is_catching_up(diagnosis) else None
    waiting = (each for each in diagnosis.findings if is_open(each) and each.layer is not passing)
    return diagnosis.leading_failure or min(waiting, key=order, default=None)


def startup_unconfirmed(diagnosis: Diagnosis) -> bool:
    startup = diagnosis[Layer.BOOTSTRAP]
    return startup.light is Light.PASS and startup.confidence is Confidence.FILES
