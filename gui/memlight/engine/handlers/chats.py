"""Handles the requests about chats."""

from memlight.api.chats import (
    AgentAnswer,
    AskAgent,
    DismissUnsaved,
    EstimateQuestion,
    ListUnsaved,
    SwitchChatReading,
    UnsavedOverview,
)
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.agent_question import ask, price
from memlight.engine.chats.unsaved import dismissing, failed_saves, never_saved
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.repair import chat_trial
from memlight.model.work import Job


@handles(ListUnsaved)
def _list(
    state: EngineState, request: ListUnsaved | SwitchChatReading | DismissUnsaved, job: Job
) -> UnsavedOverview:
    snapshot = AgentSnapshot(state.services, request.target)
    if not snapshot.reads_chats:
        return UnsavedOverview(False)
    return UnsavedOverview(True, failed_saves(snapshot), never_saved(snapshot))


@handles(SwitchChatReading)
def _switch(state: EngineState, request: SwitchChatReading, job: Job) -> UnsavedOverview:
    state.services.store.agent(request.target).switches.set(read_chats=request.on)
    state.chat_search = None
    return _list(state, request, job)


@handles(DismissUnsaved)
def _dismiss(state: EngineState, request: DismissUnsaved, job: Job) -> UnsavedOverview:
    state.services.store.agent(request.target).preferences.update(lambda old: dismissing(old, request.id))
    return _list(state, request, job)


@handles(EstimateQuestion)
def _price(state: EngineState, request: EstimateQuestion, job: Job) -> tuple[str, ...]:
    snapshot = AgentSnapshot(state.services, request.target)
    return chat_trial.price(snapshot) if chat_trial.is_needed(snapshot) else price(snapshot, request.note)


@handles(AskAgent)
def _ask(state: EngineState, request: AskAgent, job: Job) -> AgentAnswer:
    if chat_trial.is_needed(snapshot := AgentSnapshot(state.services, request.target)):
        return chat_trial.try_chat(snapshot, request.question, job)
    return ask(snapshot, request.question, request.note, job)
