from memlight.api.chats import AskAgent, Hear, Heard, Overview, PriceQuestion, Reply, UseChats
from memlight.engine.agent.survey import Survey
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.text.keys import has_mask
from memlight.engine.text.words import words_of
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.said.hearing import Hearing
from memlight.model.language import _
from memlight.model.work import Job


@handles(Hear)
def _hear(state: EngineState, request: Hear, job: Job) -> Heard:
    held, state.hearing = state.hearing, None
    if not words_of(request.words):
        return Heard()
    survey = Survey(state.services, request.target)
    if not survey.reads_chats:
        return Heard(notice=_("The chats were not searched, since reading them is switched off."))
    if not (held and held[0] == request.target and held[1].is_current()):
        held = request.target, Hearing(survey.agent)
    in_files = request.in_files
    if any(map(has_mask, in_files)):  # masked, an old password would pass for the new one
        finder = state.current_finder(request.target) or Finder(state.services, request.target)
        in_files = tuple(match.text for match in finder.matches(request.words))
    heard = held[1].heard(survey, request.words, in_files)
    job.stop_if_cancelled()
    state.hearing = held
    return heard


@handles(UseChats)
def _use(state: EngineState, request: UseChats, job: Job) -> Overview:
    from memlight.engine.check.said.unsaved import dismissing, failed_saves, never_saved

    kept = state.services.store.agent(request.target)
    if request.switch is not None:
        kept.habits.set(read_chats=request.switch)
        state.hearing = None
    if name := request.dismiss:
        kept.preferences.update(lambda old: dismissing(old, name))
    survey = Survey(state.services, request.target)
    return (
        Overview(True, failed_saves(survey), never_saved(survey)) if survey.reads_chats else Overview(False)
    )


@handles(PriceQuestion)
def _price(state: EngineState, request: PriceQuestion, job: Job) -> tuple[str, ...]:
    from memlight.engine.trace.said.asking import price

    return price(Survey(state.services, request.target), request.note)


@handles(AskAgent)
def _ask(state: EngineState, request: AskAgent, job: Job) -> Reply:
    from memlight.engine.trace.said.asking import ask

    return ask(Survey(state.services, request.target), request.question, request.note, job)
