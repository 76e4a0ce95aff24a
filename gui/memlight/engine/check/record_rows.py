"""Each tracked record's own row of lights."""

from collections.abc import Mapping

from msgspec import structs

from memlight.api.report import RecordRow
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.startup_lines import PassageSpan
from memlight.engine.check import spans
from memlight.engine.check.layers import decision, search
from memlight.engine.check.observations import Observations
from memlight.engine.check.subjects import subject_for
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, attempt_or
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.markdown import RecordLocation, RecordStatus, diff
from memlight.model import evidence as e
from memlight.model.classify import judge
from memlight.model.findings import Finding
from memlight.model.records import Tracked
from memlight.model.vocabulary import Layer, Reason

_LATER = (Layer.BOOTSTRAP, Layer.INDEX, Layer.SEARCH, Layer.DECISION)


class RecordRows:
    def __init__(
        self,
        snapshot: AgentSnapshot,
        seen: Observations,
        whole: Mapping[Layer, e.Observed],
        overall: Mapping[Layer, Finding],
    ) -> None:
        self._snapshot, self._seen, self._whole, self._overall = snapshot, seen, whole, overall

    def _later_lights(self, record: Tracked, place: RecordLocation) -> list[Finding]:
        snapshot, seen, whole, overall = self._snapshot, self._seen, self._whole, self._overall
        own = structs.replace(seen, subjects=tuple(each for each in seen.subjects if each.id == record.id))
        span = PassageSpan(place.path, place.first_line, place.last_line)
        startup = whole[Layer.BOOTSTRAP]
        started = attempt_or(startup, spans.at_startup, snapshot, seen, startup, span)
        found = attempt(search.gather, snapshot, own)
        decided = decision.gather(snapshot, own)[0]
        if decided.unanswered is Reason.NOT_CHECKED and decision.has_expired(record.decision):
            decided = structs.replace(decided, untested_expiry=True)
        unused = e.Inapplicable(at=snapshot.at)
        searched = whole[Layer.SEARCH] if isinstance(found, CheckUnavailable) else found[0]
        return [
            judge(Layer.BOOTSTRAP, started, overall if place.path == MEMORY else {}),
            judge(Layer.INDEX, spans.in_index(snapshot, whole[Layer.INDEX], place.path), {}),
            judge(
                Layer.SEARCH,
                searched if record.decision or subject_for(snapshot, record) else unused,
                overall,
            ),
            judge(Layer.DECISION, decided if record.decision else unused, overall),
        ]

    def row(self, record: Tracked) -> RecordRow:
        at = self._snapshot.at
        waiting = [judge(layer, e.Unknown(at=at, reason=Reason.EARLIER_LAYER), {}) for layer in _LATER]
        if isinstance(self._whole[Layer.WRITE], e.Unknown):
            return RecordRow(record, (self._overall[Layer.WRITE], *waiting), None, None)
        place = self._snapshot.locations[record.id]
        missing, changed = place.status is RecordStatus.missing, place.status is RecordStatus.changed
        written = e.WriteEvidence(
            at=at, read_back=int(not (missing or changed)), missing=int(missing), changed=int(changed)
        )
        later = waiting if missing or changed else self._later_lights(record, place)
        changes = diff(record.text, place.text) if changed else None
        return RecordRow(
            record, (judge(Layer.WRITE, written, {}), *later), None if missing else place.path, changes
        )
