"""The second half of every repair: the change itself, the evidence after it, and the outcome."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct, structs

from memlight.api.next_steps import Repair
from memlight.engine.agent.practice import is_practice
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.check.runner import check
from memlight.engine.ledger.erasure import forget
from memlight.engine.memory.remains import still_standing, where_it_remains
from memlight.engine.repair import traced_repair
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.apply.performer import RESTART_OWED, Performer
from memlight.engine.repair.apply.rehearsal import rehearse
from memlight.engine.repair.preparation import bears_on_search, plan_for_one, require_yes
from memlight.engine.repair.proof.edits import changed_lines
from memlight.engine.repair.proof.evidence import Judgement, RepairEvidence
from memlight.engine.repair.specs import SPECS, RepairFlag, has_flag
from memlight.engine.services import Services
from memlight.engine.store.history import History
from memlight.model.actions import may_lead
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.steps import SyncIndex
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, worst_outcome
from memlight.model.work import Cancelled, Job, Refused


class Result(Struct, frozen=True):
    outcome: Outcome
    after: Report | None
    sentences: tuple[str, ...] = ()
    can_undo: bool = False
    next_step: Repair | None = None


def _next_step(action: Action, outcome: Outcome, after: Report) -> Repair | None:
    """The next failed layer's repair, or the next smallest one where this did not work."""
    # The next repair starts from the whole agent's lights again.
    actions = [action for layer in Layer for action in after.details[layer].actions if may_lead(action)]
    if outcome is not Outcome.REPAIRED and action in actions:
        actions = actions[actions.index(action) + 1 :]
    return Repair(actions[0]) if actions and after.diagnosis.first(Light.FAIL) else None


def _merged(services: Services, before: Report, previewed: Plan) -> Plan:
    """The owner's edit, made anew around what the agent has written since the preview."""
    if not has_flag(previewed.action, RepairFlag.MERGES) or not any(rehearse(previewed.steps)):
        return previewed
    again = plan_for_one(services, before, previewed.action, previewed.choices)
    if again.blocker or again.reviews or changed_lines(again) != changed_lines(previewed):
        raise Refused(
            _("The agent wrote there meanwhile, so nothing was changed. Start again: your words are kept.")
        )
    return again


def _check_after(services: Services, before: Report, plan: Plan, depth: Depth, job: Job) -> Report | None:
    proofs = (SearchSubject(id=f"proof:{proof.path}", **structs.asdict(proof)) for proof in plan.proofs)
    subjects = [*proofs, *traced_repair.passages(before)]
    copied, anew = has_flag(plan.action, RepairFlag.COPIES), bears_on_search(plan.action, plan.steps)
    with suppress(Cancelled):
        if has_flag(plan.action, RepairFlag.TESTS_RECALL):
            return check(services, before.target, depth, job, with_recall=True)
        return traced_repair.check_with(
            services, before.target, depth, job, subjects, was_copied=copied, search_anew=anew
        )
    return None


def _judgement(
    plan: Plan, before: Report, after: Report | None, notices: list[str], *, is_sample: bool
) -> Judgement:
    if not after:
        return Outcome.UNVERIFIED, [_("The change was made, but the check after it was cancelled.")]
    spec = SPECS[plan.action]
    outcome, sentences = spec.proof(RepairEvidence(plan, spec.layer, before, after))
    if is_sample and spec.layer and outcome is Outcome.NOT_REPAIRED and notices:
        return Outcome.UNVERIFIED, [_("The change was made, but only OpenClaw can prove it.")]
    if outcome is Outcome.REPAIRED and RESTART_OWED in notices:
        return Outcome.UNVERIFIED, [RESTART_OWED]
    return outcome, sentences


def _is_sample(services: Services, target: Target) -> bool:
    """Sample agents can be repaired with no OpenClaw to judge their settings or prove the result."""
    return is_practice(services) and not services.agent(target).installation.program


def _carry_out_for_one(services: Services, before: Report, plan: Plan, job: Job) -> Result:
    target = before.target
    performer = Performer(services, target)
    executor = Executor(services.store.agent(target), performer)
    is_sample = _is_sample(services, target)
    with executor.exclusive():
        if not is_sample:
            performer.validate(plan.steps, job)
        entry = executor.apply(plan.action, plan.steps, job)
        uncleared = forget(AgentSnapshot(services, target), plan.forgets, entry.id) if plan.forgets else []
        executor.expire(datetime.now(UTC))
        can_undo = (last := executor.last()) is not None and last.id == entry.id
        after = _check_after(services, before, plan, before.diagnosis.depth, job)
    outcome, sentences = _judgement(plan, before, after, performer.notices, is_sample=is_sample)
    if uncleared:
        outcome, sentences = Outcome.NOT_REPAIRED, uncleared
    notices = [notice for notice in performer.notices if sentences[0] not in notice]
    History(services.store).record_repair(target, plan.action, outcome)
    following = _next_step(plan.action, outcome, after) if after else None
    return Result(outcome, after, (*sentences, *notices), can_undo, following)


