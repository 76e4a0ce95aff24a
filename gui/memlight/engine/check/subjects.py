"""Which passages a deeper check searches for, and which decisions it asks about."""

import os
from collections.abc import Sequence
from datetime import date

from memlight.engine.agent.search_subject import Subject
from memlight.engine.agent.snapshot import CANARY, Survey
from memlight.engine.check.newness import is_new
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.first_run import ends_first_run
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.markdown import Status, make_id
from memlight.engine.records.questions import Question, questions
from memlight.model.records import RecordState
from memlight.model.vocabulary import Depth, SessionKind


def tracked_subjects(survey: Survey) -> list[Subject]:
    """A plain passage is searched for only with words that the operator gave for it."""
    subjects = []
    locations = attempt(lambda: survey.locations)
    for record in () if isinstance(locations, Unlearned) else survey.preferences.records:
        place = survey.locations[record.id]
        in_force = (
            record.decision if record.decision and record.decision.state is RecordState.ACTIVE else None
        )
        if place.status is Status.intact and (query := record.id if in_force else record.query):
            lines = {"first_line": place.first_line, "last_line": place.last_line}
            subjects.append(
                Subject(
                    id=record.id,
                    query=query,
                    path=place.path,
                    decision=in_force,
                    exact=bool(in_force),
                    **lines,
                )
            )
    return subjects


def probes_decisions(survey: Survey, depth: Depth) -> bool:
    return depth is Depth.SESSION and survey.target.session_kind is SessionKind.MAIN


def is_too_new(survey: Survey) -> bool:
    """A test note would end its first-run set-up, or be the reason why its index is built."""
    return attempt(ends_first_run, survey.agent, [CANARY]) is not False or (
        attempt(lambda: is_new(survey) and not survey.index.built) is True
    )


def needs_canary(survey: Survey, subjects: Sequence[Subject], depth: Depth) -> bool:
    if is_too_new(survey):
        return False
    return not subjects or (
        probes_decisions(survey, depth) and not any(subject.decision for subject in subjects)
    )


def questions_about(subject: Subject) -> tuple[Question, ...]:
    if subject.decision is None:
        return ()
    path = None if subject.path == MEMORY else subject.path
    return questions(subject.decision, today=date.today(), absent_id=make_id(os.urandom(8)), path=path)
