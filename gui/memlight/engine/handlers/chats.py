from memlight.api.chats import (
    AskAgent,
    DismissUnsaved,
    ListUnsaved,
    Overview,
    PriceQuestion,
    Reply,
    SwitchChatReading,
)
from memlight.engine.agent.snapshot import Survey
from memlight.engine.chats.agent_question import ask, price
from memlight.engine.chats.unsaved import dismissing, failed_saves, never_saved
from memlight.engine.handlers.state import EngineState, handles
from memlight.model.work import Job


@handles(ListUnsaved)
def _list(
    state: EngineState, request: ListUnsaved | SwitchChatReading | DismissUnsaved, job: Job
) -> Overview:
    survey = Survey(state.services, request.target)
    return (
        Overview(True, failed_saves(survey), never_saved(survey)) if survey.reads_chats else Overview(False)
    )


@handles(SwitchChatReading)
def _switch(state: EngineState, request: SwitchChatReading, job: Job) -> Overview:
    state.services.store.agent(request.target).habits.set(read_chats=request.on)
    state.hearing = None
    return _list(state, request, job)


@handles(DismissUnsaved)
def _dismiss(state: EngineState, request: DismissUnsaved, job: Job) -> Overview:
    state.services.store.agent(request.target).preferences.update(lambda old: dismissing(old, request.id))
    return _list(state, request, job)


@handles(PriceQuestion)
def _price(state: EngineState, request: PriceQuestion, job: Job) -> tuple[str, ...]:
    return price(Survey(state.services, request.target), request.note)


@handles(AskAgent)
def _ask(state: EngineState, request: AskAgent, job: Job) -> Reply:
    return ask(Survey(state.services, request.target), request.question, request.note, job)
