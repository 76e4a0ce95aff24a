"""Handles the requests about tracked records."""

from memlight.api.records import TrackDecision, TrackPassage, Untrack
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


@handles(TrackPassage)
def _track_passage(state: EngineState, request: TrackPassage, job: Job) -> None:
    match = request.match
    if request.words is None:
        tracked_records.track_passage(
            state.services, request.target, match.path, match.start_line, match.end_line
        )
    else:
        keep_watching(state.services, request.target, match, request.words)


@handles(Untrack)
def _untrack(state: EngineState, request: Untrack, job: Job) -> None:
    tracked_records.untrack(state.services, request.target, request.record_id)
