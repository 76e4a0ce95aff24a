from memlight.api.keeping import Net, Past, ShowHistory, UseSafetyNet
from memlight.engine.check.runner import check
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.ledger.ledger import MAX_BYTES, Ledger
from memlight.engine.store.history import History
from memlight.model.vocabulary import Depth
from memlight.model.work import Job


@handles(ShowHistory)
def _history(state: EngineState, request: ShowHistory, job: Job) -> Past:
    history, target = History(state.services.store), request.target
    if request.erase:
        history.erase(target)
    since = history.since(target, request.failing) if request.failing else None
    return Past(history.timeline(target), history.sizes(target), since)


@handles(UseSafetyNet)
def _safety_net(state: EngineState, request: UseSafetyNet, job: Job) -> Net:
    services, target = state.services, request.target
    kept = services.store.agent(target)
    ledger = Ledger(kept)
    if request.switch is not None:
        if not kept.habits.load().keep_versions:
            ledger.look_anew()
        kept.habits.set(keep_versions=request.switch, versions_chosen=True)
    if request.erase:
        ledger.erase()
    if request.switch:
        check(services, target, Depth.FILES, job)
    return Net(kept.habits.load().keep_versions, *ledger.extent(), MAX_BYTES)
