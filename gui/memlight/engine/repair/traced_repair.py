"""A repair that starts from a trace is offered for that passage, and judged by what becomes of it."""

from collections.abc import Sequence

from msgspec import structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.check.runner import check
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.services import Services
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.passage import Passage, is_searchable, narrowed, passage_at
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Depth, Layer
from memlight.model.work import Job, Refused

_MOST_COPIES = 200


class TracedReport(Report, frozen=True, kw_only=True):
    """The whole agent's report, which remembers the passage that it was made for."""

    passage: Passage


def _where_now(services: Services, target: Target, passage: Passage, was_copied: bool) -> Passage:
    """Finds the passage again: its lines may have shifted, or a repair may have moved or copied it."""
    try:
        found = Finder(services, target).matches(passage.text, _MOST_COPIES)
    except (CheckUnavailable, Refused):
        # The check says what cannot be read.
        return passage
    # Only the start of a very long passage is looked for.
    copies = [
        passage_at(match, passage.query, passage.text)
        for match in found
        if passage.text in match.text or passage.text.startswith(f"{match.text}\n")
    ]
    same = [each for each in copies if (each.path, each.folder) == (passage.path, passage.folder)]
    same.sort(key=lambda each: abs(each.first_line - passage.first_line))
    others = [each for each in copies if each not in same]
    return next(iter(others + same if was_copied else same + others), passage)


def check_with(
    services: Services,
    target: Target,
    depth: Depth,
    job: Job,
    extra: Sequence[SearchSubject],
    *,
    was_copied: bool = False,
    search_anew: bool = True,
) -> Report:
    """An ordinary check, unless a traced passage is among `extra`."""
    others = [each for each in extra if not isinstance(each, Passage)]
    passage = next((each for each in extra if isinstance(each, Passage)), None)
    if passage is None:
        return check(services, target, depth, job, extra, search_anew=search_anew)
    passage = _where_now(services, target, passage, was_copied)
    if passage.query and attempt(is_searchable, AgentSnapshot(services, target), passage) is True:
        others.append(passage)
    return TracedReport(**structs.asdict(check(services, target, depth, job, others)), passage=passage)


def passages(report: Report) -> list[Passage]:
    return [report.passage] if isinstance(report, TracedReport) else []


def actions(report: Report) -> list[Action]:
    details = (detail for each in passages(report) for detail in narrowed(report, each).details.values())
    return [action for detail in details for action in detail.actions]


def judged(report: Report) -> Report:
    """What the outcome is read from. Where no words were sent, the canary speaks for search."""
    if not isinstance(report, TracedReport):
        return report
    own = narrowed(report, report.passage)
    if report.passage.query:
        return own
    findings = tuple(
        report.diagnosis[each.layer] if each.layer is Layer.SEARCH else each
        for each in own.diagnosis.findings
    )
    details = {**own.details, Layer.SEARCH: report.details[Layer.SEARCH]}
    return structs.replace(own, diagnosis=structs.replace(own.diagnosis, findings=findings), details=details)
