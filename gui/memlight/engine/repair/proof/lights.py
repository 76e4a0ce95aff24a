"""Proves a repair by the lights before and after it."""

from collections.abc import Callable

from memlight.engine.check.report import Report
from memlight.engine.repair import traced_repair
from memlight.engine.repair.plan import trust_steps
from memlight.engine.repair.proof.evidence import Judgement, Prover, RepairEvidence
from memlight.model.catalogue import STATES, actions_for, headline
from memlight.model.evidence import Injection
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.vocabulary import Confidence, Depth, Layer, Light, Outcome, Reason, State

# Each is True where it holds, False where it does not, and None where that is not known.
Conditions = list[bool | None]


class LightsChange:
    """The lights around one repair, narrowed to the traced passage if there is one."""

    def __init__(self, evidence: RepairEvidence) -> None:
        self.plan, self.action = evidence.plan, evidence.plan.action
        self.before, self.after = traced_repair.judged(evidence.before), traced_repair.judged(evidence.after)
        # An action that serves several states answers for the one that was showing.
        showing = (each.layer for each in self.before.diagnosis.findings if self.addresses(each.state))
        self.layer = next(showing, evidence.layer or Layer.WORKSPACE)
        self.was, self.now = self.before.diagnosis[self.layer], self.after.diagnosis[self.layer]

    def addresses(self, state: State) -> bool:
        return self.action in actions_for(state)


def _broken_records(report: Report) -> int:
    return sum(record.findings[0].light is Light.FAIL for record in report.diagnosis.records)


def _is_gone(change: LightsChange) -> bool | None:
    """Whether the fault is gone. What is left for a next step does not count against this one."""
    was, now = change.was, change.now
    if change.layer is Layer.WRITE and now.light is Light.FAIL:
        return _broken_records(change.after) < _broken_records(change.before)
    if now.state is State.MEMORY_LOST:
        return was.state is not now.state or was.facts.get("lostChars") != now.facts.get("lostChars")
    if now.state is was.state is State.NOTES_GARBLED:
        return was.facts["garbledFiles"] != now.facts["garbledFiles"]
    if was.reason is Reason.NOTES_LINKED and now.state is State.WRITE_FAILING:
        return now.reason is not was.reason  # what failed before stays unsaved
    if now.state is State.BOOTSTRAP_TRUNCATED:
        return not change.addresses(now.state)  # a file that is loaded again can turn out to be too long
    # A record is proved by its bytes, whatever the chats hold.
    if now.light is Light.UNKNOWN and now.reason is not Reason.CHATS_UNREAD:
        return None
    return now.light is not Light.FAIL and not (change.addresses(was.state) and now.state is was.state)


def _observed(finding: Finding) -> bool | None:
    if finding.light is Light.FAIL:
        return False
    return None if finding.light is Light.UNKNOWN or finding.confidence is Confidence.FILES else True


def _is_loaded(startup: Finding) -> bool | None:
    if startup.confidence is not Confidence.RUNTIME or startup.light is Light.UNKNOWN:
        return None
    return startup.facts.get("status") in (Injection.PRESENT, Injection.TRUNCATED)


def _seen_by_openclaw(change: LightsChange) -> Conditions:
    layer, was, after = change.layer, change.was, change.after.diagnosis
    conditions: Conditions = []
    if layer in (Layer.WORKSPACE, Layer.BOOTSTRAP):
        conditions.append(change.now.confidence is Confidence.RUNTIME or None)
    if layer is Layer.FILE and (was.state is not State.MEMORY_LOST or was.facts["fileExists"]):
        conditions.append(_is_loaded(after[Layer.BOOTSTRAP]))
    if layer is Layer.INDEX or (change.plan.proofs and layer is not Layer.WRITE):
        conditions.append(_observed(after[Layer.SEARCH]))
    if layer is Layer.DECISION and after.depth is Depth.SESSION:
        conditions.append(_observed(change.now))
    return conditions


def _why_not(change: LightsChange, outcome: Outcome) -> list[str]:
    wanted = Light.UNKNOWN if outcome is Outcome.UNVERIFIED else Light.FAIL
    later = change.after.diagnosis.findings[list(Layer).index(change.layer) :]
    finding = next((each for each in later if each.light is wanted), change.now)
    return [headline(finding), *change.after.details[finding.layer].sentences]


def _judged(
    conditions_of: Callable[[LightsChange], Conditions], state: State | None = None, *, mends: bool = True
) -> Prover:
    """Makes a prover. `state` is the fault where no light showed one; accepting `mends` nothing."""

    def prove(evidence: RepairEvidence) -> Judgement:
        change = LightsChange(evidence)
        conditions = [
            *conditions_of(change),
            trust_steps.still_arrives(change.plan.steps, evidence.after.diagnosis),
        ]
        if not all(conditions):
            outcome = Outcome.NOT_REPAIRED if False in conditions else Outcome.UNVERIFIED
            return outcome, _why_not(change, outcome)
        mended = change.was.state if change.was.state in STATES else state
        is_verified = mends and mended and change.addresses(mended) and change.now.light is Light.PASS
        sentence = STATES[mended].verification if mended and is_verified else headline(change.now)
        found = (_("Search finds the text in {path}.", path=each.path) for each in change.plan.proofs[:1])
        return Outcome.REPAIRED, [sentence, *found]

    return prove


def _confirmed(change: LightsChange) -> Conditions:
    return [_is_gone(change), *_seen_by_openclaw(change)]


def _no_group_searches(change: LightsChange) -> Conditions:
    """Requires that no group can search, by the count, since another warning may hide the state."""
    if change.now.light is Light.UNKNOWN:
        return [None]
    return [not change.now.facts["searchingGroups"], change.now.confidence is Confidence.RUNTIME or None]


def _fewer_groups_search(change: LightsChange) -> Conditions:
    if change.now.light is Light.UNKNOWN:
        return [None]
    return [change.now.facts["searchingGroups"] != change.was.facts["searchingGroups"]]


def _fewer_folders_wait(change: LightsChange) -> Conditions:
    """Requires one folder fewer to be waiting. The index waits for the last."""
    was, now = change.was, change.now
    if now.reason is Reason.FOLDER_UNLISTED:
        return [None if was.facts["unlistedPaths"] != now.facts["unlistedPaths"] else False]
    # With a warning, other notes are skipped, which is the next step.
    return [now.light is Light.WARN or _is_gone(change), *_seen_by_openclaw(change)]


light_clears = _judged(_confirmed)
# For what changes only Memlight's own notes, or is proved by bytes, so that no session is needed.
light_clears_by_files = _judged(lambda change: [_is_gone(change)])
text_is_back = _judged(_confirmed, State.MEMORY_LOST)
loss_is_dismissed = _judged(lambda change: [_is_gone(change)], mends=False)
groups_are_closed = _judged(_no_group_searches)
groups_are_trusted = _judged(_fewer_groups_search, mends=False)
folder_is_settled = _judged(_fewer_folders_wait)
folder_is_dropped = _judged(_fewer_folders_wait, mends=False)
