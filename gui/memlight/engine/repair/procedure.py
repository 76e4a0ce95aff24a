"""The one way of every repair: evidence before, preview, yes, action, evidence after, undo."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct, structs

from memlight.engine.check.next_step import depth_for, may_lead
from memlight.engine.check.observations import Subject
from memlight.engine.check.practice import is_practice
from memlight.engine.check.report import Report
from memlight.engine.check.runner import check, tidy
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.reading import load_config
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.repair import proving, tracing
from memlight.engine.repair.actions.table import PLANNERS
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.apply.later_writes import keeps_later_lines
from memlight.engine.repair.apply.performing import RESTART_OWED, Performer
from memlight.engine.repair.apply.rehearsal import rehearse, require_no_conflict
from memlight.engine.repair.edits import EDITS, changed_lines
from memlight.engine.repair.forgetting import forget
from memlight.engine.repair.outcome import bears_on_search, layer_of, outcome_of
from memlight.engine.repair.plan import indexing, trusting
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.services import Services
from memlight.engine.store.history import History
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import STATES, headline
from memlight.model.language import _
from memlight.model.plan import Choices, Conflict, Plan
from memlight.model.steps import ChangeFile, Regular, Step, SyncIndex
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, State
from memlight.model.work import Cancelled, Job, Refused

# These are of use without a failing light, once the workspace and the file are in order.
_ANY_TIME = (
    Action.RESTORE_MEMORY,
    Action.SAVE_RECORD,
    Action.RENEW_RECORD,
    Action.RETIRE_RECORD,
    Action.CURATE_MEMORY,
    Action.REVIEW_AND_TRUST,
    Action.STOP_DREAMING,
    Action.CREATE_MEMORY,
    Action.DECLARE_NO_MEMORY,
    Action.CLOSE_GROUP_SEARCH,
    Action.ACCEPT_GROUP_SEARCH,
)
_FOR_A_NAMED_RECORD = (Action.RESTORE_RECORD, Action.ACCEPT_RECORD, Action.MOVE_RECORD)


class Result(Struct, frozen=True):
    action: Action
    outcome: Outcome
    before: Report
    after: Report | None
    sentences: tuple[str, ...]
    can_undo: bool
    next_action: Action | None


class UndoPlan(Struct, frozen=True):
    action: Action
    at: datetime
    plan: Plan
    conflicts: tuple[Conflict, ...]
    entry: str
    extra: tuple[Step, ...] = ()


def offered(report: Report) -> list[Action]:
    """Smallest first. Where a layer fails, they are all the first failure's, or a traced passage's."""
    return tracing.actions(report) or [action for layer in Layer for action in report.details[layer].actions]


def suggested(report: Report) -> Action | None:
    return next((action for action in offered(report) if may_lead(action)), None)


def gather_before(
    services: Services,
    target: Target,
    action: Action | None,
    job: Job,
    depth: Depth | None = None,
    extra: Sequence[Subject] = (),
) -> Report:
    depth = depth or depth_for(action)
    return tracing.check_with(services, target, depth, job, extra, search_anew=bears_on_search(action))


def _planner(services: Services, before: Report, choices: Choices) -> Planner:
    survey = Survey(services, before.target, before.observations.workspace if before.observations else None)
    survey.require_settings()
    return Planner(survey, before, choices)


def plan(services: Services, before: Report, action: Action, choices: Choices | None = None) -> Plan:
    choices = choices or Choices()
    basis = (before.diagnosis[layer] for layer in (Layer.WORKSPACE, Layer.FILE))
    sound = all(each.light is not Light.FAIL or each.state is State.MEMORY_LOST for each in basis)
    # Neither a note nor a setting needs MEMORY.md.
    apart = action in proving.ASKED_FOR and before.diagnosis[Layer.WORKSPACE].light is not Light.FAIL
    on_request = action in _ANY_TIME or (choices.record_id and action in _FOR_A_NAMED_RECORD)
    if not (action in offered(before) or apart or (on_request and sound)):
        failure = before.diagnosis.leading_failure
        cause = headline(failure) if failure else _("The check just made found nothing that it would mend.")
        raise Refused(
            _("“{title}” is not the next step. {cause}").format(title=ACTIONS[action].title, cause=cause)
        )
    try:
        planner = _planner(services, before, choices)
        planner.choices = tracing.aim(planner.survey, before, action, choices)
        return planner.finish(action, PLANNERS[action](planner))
    except Unlearned as error:
        raise Refused(error.explanation) from error


def _require_yes(plan: Plan, vouched: bool) -> None:
    if plan.blocker:
        raise Refused(plan.blocker)
    if plan.reviews and not vouched:
        raise Refused(_("Read the text and say that it is yours first. Nothing was changed."))


def _next_action(action: Action, outcome: Outcome, after: Report) -> Action | None:
    """The next failed layer's repair, or the next smallest one where this did not work."""
    # The next repair starts from the whole agent's lights again.
    actions = [action for layer in Layer for action in after.details[layer].actions if may_lead(action)]
    if outcome is not Outcome.REPAIRED and action in actions:
        actions = actions[actions.index(action) + 1 :]
    return actions[0] if actions and after.diagnosis.first(Light.FAIL) else None


