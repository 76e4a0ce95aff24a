"""Handles the requests about checks."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec import structs

from memlight.api.checks import AgentDetails, AllowCanary, Check, GetAgentDetails, MeasureRecall
from memlight.api.report import CheckResult
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.tracked_records import found_records
from memlight.engine.check import runner
from memlight.engine.handlers.reports import deep_result, free_check
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.store import timeline
from memlight.engine.store.history import History
from memlight.model.vocabulary import Depth
from memlight.model.work import Job, Refused


@handles(Check)
def _check(state: EngineState, request: Check, job: Job) -> CheckResult:
    if request.depth is Depth.FILES:
        return free_check(state, request.target, job, attended=request.attended, lasting=request.lasting)
    report = runner.check(state.services, request.target, request.depth, job, lasting=request.lasting)
    if request.asks_questions:
        from memlight.engine.chats.owner_questions import ask_all

        ask_all(AgentSnapshot(state.services, request.target), report.records, job)
    return deep_result(state, report)


@handles(AllowCanary)
def _allow(state: EngineState, request: AllowCanary, job: Job) -> None:
    switches = state.services.store.agent(request.target).switches
    switches.update_if_possible(
        lambda old: structs.replace(old, canary_announced=True, keep_canary=request.keep)
    )


@handles(GetAgentDetails)
def _details(state: EngineState, request: GetAgentDetails, job: Job) -> AgentDetails:
    job.stop_if_cancelled()
    events = History(state.services.store).timeline(request.target) if request.failing else ()
    since = {}
    for layer in request.failing:
        start = timeline.since(reversed(events), layer)
        # A fault that Memlight met at its first look, a moment ago, may have been there for months.
        if start and (start != events[-1].time or datetime.now(UTC) - start >= timedelta(days=1)):
            since[layer] = start
    with suppress(CheckUnavailable, Refused, OSError):  # what cannot be read is already on the lights
        return AgentDetails(found_records(state.services, request.target), since)
    return AgentDetails((), since)


@handles(MeasureRecall)
def _recall(state: EngineState, request: MeasureRecall, job: Job) -> CheckResult:
    report = runner.check(state.services, request.target, Depth.RUNTIME, job, with_recall=True, lasting=True)
    return deep_result(state, report)
