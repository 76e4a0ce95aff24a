from msgspec import structs

from memlight.api.memory import (
    Compare,
    FileText,
    ListMemory,
    MemoryFiles,
    ReadMemory,
    Sampled,
    SampleSearch,
    Statement,
)
from memlight.engine.agent.survey import Survey
from memlight.engine.check.recipients import where_words_go
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.memory.comparing import statements_at
from memlight.engine.memory.reach import Reaches
from memlight.engine.memory.sampling import sample
from memlight.engine.trace.secrets import as_shown
from memlight.model.work import Job


@handles(ListMemory)
def _list(state: EngineState, request: ListMemory, job: Job) -> MemoryFiles:
    job.stop_if_cancelled()
    survey = Survey(state.services, request.target)
    return MemoryFiles(Reaches(survey).listed(request.words), where_words_go(survey))


@handles(ReadMemory)
def _read(state: EngineState, request: ReadMemory, job: Job) -> FileText:
    job.stop_if_cancelled()
    return Reaches(Survey(state.services, request.target)).read(request.path, for_editing=request.for_editing)


@handles(Compare)
def _compare(state: EngineState, request: Compare, job: Job) -> tuple[Statement, ...]:
    places = [(match.path, match.start_line) for match in request.matches if not match.folder]
    return statements_at(Survey(state.services, request.target), places)


@handles(SampleSearch)
def _sample(state: EngineState, request: SampleSearch, job: Job) -> Sampled:
    sampled = sample(state.services, request.target, job, request.count)
    return structs.replace(sampled, missed=as_shown(Survey(state.services, request.target), sampled.missed))
