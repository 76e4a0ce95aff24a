"""Handles the requests about traces."""

from collections.abc import Sequence
from itertools import zip_longest

from memlight.api.chats import ChatMatches
from memlight.api.memory import Match
from memlight.api.next_steps import NextStep, Repair, TracedPassage, UiCommand
from memlight.api.traces import (
    MOST_MATCHES,
    EndTrace,
    FindPassages,
    FullTrace,
    Matches,
    TraceResult,
    TraceWords,
)
from memlight.engine.agent.recipients import where_words_go
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.chat_search import ChatSearch
from memlight.engine.check.next_step import next_test
from memlight.engine.check.runner import check
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.ledger.lost_text import lost_texts
from memlight.engine.memory.conflicts import statements_at
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.text.words import words_of
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.passage import Passage, deciding
from memlight.engine.trace.secrets import as_shown, as_written
from memlight.engine.trace.tracer import Trace, nowhere, trace_each
from memlight.model.actions import may_lead
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Job, Refused

_MOST_CONFLICTS = 4
# Not in a memory file of this agent's, so there is nothing to watch until it is repaired.
_OUT_OF_REACH = (State.WRONG_WORKSPACE, State.MISSING_ON_DISK, State.NOTES_IGNORED)


def _finder(state: EngineState, target: Target) -> Finder:
    finder, state.finder = state.current_finder(target), None
    state.finder = finder = finder or Finder(state.services, target)
    return finder


@handles(FindPassages)
def _find(state: EngineState, request: FindPassages, job: Job) -> Matches:
    matches = _finder(state, request.target).matches(request.words, MOST_MATCHES)
    job.stop_if_cancelled()
    snapshot = AgentSnapshot(state.services, request.target)
    return Matches(as_shown(snapshot, matches), where_words_go(snapshot))


@handles(EndTrace)
def _end(state: EngineState, request: EndTrace, job: Job) -> None:
    state.finder = state.chat_search = None


def _heard(state: EngineState, snapshot: AgentSnapshot, words: str, matches: Sequence[Match]) -> ChatMatches:
    held, state.chat_search = state.chat_search, None
    if not snapshot.reads_chats:
        return ChatMatches(notice=_("The chats were not searched, since reading them is switched off."))
    try:
        if not (held and held[0] == snapshot.target and held[1].is_current()):
            held = snapshot.target, ChatSearch(snapshot.agent)
        state.chat_search = held
        return held[1].heard(snapshot, words, [match.text for match in matches])
    except CheckUnavailable as error:
        return ChatMatches(notice=error.explanation)


def _moves(found: Trace, shown: Match | None, unmatched: Repair) -> tuple[NextStep, ...]:
    """The next steps for a trace. `unmatched` is what helps where no file has the words."""
    traced = next((each for each in found.extra if isinstance(each, Passage)), None)
    repairs = [unmatched] if found.verdict is State.WRITE_MISSING and not found.match else []
    if traced and shown:
        passage = TracedPassage(
            traced.path, traced.first_line, traced.last_line, shown.text, traced.folder, traced.query
        )
        repairs = [Repair(action, passage=passage) for action in found.actions if may_lead(action)]
    search = next(finding for finding in found.findings if finding.layer is Layer.SEARCH)
    test = None if search.reason in (Reason.SEARCH_OFF, Reason.TOOL_DENIED) else next_test(search)
    return (*repairs, test) if test and test is not UiCommand.CHECK_AGAIN else tuple(repairs)


@handles(TraceWords)
def _follow(state: EngineState, request: TraceWords, job: Job) -> FullTrace:
    services, target, words = state.services, request.target, request.words
    if not (request.chosen or words_of(words)):
        raise Refused(_("Type a few words of what the agent should remember."))
    finder = _finder(state, target)
    snapshot, matches = finder.snapshot(), finder.matches(words, MOST_MATCHES)
    lost, heard = lost_texts(snapshot, words), _heard(state, snapshot, words, matches)
    job.stop_if_cancelled()
    if followed := [as_written(snapshot, request.chosen)] if request.chosen else matches:
        traces = trace_each(services, target, words, followed, request.depth, job, finder)
    else:
        traces = (nowhere(check(services, target, Depth.FILES, job, taken=snapshot), finder, lost),)
    # What a stranger said is not filled in, nor are the words that were typed to find it.
    remember = Repair(Action.REMEMBER, choices=Choices(text=heard.own_words if heard.story else words))
    unmatched = Repair(Action.RESTORE_MEMORY, choices=Choices(text=words)) if lost else remember
    ways = tuple(
        TraceResult(
            match=match,
            verdict=each.verdict,
            sentence=each.sentence,
            findings=each.findings,
            details=each.details,
            obstacle=deciding(each.findings),
            moves=_moves(each, match, unmatched),
            can_be_watched=each.match is not None and each.verdict not in _OUT_OF_REACH,
        )
        for each, match in zip_longest(traces, as_shown(snapshot, followed))
    )
    conflicts = statements_at(
        snapshot, [(each.path, each.start_line) for each in matches[:_MOST_CONFLICTS] if not each.folder]
    )
    return FullTrace(ways=ways, heard=heard, lost=lost, conflicts=conflicts, remember=remember)
