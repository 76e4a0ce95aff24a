from memlight.api.coverage import Coverage, Sampled, SampleSearch, ShowCoverage
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.trace.coverage import coverage, sample
from memlight.engine.trace.following import privacy_notice
from memlight.model.work import Job


@handles(ShowCoverage)
def _show(state: EngineState, request: ShowCoverage, job: Job) -> Coverage:
    return Coverage(coverage(state.services, request.target), privacy_notice(state.services, request.target))


@handles(SampleSearch)
def _sample(state: EngineState, request: SampleSearch, job: Job) -> Sampled:
    return sample(state.services, request.target, job, request.count)
