"""A diagnosis together with the text and paths that explain it. Receipts cannot import this."""

from collections.abc import Mapping

from msgspec import Struct

from memlight.api.report import Detail, RecordRow
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.observations import Observations
from memlight.model.cutmap import CutMap
from memlight.model.findings import Diagnosis
from memlight.model.target import Target
from memlight.model.vocabulary import Layer


class Report(Struct, frozen=True, kw_only=True):
    target: Target
    diagnosis: Diagnosis
    details: Mapping[Layer, Detail]
    records: tuple[RecordRow, ...] = ()
    cut_map: CutMap | None = None
    # What it was judged from, for repairs and for a later refresh.
    snapshot: "AgentSnapshot | None" = None
    observations: "Observations | None" = None
