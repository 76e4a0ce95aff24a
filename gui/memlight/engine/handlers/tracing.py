from memlight.api.moves import Errand, Move, Repair, Traced
from memlight.api.tracing import Find, Follow, Matches, Way
from memlight.engine.check.next_step import may_lead, next_test
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.following import Trace, privacy_notice, trace, trace_each
from memlight.engine.trace.passage import Passage, deciding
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
    return Matches(matches, privacy_notice(state.services, request.target))


def _moves(found: Trace, words: str) -> tuple[Move, ...]:
    if not found.match and found.actions == (Action.RESTORE_MEMORY,):
        return (Repair(Action.RESTORE_MEMORY, choices=Choices(text=words)),)
    traced = [
        Traced(each.path, each.first_line, each.last_line, each.text, each.folder, each.query)
        for each in found.extra
        if isinstance(each, Passage)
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
    if request.matches:
        traces = trace_each(services, target, words, request.matches, request.depth, job, finder)
    else:
        traces = (trace(services, target, words, None, Depth.FILES, job, finder),)
    return tuple(
        Way(
            match=each.match,
            verdict=each.verdict,
            sentence=each.sentence,
            findings=each.findings,
            details=each.details,
            obstacle=deciding(each.findings),
            moves=_moves(each, words),
            can_be_watched=each.match is not None and each.verdict not in _OUT_OF_REACH,
            lost=each.lost,
        )
        for each in traces
    )
