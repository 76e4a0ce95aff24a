"""Handles the requests about updates of OpenClaw."""

from memlight.api.updates import DismissUpdate, ForecastUpdate, ReleaseComparison, ReviewUpdate
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.handlers.reports import latest
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.memory import updates
from memlight.model.work import Job


@handles(ForecastUpdate)
def _forecast(state: EngineState, request: ForecastUpdate, job: Job) -> ReleaseComparison:
    return updates.forecast(AgentSnapshot(state.services, request.target), request.release)


@handles(ReviewUpdate)
def _review(state: EngineState, request: ReviewUpdate, job: Job) -> ReleaseComparison:
    report = latest(state, request.target, job, lasting=True)
    return updates.review(AgentSnapshot(state.services, request.target), report)


@handles(DismissUpdate)
def _dismiss(state: EngineState, request: DismissUpdate, job: Job) -> None:
    state.services.store.agent(request.target).releases.set(is_told=True)
