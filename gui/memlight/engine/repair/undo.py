"""Takes the last repair back, and settles one that was cut short."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, structs

from memlight.engine.check.runner import check, tidy
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import load_config
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.repair.apply.later_writes import keeps_later_lines
from memlight.engine.repair.apply.performer import Performer
from memlight.engine.repair.apply.rehearsal import require_no_conflict
from memlight.engine.repair.other_agents import agents_beside
from memlight.engine.repair.plan import index_steps, trust_steps
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.preparation import new_planner, require_yes
from memlight.engine.repair.specs import RepairFlag, has_flag
from memlight.engine.services import Services
from memlight.engine.store.history import History
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices, Conflict, Plan
from memlight.model.steps import ChangeFile, Regular, Step, SyncIndex
from memlight.model.target import Target
from memlight.model.vocabulary import Depth
from memlight.model.work import Job, Refused


class UndoPlan(Struct, frozen=True):
    at: datetime
    plan: Plan
    conflicts: tuple[Conflict, ...]
    entry: str
    extra: tuple[Step, ...] = ()


def _guard_undo(
    services: Services, target: Target, done: Sequence[Step], steps: Sequence[Step]
) -> tuple[Planner, list[Step]]:
    """Plans what an undo owes: keeping files trusted, and saving text that only the index holds."""
    planner = new_planner(services, check(services, target, Depth.FILES, Job()), Choices())
    planner.own_lines = trust_steps.trusted_lines(done)
    drafts = {}
    for step in steps:
        if isinstance(step, ChangeFile) and isinstance(step.after, Regular):
            planner.expect(step)
            drafts[step.path] = step.after.content
    planner.config = ConfigDraft(planner.agent.profile, load_config(planner.agent.profile, drafts))
    planner.sync = any(isinstance(step, SyncIndex) for step in steps)
    return planner, [*index_steps.steps(planner)[0], *trust_steps.steps(planner)]


def plan_undo(services: Services, target: Target) -> UndoPlan | None:
    executor = Executor(services.store.agent(target), Performer(services, target))
    executor.require_undo_in_order()
    if not (entry := executor.last()):
        return None
    steps, conflicts = executor.undo_steps(entry), executor.conflicts(entry)
    summary = _("Takes back “{title}”.", title=ACTIONS[entry.action].title)
    preview = Plan(action=entry.action, summary=summary, steps=steps)
    extra: list[Step] = []
    if conflicts:
        blocker = _("What the repair changed has been changed again since, and undoing would overwrite that.")
        preview = structs.replace(preview, blocker=blocker)
    else:
        try:
            planner, extra = _guard_undo(services, target, entry.steps, steps)
            planner.reviews += trust_steps.unreviewed(entry.steps, steps)
            if keeps_later_lines(entry.steps, steps):
                planner.notes.insert(0, _("What was written since the repair stays."))
            if has_flag(entry.action, RepairFlag.EVERY_AGENT) and len(agents_beside(planner.snapshot)) > 1:
                planner.notes.append(_("For any other agent, this is undone on that agent’s own page."))
            notes, reviews = tuple(planner.notes), tuple(planner.reviews)
            preview = structs.replace(
                preview, steps=(*steps, *extra), notes=notes, reviews=reviews, blocker=planner.blocker
            )
        except CheckUnavailable as error:
            preview = structs.replace(preview, blocker=error.explanation)
    return UndoPlan(entry.time, preview, conflicts, entry.id, tuple(extra))


def undo(
    services: Services, target: Target, undo_plan: UndoPlan, job: Job, *, vouched: bool = False
) -> tuple[str, ...]:
    """Returns what the owner should know, if anything."""
    require_yes(undo_plan.plan, vouched)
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
    try:
        with executor.exclusive():
            sentences = executor.recover(job)
    except Refused:
        # Another Memlight is in the middle of a repair, which is not one that was cut short.
        return ()
    tidy(services, target, job)
    return sentences
