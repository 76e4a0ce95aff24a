from memlight.api.stored_data import (
    EraseHistory,
    EraseSafetyNet,
    Net,
    Past,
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
def _history(state: EngineState, request: ShowHistory, job: Job) -> Past:
    history, target = History(state.services.store), request.target
    since = history.since(target, request.failing) if request.failing else None
    return Past(history.timeline(target), history.sizes(target), since)


@handles(EraseHistory)
def _erase_history(state: EngineState, request: EraseHistory, job: Job) -> Past:
    History(state.services.store).erase(request.target)
    return Past((), (), None)


@handles(ShowSafetyNet)
def _net(state: EngineState, request: ShowSafetyNet | SwitchSafetyNet | EraseSafetyNet, job: Job) -> Net:
    kept = state.services.store.agent(request.target)
    return Net(kept.habits.load().keep_versions, *Ledger(kept).extent(), MAX_BYTES)


@handles(SwitchSafetyNet)
def _switch(state: EngineState, request: SwitchSafetyNet, job: Job) -> Net:
    kept = state.services.store.agent(request.target)
    if not kept.habits.load().keep_versions:
        Ledger(kept).look_anew()
    kept.habits.set(keep_versions=request.on, versions_chosen=True)
    if request.on:
        check(state.services, request.target, Depth.FILES, job)
    return _net(state, request, job)


@handles(EraseSafetyNet)
def _erase(state: EngineState, request: EraseSafetyNet, job: Job) -> Net:
    kept = state.services.store.agent(request.target)
    kept.habits.set(keep_versions=False, versions_chosen=True)
    Ledger(kept).erase()
    return _net(state, request, job)
