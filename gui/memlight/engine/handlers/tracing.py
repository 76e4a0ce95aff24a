from itertools import zip_longest

from memlight.api.moves import Errand, Move, Repair, Traced
from memlight.api.tracing import Find, Follow, Match, Matches, Way
from memlight.engine.agent.survey import Survey
from memlight.engine.check.next_step import may_lead, next_test
from memlight.engine.check.recipients import where_words_go
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.following import Trace, trace, trace_each
from memlight.engine.trace.passage import Passage, deciding
from memlight.engine.trace.secrets import as_shown, as_written
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Job

# Not in a memory file of this agent's, so there is nothing to watch until it is repaired.
_OUT_OF_REACH = (State.WRONG_WORKSPACE, State.MISSING_ON_DISK, State.NOTES_IGNORED)


@handles(Find)
def _find(state: EngineState, request: Find, job: Job) -> Matches:
    finder = state.current_finder(request.target) if request.words else None
    state.finder = None
    if not request.words:
        return Matches((), None)
    finder = finder or Finder(state.services, request.target)
    matches = finder.matches(request.words, request.most)
    job.stop_if_cancelled()
    state.finder = finder
    survey = Survey(state.services, request.target)
    return Matches(as_shown(survey, matches), where_words_go(survey))


def _moves(found: Trace, shown: Match | None, words: str) -> tuple[Move, ...]:
    if not found.match and found.actions == (Action.RESTORE_MEMORY,):
        return (Repair(Action.RESTORE_MEMORY, choices=Choices(text=words)),)
    traced = [
        Traced(each.path, each.first_line, each.last_line, shown.text, each.folder, each.query)
        for each in found.extra
        if shown and isinstance(each, Passage)
    ]
    repairs = [
        Repair(action, None, traced[0] if traced else None) for action in found.actions if may_lead(action)
    ]
    search = next(finding for finding in found.findings if finding.layer is Layer.SEARCH)
    test = None if search.reason in (Reason.SEARCH_OFF, Reason.TOOL_DENIED) else next_test(search)
    return (*repairs, test) if test and test is not Errand.CHECK_AGAIN else tuple(repairs)


@handles(Follow)
def _follow(state: EngineState, request: Follow, job: Job) -> tuple[Way, ...]:
    services, target, words = state.services, request.target, request.words
    finder = state.current_finder(target)
    survey = Survey(services, target)
    if request.matches:
        written = [as_written(survey, match) for match in request.matches]
        traces = trace_each(services, target, words, written, request.depth, job, finder)
    else:
        traces = (trace(services, target, words, None, Depth.FILES, job, finder),)
    shown = request.matches or as_shown(survey, (each.match for each in traces if each.match))
    return tuple(
        Way(
            match=match,
            verdict=each.verdict,
            sentence=each.sentence,
            findings=each.findings,
            details=each.details,
            obstacle=deciding(each.findings),
            moves=_moves(each, match, words),
            can_be_watched=each.match is not None and each.verdict not in _OUT_OF_REACH,
            lost=each.lost,
        )
        for each, match in zip_longest(traces, shown)
    )
