"""Which passages a deeper check searches for, and which decisions it asks about."""

from collections.abc import Sequence
from datetime import date

from msgspec import structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.agent.startup_lines import PassageSpan, is_always_given
from memlight.engine.check.newness import is_new
from memlight.engine.openclaw.errors import attempt, attempt_or
from memlight.engine.openclaw.memory.first_run import ends_first_run
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.markdown import RecordStatus
from memlight.engine.records.questions import Question, questions
from memlight.model.records import RecordState, Tracked
from memlight.model.vocabulary import Depth, SessionKind


def subject_for(snapshot: AgentSnapshot, record: Tracked) -> SearchSubject | None:
    place = snapshot.locations[record.id]
    span = PassageSpan(place.path, place.first_line, place.last_line)
    where = structs.asdict(span)
    if place.status is not RecordStatus.intact:
        return None
    if record.decision and record.decision.state is RecordState.ACTIVE:
        return SearchSubject(id=record.id, query=record.id, decision=record.decision, **where)
    if not record.query or attempt_or(False, is_always_given, snapshot, span):
        return None
    return SearchSubject(id=record.id, query=record.query, exact=False, answer=record.text, **where)


def tracked_subjects(snapshot: AgentSnapshot) -> list[SearchSubject]:
    """What to search for: each decision, and each question whose answer no chat starts with."""
    records = snapshot.preferences.records if attempt_or(None, lambda: snapshot.locations) else ()
    return [subject for record in records if (subject := subject_for(snapshot, record))]


def probes_decisions(snapshot: AgentSnapshot, depth: Depth) -> bool:
    return depth is Depth.SESSION and snapshot.target.session_kind is SessionKind.MAIN


def is_too_new(snapshot: AgentSnapshot) -> bool:
    """Whether a test note would end the agent's first-run set-up, or cause its index to be built."""
    return attempt(ends_first_run, snapshot.agent, [CANARY]) is not False or (
        attempt(lambda: is_new(snapshot) and not snapshot.index.built) is True
    )


def needs_canary(snapshot: AgentSnapshot, subjects: Sequence[SearchSubject], depth: Depth) -> bool:
    if is_too_new(snapshot):
        return False
    return not subjects or (
        probes_decisions(snapshot, depth) and not any(subject.decision for subject in subjects)
    )


def questions_about(subject: SearchSubject) -> tuple[Question, ...]:
    if subject.decision is None:
        return ()
    path = None if subject.path == MEMORY else subject.path
    return questions(subject.decision, today=date.today(), path=path)