def _merged(services: Services, before: Report, previewed: Plan) -> Plan:
    """The owner's edit is made anew around what the agent has written since the preview."""
    if previewed.action not in EDITS or not any(rehearse(previewed.steps)):
        return previewed
    again = plan(services, before, previewed.action, previewed.choices)
    if again.blocker or again.reviews or changed_lines(again) != changed_lines(previewed):
        raise Refused(
            _("The agent wrote there meanwhile, so nothing was changed. Start again: your words are kept.")
        )
    return again


def carry_out(services: Services, before: Report, plan: Plan, job: Job, *, vouched: bool = False) -> Result:
    _require_yes(plan, vouched)
    plan = _merged(services, before, plan)
    target, action = before.target, plan.action
    performer = Performer(services, target)
    executor = Executor(services.store.agent(target), performer)
    # Sample agents can be repaired with no OpenClaw to judge their settings, and none to prove the result.
    make_believe = is_practice(services) and not services.agent(target).installation.program
    with executor.exclusive():
        if not make_believe:
            performer.validate(plan.steps, job)
        entry = executor.apply(action, plan.steps, job)
        if plan.forgets:
            performer.notices += forget(Survey(services, target), plan.forgets, entry.id)
        executor.expire(datetime.now(UTC))
        can_undo = (last := executor.last()) is not None and last.id == entry.id
        extra = [Subject(id=f"proof:{proof.path}", **structs.asdict(proof)) for proof in plan.proofs]
        try:
            subjects = [*extra, *tracing.passages(before)]
            after = tracing.check_with(
                services,
                target,
                before.diagnosis.depth,
                job,
                subjects,
                action,
                search_anew=bears_on_search(action, plan.steps),
            )
        except Cancelled:
            after = None

    outcome, sentences = Outcome.UNVERIFIED, [_("The change was made, but the check after it was cancelled.")]
    if after and action in proving.ASKED_FOR:
        outcome, sentences = proving.proved(plan, after)
    elif after:
        was, now = tracing.judged(before), tracing.judged(after)
        outcome = outcome_of(action, was.diagnosis, now.diagnosis, has_proofs=bool(extra))
        outcome = trusting.weighed(outcome, plan.steps, after.diagnosis)
        sentences = _explain(action, outcome, was, now)
        if extra and outcome is Outcome.REPAIRED:
            sentences.append(_("Search finds the text in {path}.").format(path=extra[0].path))
        if make_believe and outcome is Outcome.NOT_REPAIRED and performer.notices:
            outcome, sentences = (
                Outcome.UNVERIFIED,
                [_("The change was made, but only OpenClaw can prove it.")],
            )
    if outcome is Outcome.REPAIRED and RESTART_OWED in performer.notices:
        outcome, sentences = Outcome.UNVERIFIED, [RESTART_OWED]
    notices = [notice for notice in performer.notices if sentences[0] not in notice]
    History(services.store).record_repair(target, action, outcome)
    following = _next_action(action, outcome, after) if after else None
    return Result(action, outcome, before, after, (*sentences, *notices), can_undo, following)


