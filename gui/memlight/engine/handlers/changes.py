"""Handles the requests about changes."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

from msgspec import structs

from memlight.api.changes import (
    ChangeCount,
    ChangeList,
    CountChanges,
    KeepChanges,
    ListChanges,
    ShowChangeChat,
    SwitchReminder,
)
from memlight.api.chats import ChatQuote
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.changes.authors import trace_authors
from memlight.engine.changes.listing import chat_of, list_changes
from memlight.engine.chats.unsaved import failed_saves, never_saved
from memlight.engine.check.runner import check
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.ledger.change_table import ChangeFilter
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.model.language import _, ngettext
from memlight.model.vocabulary import Depth
from memlight.model.work import Job

_WEEK = timedelta(days=7).total_seconds()
_EARLIEST = date(1971, 1, 1)  # that has a time stamp in every zone


@handles(ListChanges)
def _list(state: EngineState, request: ListChanges, job: Job) -> ChangeList:
    snapshot = AgentSnapshot(state.services, request.target)
    if request.afresh:
        check(state.services, request.target, Depth.FILES, job, taken=snapshot)
    switches = snapshot.kept.switches.load()
    attempt(trace_authors, snapshot)
    since = datetime.combine(max(request.since, _EARLIEST), time.min).timestamp() if request.since else None
    found = list_changes(snapshot, ChangeFilter(since, request.routine, request.with_own), request.most)
    return structs.replace(found, is_on=switches.keep_versions, reminds=switches.weekly_reminder)


@handles(KeepChanges)
def _keep(state: EngineState, request: KeepChanges, job: Job) -> None:
    if (ledger := Ledger(state.services.store.agent(request.target))).exists:
        first = 0 if request.and_earlier else request.number
        ledger.write(lambda tables: tables.changes.keep(first, request.number))


@handles(ShowChangeChat)
def _chat(state: EngineState, request: ShowChangeChat, job: Job) -> ChatQuote:
    return chat_of(AgentSnapshot(state.services, request.target), request.number)


def _reminder(snapshot: AgentSnapshot, count: int, first_at: float) -> tuple[str, str] | None:
    """Due once a change has waited for a week, and then weekly. It holds no text of the memory."""
    now, last = snapshot.at.timestamp(), max(first_at, snapshot.seen.reminded_at)
    if not (count and snapshot.kept.switches.load().weekly_reminder) or now - last < _WEEK:
        return None
    snapshot.kept.seen.set(reminded_at=now)
    text = ngettext("{n} change waits for a look.", "{n:,} changes wait for a look.", count)
    return _("{agent}’s memory has changed", agent=snapshot.agent.name), text


@handles(CountChanges)
def _count(state: EngineState, request: CountChanges, job: Job) -> ChangeCount:
    job.stop_if_cancelled()
    snapshot, wanted = AgentSnapshot(state.services, request.target), ChangeFilter(None, False, False)
    attempt(trace_authors, snapshot)
    count, first_at = Ledger(snapshot.kept).read(lambda tables: tables.changes.count(wanted), (0, 0.0))
    unsaved = 0
    with suppress(CheckUnavailable):
        unsaved = sum(
            len(each(snapshot).items) for each in (failed_saves, never_saved) if snapshot.reads_chats
        )
    return ChangeCount(count + unsaved, _reminder(snapshot, count, first_at))


@handles(SwitchReminder)
def _switch(state: EngineState, request: SwitchReminder, job: Job) -> None:
    state.services.store.agent(request.target).switches.set(weekly_reminder=request.on)
