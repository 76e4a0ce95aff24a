"""Handles the requests about repairs and their undo."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import structs

from memlight.api.checks import CheckEstimate, EstimateCheck
from memlight.api.memory import Match
from memlight.api.next_steps import TracedPassage
from memlight.api.repairs import (
    ApplyRepair,
    ApplyUndo,
    BeginRepair,
    BeginUndo,
    ChangeChoices,
    EditedWords,
    Preview,
    RepairResult,
    RepairStart,
    ShownStep,
    UndoPreview,
)
from memlight.engine.agent.snapshot import AgentSnapshot, digest_of
from memlight.engine.chats import owner_questions
from memlight.engine.check.forecast import forecast
from memlight.engine.check.report import Report
from memlight.engine.handlers.reports import as_result, deep_result, latest
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.repair import preparation, procedure, undo
from memlight.engine.repair.plan.preview import describe
from memlight.engine.repair.preparation import depth_for
from memlight.engine.repair.proof.edits import changed_lines
from memlight.engine.repair.specs import RepairFlag, has_flag
from memlight.engine.text.keys import find_keys, has_mask, masked_with
from memlight.engine.text.outline import split_lead
from memlight.engine.text.page import plain
from memlight.engine.trace.passage import TRACED, Passage
from memlight.engine.trace.secrets import as_written
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices, Plan
from memlight.model.steps import ChangeFile, Regular, Step
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Job, NothingToDo, Refused

_MOST_LINES, _LONGEST_LINE = 6, 300
_MOST_NEW_FILES = 100


def _steps(plan: Plan) -> list[tuple[str, Step]]:
    """The steps of all agents with their labels, which name the agent where it is another one."""
    others = [
        (f"{name}: {step.label}", step) for _target, name, each in plan.for_others for step in each.steps
    ]
    return [*((step.label, step) for step in plan.steps), *others]


def _gist(plan: Plan) -> str:
    """A digest of what the owner says yes to. Only an edit's diffs count: others hold new ids."""
    plans = (plan, *(each[2] for each in plan.for_others))
    edits = list(map(changed_lines, plans)) if has_flag(plan.action, RepairFlag.MERGES) else []
    labels = [label for label, _step in _steps(plan)]
    return digest_of(plan.summary, plan.notes, plan.reviews, plan.blocker, labels, edits).hex()


def _diff(step: Step) -> str:
    """The step's diff, masked by the whole file, since a secret's label may be outside it."""
    if not ((diff := describe(step)) and isinstance(step, ChangeFile)):
        return diff
    files = (each.content for each in (step.before, step.after) if isinstance(each, Regular))
    return masked_with(diff, (key for file in files for key in find_keys(file.decode("utf-8", "replace"))))


def _shown_steps(plan: Plan) -> Iterator[ShownStep]:
    """Of thousands of new files, only the first show their text. A change to a file always does."""
    for number, (label, step) in enumerate(_steps(plan)):
        is_new = isinstance(step, ChangeFile) and step.before is None
        yield ShownStep(label, "" if is_new and number >= _MOST_NEW_FILES else _diff(step))


def _edited_words(plan: Plan) -> EditedWords:
    states = (x for step in plan.steps if isinstance(step, ChangeFile) for x in (step.before, step.after))
    files = (each.content.decode("utf-8", "replace") for each in states if isinstance(each, Regular))
    keys, changes = [key for text in files for key in find_keys(text)], changed_lines(plan).values()

    def shown(lines: Iterable[str]) -> tuple[str, ...]:
        texts = (split_lead(masked_with(line, keys))[2] for line in islice(lines, _MOST_LINES))
        return tuple(plain(text)[:_LONGEST_LINE] for text in texts)

    removed, added = (shown(line for change in changes for line in change[side]) for side in (1, 0))
    return EditedWords(removed, added)


def preview_of(plan: Plan, handle: int, must_name: Action | None = None) -> Preview:
    """Describes a plan without its steps' content, which holds whole files and the config's secrets."""
    return Preview(
        handle=handle,
        action=plan.action,
        summary=plan.summary,
        yes_label=plan.yes_label or ACTIONS[plan.action].title,
        steps=tuple(_shown_steps(plan)),
        notes=plan.notes,
        forms=plan.forms,
        reviews=plan.reviews,
        blocker=plan.blocker,
        gist=_gist(plan),
        is_grave=has_flag(plan.action, RepairFlag.GRAVE),
        shows_diffs=has_flag(plan.action, RepairFlag.SHOWS_DIFFS),
        edit=_edited_words(plan) if has_flag(plan.action, RepairFlag.INSTANT) else None,
        must_name=must_name,
    )


def _writes_mask(action: Action, choices: Choices) -> bool:
    """Whether a form that was filled in with masked text would write that mask."""
    typed = [None if has_flag(action, RepairFlag.BY_WORDS) else choices.text, choices.replacement]
    typed += structs.astuple(choices.decision) if choices.decision else ()
    return any(isinstance(text, str) and has_mask(text) for text in typed)


