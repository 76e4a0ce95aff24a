"""Handles the requests about tracked records."""

from memlight.api.records import AddQuestion, RewordQuestion, TrackDecision, Untrack
from memlight.engine.agent import tracked_records
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.masking import masked_reply
from memlight.engine.trace.tracer import keep_watching
from memlight.model.language import _
from memlight.model.work import Job, Refused


@handles(TrackDecision)
def _track_decision(state: EngineState, request: TrackDecision, job: Job) -> None:
    """Tracks a decision as its file has it, since the text in the request is masked."""
    for found in tracked_records.found_records(state.services, request.target):
        if found.id == request.found.id and masked_reply(found.text) == request.found.text:
            for reading in found.readings:
                if masked_reply(reading) == request.reading:
                    tracked_records.track_found(state.services, request.target, found, reading)
                    return
    raise Refused(_("{path} has just changed. Check again.", path=request.found.path))


@handles(AddQuestion)
def _add_question(state: EngineState, request: AddQuestion, job: Job) -> None:
    keep_watching(
        state.services, request.target, request.match, tracked_records.tidy_question(request.question)
    )


@handles(RewordQuestion)
def _reword(state: EngineState, request: RewordQuestion, job: Job) -> None:
    tracked_records.reword(state.services, request.target, request.record_id, request.question)


@handles(Untrack)
def _untrack(state: EngineState, request: Untrack, job: Job) -> None:
    tracked_records.untrack(state.services, request.target, request.record_id)