def _carry_out_for_other(services: Services, name: str, before: Report, plan: Plan, job: Job) -> Judgement:
    """Carries out another agent's plan. Only its files are checked, for lack of consent to more."""
    try:
        result = _carry_out_for_one(services, before, plan, job)
    except Refused as cause:
        return Outcome.NOT_REPAIRED, [_("Nothing was changed for {agent}.", agent=name), str(cause)]
    if result.outcome is Outcome.NOT_REPAIRED:
        return result.outcome, [f"{name}:", *result.sentences]
    undo = [_("That is undone on {agent}’s own page.", agent=name)] if result.can_undo else []
    return result.outcome, [_("{agent}’s memory was changed too.", agent=name), *undo]


def _with_remains(snapshot: AgentSnapshot, result: Result, plans: Sequence[Plan]) -> Result:
    """Adds the places in which forgotten or outdated words still stand."""
    forgotten = next(filter(None, (plan.forgets for plan in plans)), None)
    standing, following = still_standing(snapshot, plans[0].outdated)
    sentences = (*result.sentences, *(where_it_remains(snapshot, forgotten) if forgotten else ()), *standing)
    return structs.replace(
        result, sentences=tuple(dict.fromkeys(sentences)), next_step=following or result.next_step
    )


class SavedEdit(Struct, frozen=True):
    """An edit that is on disk, and has yet to be indexed and proved."""

    before: Report
    plan: Plan
    entry: str
    at: datetime
    notices: tuple[str, ...]


def save(services: Services, before: Report, plan: Plan, job: Job, *, vouched: bool = False) -> SavedEdit:
    """The first half of `carry_out`, for an edit. Once the owner has said yes, no quit stops it."""
    require_yes(plan, vouched)
    plan, target, job = _merged(services, before, plan), before.target, job.uncancellable()
    performer = Performer(services, target)
    executor = Executor(services.store.agent(target), performer)
    with executor.exclusive():
        performer.validate(plan.steps, job)
        entry = executor.apply(plan.action, plan.steps, job, syncs=False)
        executor.expire(datetime.now(UTC))
    at = History(services.store).record_repair(target, plan.action, Outcome.UNVERIFIED)
    return SavedEdit(before, plan, entry.id, at, tuple(performer.notices))


def prove(services: Services, saved: SavedEdit, job: Job) -> Result:
    """The second half. It holds no lock, so that the next edit need not wait, and can be repeated."""
    before, plan, target = saved.before, saved.plan, saved.before.target
    performer = Performer(services, target)
    executor = Executor(services.store.agent(target), performer)
    for step in (step for step in plan.steps if isinstance(step, SyncIndex)):
        performer(step, job)
    after = _check_after(services, before, plan, Depth.RUNTIME, job)
    job.stop_if_cancelled()
    notices = [*saved.notices, *performer.notices]
    outcome, sentences = _judgement(plan, before, after, notices, is_sample=_is_sample(services, target))
    is_last = (last := executor.last()) is not None and last.id == saved.entry
    if outcome is Outcome.NOT_REPAIRED and not is_last:
        outcome, sentences = Outcome.UNVERIFIED, [_("You changed it again before it could be confirmed.")]
    History(services.store).revise_repair(target, saved.at, outcome)
    said = (*sentences, *(notice for notice in notices if sentences[0] not in notice))
    result = Result(outcome, after, said, is_last, _next_step(plan.action, outcome, after) if after else None)
    return _with_remains(AgentSnapshot(services, target), result, [plan])


def carry_out(services: Services, before: Report, plan: Plan, job: Job, *, vouched: bool = False) -> Result:
    """Carries out a plan and proves it. Every agent's plan must hold before the first begins."""
    require_yes(plan, vouched)
    own, others = _merged(services, before, plan), []
    for target, name, theirs in plan.for_others:
        their_before = check(services, target, Depth.FILES, job)
        others.append((name, their_before, _merged(services, their_before, theirs)))
    result = (
        Result(Outcome.REPAIRED, before) if own.is_idle else _carry_out_for_one(services, before, own, job)
    )
    for other in others:
        outcome, sentences = _carry_out_for_other(services, *other, job)
        worst = worst_outcome((outcome, result.outcome))
        result = structs.replace(result, outcome=worst, sentences=(*result.sentences, *sentences))
    return _with_remains(
        AgentSnapshot(services, before.target), result, [own, *(other[2] for other in others)]
    )