def _explain(action: Action, outcome: Outcome, before: Report, after: Report) -> list[str]:
    layer = layer_of(action, before.diagnosis)
    if outcome is Outcome.REPAIRED and action in (Action.ACCEPT_GROUP_SEARCH, Action.DROP_FOLDER):
        # The owner accepted it, so the state's own proof would be untrue.
        return [headline(after.diagnosis[layer])]
    if outcome is Outcome.REPAIRED:
        # Lost text can be brought back where no light shows its loss.
        unshown = STATES[State.MEMORY_LOST] if action is Action.RESTORE_MEMORY else None
        entry = STATES.get(before.diagnosis[layer].state, unshown)
        observed = entry and action in entry.actions and after.diagnosis[layer].light is Light.PASS
        observed = observed or after.diagnosis[layer].reason is Reason.CHATS_UNREAD
        return [entry.verification if entry and observed else headline(after.diagnosis[layer])]
    wanted = Light.UNKNOWN if outcome is Outcome.UNVERIFIED else Light.FAIL
    later = after.diagnosis.findings[list(Layer).index(layer) :]
    finding = after.diagnosis[layer] if after.diagnosis[layer].light is Light.WARN else None
    finding = next((each for each in later if each.light is wanted), finding or after.diagnosis[layer])
    return [headline(finding), *after.details[finding.layer].sentences]


def _guard_undo(
    services: Services, target: Target, done: Sequence[Step], steps: Sequence[Step]
) -> tuple[Planner, list[Step]]:
    """Going back is an outside edit too, and its sync can drop text that only the index holds."""
    planner = _planner(services, check(services, target, Depth.FILES, Job()), Choices())
    planner.own_lines = trusting.trusted_lines(done)
    drafts = {}
    for step in steps:
        if isinstance(step, ChangeFile) and isinstance(step.after, Regular):
            planner.expect(step)
            drafts[step.path] = step.after.content
    planner.config = ConfigDraft(planner.agent.profile, load_config(planner.agent.profile, drafts))
    planner.sync = any(isinstance(step, SyncIndex) for step in steps)
    return planner, [*indexing.steps(planner)[0], *trusting.steps(planner)]


def plan_undo(services: Services, target: Target) -> UndoPlan | None:
    executor = Executor(services.store.agent(target), Performer(services, target))
    executor.require_undo_in_order()
    if not (entry := executor.last()):
        return None
    steps, conflicts = executor.undo_steps(entry), executor.conflicts(entry)
    summary = _("Takes back “{title}”.").format(title=ACTIONS[entry.action].title)
    preview = Plan(action=entry.action, summary=summary, steps=steps)
    extra: list[Step] = []
    if conflicts:
        blocker = _("What the repair changed has been changed again since, and undoing would overwrite that.")
        preview = structs.replace(preview, blocker=blocker)
    else:
        try:
            planner, extra = _guard_undo(services, target, entry.steps, steps)
            planner.reviews += trusting.unreviewed(entry.steps, steps)
            if keeps_later_lines(entry.steps, steps):
                planner.notes.insert(0, _("What was written since the repair stays."))
            guarded = {
                "notes": tuple(planner.notes),
                "reviews": tuple(planner.reviews),
                "blocker": planner.blocker,
            }
            preview = structs.replace(preview, steps=(*steps, *extra), **guarded)
        except Unlearned as error:
            preview = structs.replace(preview, blocker=error.explanation)
    return UndoPlan(entry.action, entry.time, preview, conflicts, entry.id, tuple(extra))


def undo(
    services: Services, target: Target, undo_plan: UndoPlan, job: Job, *, vouched: bool = False
) -> tuple[str, ...]:
    """Returns what the operator should know, if anything."""
    _require_yes(undo_plan.plan, vouched)
    performer = Performer(services, target)
    executor = Executor(services.store.agent(target), performer)
    with executor.exclusive():
        executor.require_undo_in_order()
        entry = executor.last()
        if entry is None or entry.id != undo_plan.entry:
            raise Refused(_("Another repair was made or undone since this preview."))
        # Lines written since then may change what the undo owes, such as keeping the file trusted.
        require_no_conflict(undo_plan.plan.steps, entry.folders)
        sentences = executor.undo(entry, job, undo_plan.extra)
    History(services.store).record_undo(target, entry.action)
    return (*sentences, *performer.notices)


def recover(services: Services, target: Target, job: Job) -> tuple[str, ...]:
    """Finishes or rolls back what was cut short, and clears up after a killed check."""
    executor = Executor(services.store.agent(target), Performer(services, target))
    sentences: tuple[str, ...] = ()
    try:
        with executor.exclusive():
            sentences = executor.recover(job)
    except Refused:
        # Another Memlight is in the middle of a repair, which is not one that was cut short.
        return ()
    tidy(services, target, job)
    return sentences
