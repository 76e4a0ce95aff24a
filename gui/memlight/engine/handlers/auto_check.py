"""Handles the requests about automatic checks."""

from msgspec import structs

from memlight.api.auto_check import AllowAutoCheck, AutoCheckTerms, RunAutoCheck, ShowAutoCheckTerms
from memlight.api.checks import AllowWeeklyQuestions
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats import owner_questions
from memlight.engine.check import runner
from memlight.engine.handlers.reports import build_on, latest
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.openclaw.errors import attempt
from memlight.engine.store.store import Allowance
from memlight.engine.watch import auto_check
from memlight.model.vocabulary import Depth, Layer
from memlight.model.work import Job


@handles(ShowAutoCheckTerms)
def _terms(state: EngineState, request: ShowAutoCheckTerms, job: Job) -> AutoCheckTerms:
    snapshot = AgentSnapshot(state.services, request.target)
    return AutoCheckTerms(bool(snapshot.kept.switches.load().asks_by_itself), auto_check.terms(snapshot))


@handles(AllowAutoCheck)
def _allow(state: EngineState, request: AllowAutoCheck, job: Job) -> None:
    # The terms tell of the test note, so it needs no yes of its own.
    state.services.store.agent(request.target).switches.set(asks_by_itself=request.on, canary_announced=True)


@handles(RunAutoCheck)
def _ask(state: EngineState, request: RunAutoCheck, job: Job) -> None:
    before = latest(state, request.target, job, lasting=True)
    snapshot = before.snapshot
    is_due = auto_check.is_due(before)
    if not (snapshot and (is_due or auto_check.lags(before))):
        return
    # Noted first: where that fails, nothing would hold the limit.
    ledger = auto_check.ledger(snapshot)
    ledger.update(lambda old: old.once_more(snapshot.at) if is_due else old)
    ledger.set(caught_up=before.diagnosis.snapshot)
    attempt(auto_check.catch_up, snapshot, job)  # the check tells of whatever kept it from working
    if not is_due:
        return
    anew = snapshot.at - before.diagnosis[Layer.SEARCH].checked_at >= auto_check.DAY
    report = runner.check(state.services, request.target, Depth.RUNTIME, job, search_anew=anew, lasting=True)
    build_on(state, report)
    ledger.update(lambda old: structs.replace(old, snapshot=before.diagnosis.snapshot))
    attempt(owner_questions.ask_if_due, AgentSnapshot(state.services, request.target), report.records, job)


@handles(AllowWeeklyQuestions)
def _allow_weekly(state: EngineState, request: AllowWeeklyQuestions, job: Job) -> None:
    allowance = request.cost and Allowance(request.cost.model, request.cost.tokens)
    state.services.store.agent(request.target).switches.set(weekly_questions=allowance)
