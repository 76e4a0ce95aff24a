from memlight.api.review import ReviewMemory, Suggestion
from memlight.engine.agent.survey import Survey
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.memory.reviewing import Reviewer
from memlight.model.work import Job


@handles(ReviewMemory)
def _review(state: EngineState, request: ReviewMemory, job: Job) -> tuple[Suggestion, ...]:
    job.stop_if_cancelled()
    return tuple(Reviewer(Survey(state.services, request.target)).suggestions()[: request.most])
