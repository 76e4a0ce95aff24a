from msgspec import structs

from memlight.api.auto_check import AllowAsking, AskByItself, ShowTerms, Terms
from memlight.engine.agent.snapshot import Survey
from memlight.engine.check import runner
from memlight.engine.handlers.reports import build_on, latest
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.openclaw.errors import attempt
from memlight.engine.watch import auto_check
from memlight.model.vocabulary import Depth, Layer
from memlight.model.work import Job


@handles(ShowTerms)
def _terms(state: EngineState, request: ShowTerms, job: Job) -> Terms:
    survey = Survey(state.services, request.target)
    return Terms(bool(survey.kept.habits.load().asks_by_itself), auto_check.terms(survey))


@handles(AllowAsking)
def _allow(state: EngineState, request: AllowAsking, job: Job) -> None:
    # The terms tell of the test note, so it needs no yes of its own.
    state.services.store.agent(request.target).habits.set(asks_by_itself=request.on, canary_announced=True)


@handles(AskByItself)
def _ask(state: EngineState, request: AskByItself, job: Job) -> None:
    before = latest(state, request.target, job, lasting=True)
    survey = before.survey
    if not (survey and auto_check.is_due(before)):
        return
    # Noted first: where that fails, nothing would hold the limit.
    ledger = auto_check.ledger(survey)
    ledger.update(lambda old: old.once_more(survey.at))
    attempt(auto_check.catch_up, survey, job)  # the check tells of whatever kept it from working
    anew = survey.at - before.diagnosis[Layer.SEARCH].checked_at >= auto_check.DAY
    report = runner.check(state.services, request.target, Depth.RUNTIME, job, search_anew=anew, lasting=True)
    build_on(state, report)
    ledger.update(lambda old: structs.replace(old, snapshot=before.diagnosis.snapshot))
