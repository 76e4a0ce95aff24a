from memlight.api.records import TrackDecision, TrackPassage, Untrack
from memlight.engine.check import tracking
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.trace.following import keep_watching
from memlight.model.work import Job


@handles(TrackDecision)
def _track_decision(state: EngineState, request: TrackDecision, job: Job) -> None:
    tracking.track_found(state.services, request.target, request.found, request.reading)


@handles(TrackPassage)
def _track_passage(state: EngineState, request: TrackPassage, job: Job) -> None:
    match = request.match
    if request.words is None:
        tracking.track_passage(state.services, request.target, match.path, match.start_line, match.end_line)
    else:
        keep_watching(state.services, request.target, match, request.words)


@handles(Untrack)
def _untrack(state: EngineState, request: Untrack, job: Job) -> None:
    tracking.untrack(state.services, request.target, request.record_id)
