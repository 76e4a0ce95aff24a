from memlight.api.lost import FindLost, LostText
from memlight.engine.agent.survey import Survey
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.ledger.lost_text import lost_texts
from memlight.model.work import Job


@handles(FindLost)
def _find(state: EngineState, request: FindLost, job: Job) -> tuple[LostText, ...]:
    job.stop_if_cancelled()
    finder = state.current_finder(request.target)
    return lost_texts(finder.survey() if finder else Survey(state.services, request.target), request.words)
