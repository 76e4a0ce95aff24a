"""Handles the requests about the history and the safety net."""

from memlight.api.stored_data import (
    AgentHistory,
    EraseHistory,
    EraseSafetyNet,
    SafetyNet,
    ShowHistory,
    ShowSafetyNet,
    SwitchSafetyNet,
)
from memlight.engine.check.runner import check
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.ledger.ledger import MAX_BYTES, Ledger
from memlight.engine.store.history import History
from memlight.model.vocabulary import Depth
from memlight.model.work import Job


@handles(ShowHistory)
def _history(state: EngineState, request: ShowHistory, job: Job) -> AgentHistory:
    history, target = History(state.services.store), request.target
    since = history.since(target, request.failing) if request.failing else None
    return AgentHistory(history.timeline(target), history.sizes(target), since)


@handles(EraseHistory)
def _erase_history(state: EngineState, request: EraseHistory, job: Job) -> AgentHistory:
    History(state.services.store).erase(request.target)
    return AgentHistory((), (), None)


@handles(ShowSafetyNet)
def _net(
    state: EngineState, request: ShowSafetyNet | SwitchSafetyNet | EraseSafetyNet, job: Job
) -> SafetyNet:
    kept = state.services.store.agent(request.target)
    return SafetyNet(kept.switches.load().keep_versions, *Ledger(kept).extent(), MAX_BYTES)


@handles(SwitchSafetyNet)
def _switch(state: EngineState, request: SwitchSafetyNet, job: Job) -> SafetyNet:
    kept = state.services.store.agent(request.target)
    if not kept.switches.load().keep_versions:
        Ledger(kept).look_anew()
    kept.switches.set(keep_versions=request.on, versions_chosen=True)
    if request.on:
        check(state.services, request.target, Depth.FILES, job)
    return _net(state, request, job)


@handles(EraseSafetyNet)
def _erase(state: EngineState, request: EraseSafetyNet, job: Job) -> SafetyNet:
    kept = state.services.store.agent(request.target)
    kept.switches.set(keep_versions=False, versions_chosen=True)
    Ledger(kept).erase()
    return _net(state, request, job)
