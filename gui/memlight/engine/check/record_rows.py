"""Each tracked record's own row of lights."""

from collections.abc import Mapping

from msgspec import structs

from memlight.api.report import RecordRow
from memlight.engine.check.layers import decision, search
from memlight.engine.check.observations import Observations
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.text.record_text import Location, Status, diff
from memlight.model import evidence as e
from memlight.model.classify import judge
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.records import Tracked
from memlight.model.vocabulary import Layer, Light, Reason, State

_LATER = (Layer.BOOTSTRAP, Layer.INDEX, Layer.SEARCH, Layer.DECISION)


def _as(finding: Finding, light: Light, state: State = State.OK) -> Finding:
    return structs.replace(finding, light=light, state=state, reason=None, facts={})


def passage_at_startup(survey: Survey, overall: Finding, path: str, lines: range) -> Finding:
    """The Startup light for these lines alone."""
    if path != MEMORY:
        return _as(overall, Light.NOT_APPLICABLE)
    withheld = overall.state in (State.BOOTSTRAP_UNTRUSTED, State.BOOTSTRAP_LOAD_FAILURE)
    if (
        withheld
        or overall.light in (Light.UNKNOWN, Light.NOT_APPLICABLE)
        or overall.facts["predictionDisagreed"]
    ):
        return overall
    if not survey.startup.cut_lines.isdisjoint(lines):
        return _as(overall, Light.FAIL, State.BOOTSTRAP_TRUNCATED)
    if not survey.startup.filtered_lines.isdisjoint(lines):
        return _as(overall, Light.WARN, State.BOOTSTRAP_PARTIAL)
    return _as(overall, Light.PASS)


def file_in_index(survey: Survey, overall: Finding, path: str) -> Finding:
    """The Index light for this file alone."""
    if not overall.facts.get("inUse") or overall.state is State.INDEX_INVALID:
        return overall
    pending = path in survey.drift.pending
    stale = path in survey.drift.all and not pending
    own = e.IndexEvidence(
        at=overall.checked_at, confidence=overall.confidence, stale_files=stale, pending_files=pending
    )
    return structs.replace(judge(Layer.INDEX, own, {}), facts={})


def _later_lights(
    survey: Survey, seen: Observations, overall: Mapping[Layer, Finding], record: Tracked, place: Location
) -> list[Finding]:
    subjects = [subject for subject in seen.subjects if subject.id == record.id]
    found = attempt(search.evidence_for, survey, seen, subjects)
    searched = (
        overall[Layer.SEARCH] if isinstance(found, Unlearned) else judge(Layer.SEARCH, found[0], overall)
    )
    decided = judge(Layer.DECISION, decision.evidence_for(survey, seen, subjects)[0], overall)
    if decided.reason is Reason.NOT_CHECKED and decision.has_expired(record.decision):
        decided = _as(decided, Light.WARN, State.APPROVAL_EXPIRED)
    return [
        passage_at_startup(
            survey, overall[Layer.BOOTSTRAP], place.path, range(place.first_line, place.last_line + 1)
        ),
        file_in_index(survey, overall[Layer.INDEX], place.path),
        searched if record.decision or record.query else _as(searched, Light.NOT_APPLICABLE),
        decided if record.decision else _as(decided, Light.NOT_APPLICABLE),
    ]


def record_row(
    survey: Survey, seen: Observations, overall: Mapping[Layer, Finding], record: Tracked
) -> RecordRow:
    waiting = [judge(layer, e.Unknown(at=survey.at, reason=Reason.EARLIER_LAYER), {}) for layer in _LATER]
    if overall[Layer.WRITE].light is Light.UNKNOWN:
        return RecordRow(record, (overall[Layer.WRITE], *waiting), None, None)
    place = survey.locations[record.id]
    missing, changed = place.status is Status.missing, place.status is Status.changed
    written = e.WriteEvidence(
        at=survey.at, read_back=int(not (missing or changed)), missing=int(missing), changed=int(changed)
    )
    later = waiting if missing or changed else _later_lights(survey, seen, overall, record, place)
    where = _("{path}, lines {first} to {last}").format(
        path=place.path, first=place.first_line, last=place.last_line
    )
    changes = diff(record.text, place.text) if changed else None
    return RecordRow(record, (judge(Layer.WRITE, written, {}), *later), None if missing else where, changes)
