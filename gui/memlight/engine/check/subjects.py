"""Which passages a deeper check searches for, and which decisions it asks about."""

import os
from collections.abc import Sequence
from datetime import date

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check.newness import is_new
from memlight.engine.openclaw.errors import attempt, attempt_or
from memlight.engine.openclaw.memory.first_run import ends_first_run
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.markdown import RecordStatus, make_id
from memlight.engine.records.questions import Question, questions
from memlight.model.records import RecordState
from memlight.model.vocabulary import Depth, SessionKind


def tracked_subjects(snapshot: AgentSnapshot) -> list[SearchSubject]:
    """The tracked records to search for. A plain passage needs words that the owner gave for it."""
    subjects = []
    for record in snapshot.preferences.records if attempt_or(None, lambda: snapshot.locations) else ():
        place = snapshot.locations[record.id]
        in_force = (
            record.decision if record.decision and record.decision.state is RecordState.ACTIVE else None
        )
        if place.status is RecordStatus.intact and (query := record.id if in_force else record.query):
            lines = {"first_line": place.first_line, "last_line": place.last_line}
            subjects.append(
                SearchSubject(
                    id=record.id,
                    query=query,
                    path=place.path,
                    decision=in_force,
                    exact=bool(in_force),
                    **lines,
                )
            )
    return subjects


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
    return questions(subject.decision, today=date.today(), absent_id=make_id(os.urandom(8)), path=path)