def _passage(state: EngineState, target: Target, traced: TracedPassage) -> Passage:
    folder = Path(traced.folder) if traced.folder else None
    match = Match(traced.path, traced.first_line, traced.last_line, traced.text, folder)
    text = as_written(AgentSnapshot(state.services, target), match).text
    return Passage(id=TRACED, exact=False, **structs.asdict(structs.replace(traced, text=text)))


def _plan(
    state: EngineState, before: Report, action: Action, choices: Choices, *, was_named: bool
) -> Preview:
    if choices.upload is not None:
        choices = structs.replace(choices, backup=state.uploads.get(choices.upload))
    plan = preparation.plan(state.services, before, action, choices)
    if _writes_mask(action, choices):
        plan = structs.replace(
            plan, blocker=_("The dots hide a key or password. Type it in their place, or take them out.")
        )
    handle = state.plans.put((before, plan, was_named))
    return preview_of(plan, handle, preparation.must_be_named(plan, before, was_named=was_named))


@handles(BeginRepair)
def _begin(state: EngineState, request: BeginRepair, job: Job) -> RepairStart:
    choices = request.choices or Choices(record_id=request.record_id)
    choices = preparation.pinned(state.services, request.target, choices)
    extra = [_passage(state, request.target, request.passage)] if request.passage else []
    if request.at_once and not extra:
        before = latest(state, request.target, job, lasting=True)
    else:
        depth = Depth.FILES if request.at_once else request.depth
        before = preparation.gather_before(state.services, request.target, request.action, job, depth, extra)
    check_result = as_result(before) if request.at_once else deep_result(state, before)
    if not (action := request.action or preparation.suggested(before)):
        return RepairStart(check_result)
    job.step(_("Preparing the preview"))
    try:
        return RepairStart(
            check_result, _plan(state, before, action, choices, was_named=bool(request.action))
        )
    except (Refused, OSError) as cause:  # the new evidence is still wanted: it may show another next step
        return RepairStart(check_result, refusal=str(cause), has_nothing_to_do=isinstance(cause, NothingToDo))


@handles(ChangeChoices)
def _choose(state: EngineState, request: ChangeChoices, job: Job) -> Preview:
    job.stop_if_cancelled()
    before, plan, was_named = state.plans.get(request.handle)
    # The passage stays the one that was first pointed at, wherever its line has gone.
    choices = structs.replace(request.choices, at=plan.choices.at or request.choices.at)
    return _plan(state, before, plan.action, choices, was_named=was_named)


@handles(ApplyRepair)
def _apply(state: EngineState, request: ApplyRepair, job: Job) -> RepairResult:
    before, plan, was_named = state.plans.get(request.handle, last_time=True)
    if not was_named and preparation.must_be_named(plan, before, was_named=False):
        raise Refused(_("This repair is made only when it is asked for by name. Nothing was changed."))
    if request.evidence is not None:
        before, fresh, _was_named = state.plans.get(request.evidence, last_time=True)
        if _gist(fresh) != _gist(plan):
            raise Refused(
                _("OpenClaw’s answer has changed the preview, so nothing was changed. Start again.")
            )
    result = procedure.carry_out(state.services, before, plan, job, vouched=request.vouched)
    if not result.after:
        state.deep.pop(before.target, None)
    after = deep_result(state, result.after) if result.after else None
    return RepairResult(result.outcome, after, result.sentences, result.can_undo, result.next_step)


@handles(BeginUndo)
def _begin_undo(state: EngineState, request: BeginUndo, job: Job) -> UndoPreview | None:
    if not (found := undo.plan_undo(state.services, request.target)):
        return None
    return UndoPreview(
        preview_of(found.plan, state.undos.put((request.target, found))), found.at, found.conflicts
    )


@handles(ApplyUndo)
def _undo(state: EngineState, request: ApplyUndo, job: Job) -> tuple[str, ...]:
    target, plan = state.undos.get(request.handle, last_time=True)
    return undo.undo(state.services, target, plan, job, vouched=request.vouched)


@handles(EstimateCheck)
def _estimate(state: EngineState, request: EstimateCheck, job: Job) -> CheckEstimate:
    depth = request.depth or depth_for(request.action, state.deep.get(request.target))
    cost = forecast(state.services, request.target, depth)
    switches = state.services.store.agent(request.target).switches.load()
    needs_yes = depth is Depth.SESSION or (cost.writes_canary and not switches.canary_announced)
    flags = {"at": RepairFlag.BY_PLACE, "text": RepairFlag.BY_WORDS}
    starts_from = tuple(name for name in flags if has_flag(request.action, flags[name]))
    asks_them = depth is Depth.SESSION and request.action is None
    questions = owner_questions.cost(AgentSnapshot(state.services, request.target)) if asks_them else None
    return CheckEstimate(depth, cost, needs_yes, switches.keep_canary, starts_from, questions)
