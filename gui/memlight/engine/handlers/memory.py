"""Handles the requests about reading and reviewing the memory."""

from memlight.api.memory import (
    FileText,
    ListMemory,
    MemoryFiles,
    ReadMemory,
    ReviewMemory,
    Suggestion,
)
from memlight.engine.agent.recipients import where_words_go
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.memory.pages import earlier_page, present_page
from memlight.engine.memory.reach import ReachMap
from memlight.engine.memory.review import Reviewer
from memlight.model.work import Job


@handles(ListMemory)
def _list(state: EngineState, request: ListMemory, job: Job) -> MemoryFiles:
    job.stop_if_cancelled()
    snapshot = AgentSnapshot(state.services, request.target)
    return MemoryFiles(ReachMap(snapshot).listed(request.words), where_words_go(snapshot))


@handles(ReadMemory)
def _read(state: EngineState, request: ReadMemory, job: Job) -> FileText:
    job.stop_if_cancelled()
    snapshot = AgentSnapshot(state.services, request.target)
    if request.for_editing:
        return ReachMap(snapshot).read(request.path, for_editing=True)
    return (
        earlier_page(snapshot, request.path, request.day)
        if request.day
        else present_page(snapshot, request.path)
    )


@handles(ReviewMemory)
def _review(state: EngineState, request: ReviewMemory, job: Job) -> tuple[Suggestion, ...]:
    job.stop_if_cancelled()
    return tuple(Reviewer(AgentSnapshot(state.services, request.target)).suggestions()[: request.most])
