"""The first half of every repair: the evidence before, and the plan that the owner previews."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.check.runner import check
from memlight.engine.memory.passages import locate
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.first_run import ends_first_run
from memlight.engine.openclaw.memory.notes import COPIES_FOLDER, is_dated
from memlight.engine.repair import traced_repair
from memlight.engine.repair.actions.edits import require_editable
from memlight.engine.repair.other_agents import agents_beside, combined
from memlight.engine.repair.plan import config_steps, index_steps, trust_steps
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.specs import SPECS, Offered, RepairFlag, has_flag
from memlight.engine.services import Services
from memlight.engine.text.outline import Outline
from memlight.files.paths import is_folder, real
from memlight.model.actions import ACTIONS, may_lead
from memlight.model.catalogue import headline
from memlight.model.language import _
from memlight.model.plan import Choices, Plan
from memlight.model.steps import ApplySettings, Step, SyncCopies, SyncIndex
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Light, State
from memlight.model.work import Job, Refused


def offered(report: Report) -> list[Action]:
    """The repairs on offer, smallest first: the first failure's, or a traced passage's."""
    return traced_repair.actions(report) or [
        action for layer in Layer for action in report.details[layer].actions
    ]


def suggested(report: Report) -> Action | None:
    """What `repair` does when no action is named. One with a price has to be named."""
    free = (action for action in offered(report) if not has_flag(action, RepairFlag.HAS_A_PRICE))
    return next(filter(may_lead, free), None)


def depth_for(action: Action | None, shown: Report | None = None) -> Depth:
    """The depth of a repair's evidence. Only Decision needs the agent's model, which costs money."""
    for_decision = shown and action in shown.details[Layer.DECISION].actions
    return Depth.SESSION if for_decision or has_flag(action, RepairFlag.ASKS_MODEL) else Depth.RUNTIME


def bears_on_search(action: Action | None, steps: Iterable[Step] = ()) -> bool:
    """Whether search has to be tested anew for this repair, even where its last proof still holds."""
    if action is None or SPECS[action].layer not in (Layer.FILE, Layer.WRITE, Layer.SCOPE, Layer.BOOTSTRAP):
        return True
    return any(
        isinstance(step, SyncIndex) or (isinstance(step, ApplySettings) and step.restart) for step in steps
    )


def gather_before(
    services: Services,
    target: Target,
    action: Action | None,
    job: Job,
    depth: Depth,
    extra: Sequence[SearchSubject] = (),
) -> Report:
    if has_flag(action, RepairFlag.TESTS_RECALL):
        return check(services, target, depth, job, with_recall=True)
    return traced_repair.check_with(services, target, depth, job, extra, search_anew=bears_on_search(action))


def pinned(services: Services, target: Target, choices: Choices) -> Choices:
    """Pins the passage in a given line at once, since the agent may write before the preview."""
    if not choices.at or choices.at.pins:
        return choices
    reaches = ReachMap(AgentSnapshot(services, target))
    require_editable(reaches, choices.at.path)
    found = locate(Outline.of_bytes(reaches.raw(choices.at.path)), choices.at)
    return structs.replace(choices, at=found.place())


def new_planner(services: Services, before: Report, choices: Choices) -> Planner:
    snapshot = AgentSnapshot(
        services, before.target, before.observations.workspace if before.observations else None
    )
    snapshot.require_settings()
    return Planner(snapshot, before, choices, *traced_repair.passages(before))


def _is_allowed(before: Report, action: Action, choices: Choices) -> bool:
    workspace = before.diagnosis[Layer.WORKSPACE]
    file = before.diagnosis[Layer.FILE]
    when = SPECS[action].unprompted
    if action in offered(before) or when is Offered.ALWAYS:
        return True
    if when is Offered.NEVER or workspace.light is Light.FAIL:
        return False
    is_sound = file.light is not Light.FAIL or file.state is State.MEMORY_LOST
    return when is Offered.ANY_TIME or (is_sound and (when is Offered.ON_REQUEST or bool(choices.record_id)))


def plan_for_one(services: Services, before: Report, action: Action, choices: Choices) -> Plan:
    if not _is_allowed(before, action, choices):
        failure = before.diagnosis.leading_failure
        cause = headline(failure) if failure else _("The check just made found nothing that it would mend.")
        raise Refused(_("“{title}” is not the next step. {cause}", title=ACTIONS[action].title, cause=cause))
    try:
        planner = new_planner(services, before, choices)
        return finish(planner, action, SPECS[action].planner(planner))
    except CheckUnavailable as error:
        raise Refused(error.explanation) from error


def plan(services: Services, before: Report, action: Action, choices: Choices) -> Plan:
    """Plans a repair. With `choices.every_agent`, it includes the other agents' plans."""
    plans, skipped = {before.target: plan_for_one(services, before, action, choices)}, []
    names = agents_beside(AgentSnapshot(services, before.target)) if choices.every_agent else {}
    for target in list(names)[1:]:
        try:
            plans[target] = plan_for_one(
                services, check(services, target, Depth.FILES, Job()), action, choices
            )
        except Refused as cause:
            skipped.append(_("{agent} is left out. {cause}", agent=names[target], cause=cause))
    together = combined(plans, names) if len(plans) > 1 else plans[before.target]
    return structs.replace(together, notes=(*together.notes, *skipped))


