"""Handles the requests about traces."""

from collections.abc import Sequence
from itertools import zip_longest

from memlight.api.chats import ChatMatches
from memlight.api.memory import DatedPassage, Match
from memlight.api.next_steps import NextStep, Repair, TracedPassage, UiCommand
from memlight.api.traces import (
    MOST_MATCHES,
    EndTrace,
    FindPassages,
    FullTrace,
    Matches,
    OtherAgentMatch,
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
from memlight.engine.text.outline import split_lead
from memlight.engine.text.words import words_of
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.passage import Passage, deciding
from memlight.engine.trace.secrets import as_shown, as_written
from memlight.engine.trace.stores import can_be_asked, in_other_stores
from memlight.engine.trace.tracer import (
    Trace,
    can_search_by_meaning,
    nowhere,
    trace_each,
    with_search_results,
)
from memlight.model.actions import may_lead
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Job, Refused

_MOST_CONFLICTS, _MOST_OF_OTHERS = 4, 3
# Not in a memory file of this agent's, so there is nothing to watch until it is repaired.
_OUT_OF_REACH = (State.WRONG_WORKSPACE, State.MISSING_ON_DISK, State.NOTES_IGNORED)


def _finder(state: EngineState, target: Target) -> Finder:
    finder, state.finder = state.current_finder(target), None
    state.finder = finder = finder or Finder(state.services, target)
    return finder


@handles(FindPassages)
def _find(state: EngineState, request: FindPassages, job: Job) -> Matches:
    found = _finder(state, request.target).rank(request.words, MOST_MATCHES)
    job.stop_if_cancelled()
    snapshot = AgentSnapshot(state.services, request.target)
    return Matches(
        as_shown(snapshot, found.fitting), as_shown(snapshot, found.close), where_words_go(snapshot)
    )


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


def _moves(found: Trace, shown: Match | None, unmatched: Repair, may_search: bool) -> tuple[NextStep, ...]:
    """The next steps for a trace. `unmatched` is what helps where no file has the words."""
    traced = next((each for each in found.extra if isinstance(each, Passage)), None)
    repairs = [unmatched] if found.verdict is State.WRITE_MISSING and not found.match else []
    if traced and shown:
        passage = TracedPassage(
            traced.path, traced.first_line, traced.last_line, shown.text, traced.folder, traced.query
        )
        repairs = [Repair(action, passage=passage) for action in found.actions if may_lead(action)]
    search = next(finding for finding in found.findings if finding.layer is Layer.SEARCH)
    if not found.match:
        return (*repairs, UiCommand.ASK) if may_search else tuple(repairs)
    test = None if search.reason in (Reason.SEARCH_OFF, Reason.TOOL_DENIED) else next_test(search)
    return (*repairs, test) if test and test is not UiCommand.CHECK_AGAIN else tuple(repairs)


def _of_other_agents(snapshot: AgentSnapshot, finder: Finder, words: str) -> tuple[OtherAgentMatch, ...]:
    found = finder.in_other_agents(words, _MOST_OF_OTHERS)
    shown = as_shown(snapshot, (match for _name, match in found))
    copies = (Repair(Action.REMEMBER, choices=Choices(text=split_lead(each.text)[2])) for each in shown)
    return tuple(map(OtherAgentMatch, (name for name, _match in found), shown, copies))


def _is_newer(heard: ChatMatches, in_files: Sequence[DatedPassage]) -> bool:
    """Whether the message that was never saved is newer than every passage with a known date."""
    days = [each.day for each in in_files if each.day and each.exact]
    return bool(heard.unsaved and heard.told_at and all(day <= heard.told_at.date() for day in days))


def _can_look_further(snapshot: AgentSnapshot) -> bool:
    return can_search_by_meaning(snapshot) or can_be_asked(snapshot)


@handles(TraceWords)
def _follow(state: EngineState, request: TraceWords, job: Job) -> FullTrace:
    services, target, words = state.services, request.target, request.words
    if not (request.chosen or words_of(words)):
        raise Refused(_("Type a few words of what the agent should remember."))
    finder = _finder(state, target)
    snapshot, found = finder.snapshot(), finder.rank(words, MOST_MATCHES)
    matches, close = found.fitting, found.close
    lost, heard = lost_texts(snapshot, words), _heard(state, snapshot, words, matches)
    job.stop_if_cancelled()
    if followed := [as_written(snapshot, request.chosen)] if request.chosen else matches:
        traces = trace_each(services, target, words, followed, request.depth, job, finder)
    else:
        stores = in_other_stores(snapshot, words, None if request.depth is Depth.FILES else job)
        report = check(services, target, Depth.FILES, job, taken=snapshot)
        traces = (nowhere(report, finder, lost, close, stores),)
        if request.depth is not Depth.FILES:
            close = with_search_results(snapshot, words, close, job)
    # What a stranger said is not filled in, nor are the words that were typed to find it.
    remember = Repair(Action.REMEMBER, choices=Choices(text=heard.own_words if heard.story else words))
    unmatched = Repair(Action.RESTORE_MEMORY, choices=Choices(text=words)) if lost else remember
    may_search = request.depth is Depth.FILES and not followed and _can_look_further(snapshot)
    ways = tuple(
        TraceResult(
            match=match,
            verdict=each.verdict,
            sentence=each.sentence,
            findings=each.findings,
            details=each.details,
            obstacle=deciding(each.findings),
            moves=_moves(each, match, unmatched, may_search),
            can_be_watched=each.match is not None and each.verdict not in _OUT_OF_REACH,
        )
        for each, match in zip_longest(traces, as_shown(snapshot, followed))
    )
    conflicts = statements_at(
        snapshot, [(each.path, each.start_line) for each in matches[:_MOST_CONFLICTS] if not each.folder]
    )
    return FullTrace(
        ways=ways,
        close=as_shown(snapshot, close),
        of_other_agents=() if followed else _of_other_agents(snapshot, finder, words),
        heard=heard,
        chat_leads=_is_newer(heard, conflicts),
        lost=lost,
        conflicts=conflicts,
        remember=remember,
    )
