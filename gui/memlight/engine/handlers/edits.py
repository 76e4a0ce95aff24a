"""Handles the two halves of an edit that the window saves at once."""

from msgspec import structs

from memlight.api.repairs import ProveEdit, RepairResult, SaveEdit
from memlight.engine.handlers.reports import deep_result, without_snapshot
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.repair import procedure
from memlight.engine.repair.specs import RepairFlag, has_flag
from memlight.model.language import _
from memlight.model.work import Job, Refused


@handles(SaveEdit)
def _save(state: EngineState, request: SaveEdit, job: Job) -> int:
    before, plan, _was_named = state.plans.get(request.handle, last_time=True)
    if not has_flag(plan.action, RepairFlag.INSTANT):
        raise Refused(_("This repair needs its evidence first. Nothing was changed."))
    saved = procedure.save(state.services, before, plan, job, vouched=request.vouched)
    return state.edits.put(structs.replace(saved, before=without_snapshot(before)))


@handles(ProveEdit)
def _prove(state: EngineState, request: ProveEdit, job: Job) -> RepairResult:
    result = procedure.prove(state.services, state.edits.get(request.handle), job)
    state.edits.get(request.handle, last_time=True)
    after = deep_result(state, result.after) if result.after else None
    return RepairResult(result.outcome, after, result.sentences, result.can_undo, result.next_step)