def must_be_named(plan: Plan, before: Report, *, was_named: bool) -> Action | None:
    """The action that a yes given beforehand, as on the command line, has to name if it is to count."""
    is_loss = before.diagnosis[Layer.FILE].state is State.MEMORY_LOST
    if not was_named and is_loss and has_flag(plan.action, RepairFlag.ONLY_BY_NAME):
        return plan.action
    # Any repair but the review itself may only keep a trust that stands.
    if all(review.trusted_now for review in plan.reviews):
        return plan.action if plan.reviews and not was_named else None
    review = next(action for action in SPECS if has_flag(action, RepairFlag.IS_REVIEW))
    return None if was_named and plan.action is review else review


def require_yes(plan: Plan, vouched: bool) -> None:
    if plan.blocker:
        raise Refused(plan.blocker)
    if plan.reviews and not vouched:
        raise Refused(_("Read the text and say that it is yours first. Nothing was changed."))


def _tell_of_first_run(planner: Planner) -> None:
    inside = f"{real(planner.agent.workspace)}/"
    written = [str(path).removeprefix(inside) for path, edit in planner.edits.items() if edit.after]
    if ends_first_run(planner.agent, written):
        planner.notes.append(
            _(
                "This ends the agent’s first-run set-up: at its next chat OpenClaw deletes BOOTSTRAP.md, "
                "and the agent no longer asks who it is. Undo cannot bring that back afterwards. "
                "To keep the set-up, finish your first conversation with the agent before you go on."
            )
        )


def _copy_steps(planner: Planner) -> list[Step]:
    edits_a_note = any(is_dated(str(path)) for path in planner.edits) or bool(planner.forgets)
    has_copies = planner.preferences.old_notes == "copied" or is_folder(planner.workspace / COPIES_FOLDER)
    if not (planner.syncs_copies or (edits_a_note and has_copies)):
        return []
    label = _("Bring Memlight’s undated copies in line with the notes.")
    return [SyncCopies(label, follows_an_edit=not planner.syncs_copies)]


def finish(planner: Planner, action: Action, summary: str) -> Plan:
    _tell_of_first_run(planner)
    if planner.preferences != planner.snapshot.preferences:
        planner.prefer(_("Bring Memlight’s list of what it watches up to date."), planner.preferences)
    rescue, sync = index_steps.steps(planner)
    steps = [
        *rescue,
        *planner.steps,
        *planner.edits.values(),
        *config_steps.steps(planner),
        *trust_steps.steps(planner),
        *_copy_steps(planner),
        *sync,
    ]
    return Plan(
        action=action,
        summary=summary,
        yes_label=planner.yes_label,
        steps=tuple(steps),
        notes=(*planner.left_to_do, *planner.notes),
        left_to_do=tuple(planner.left_to_do),
        forms=tuple(planner.forms),
        reviews=tuple(planner.reviews),
        proofs=tuple(planner.proofs),
        expected=tuple(planner.expected),
        choices=planner.choices,
        forgets=planner.forgets,
        outdated=planner.outdated,
        blocker=planner.blocker,
        is_idle=planner.is_idle,
        is_in_force=planner.is_in_force,
    )
