"""An agent's evidence, narrowed to a few lines of one file. The same classifier then judges it."""

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.startup_lines import PassageSpan, is_cut, startup_file
from memlight.engine.check.layers.bootstrap import require_known_runtime
from memlight.engine.check.layers.startup_causes import garbled_others
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.memory.startup import WithheldReason
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.model import evidence as e


def at_startup(
    snapshot: AgentSnapshot, seen: Observations, whole: e.Observed, span: PassageSpan
) -> e.Observed:
    """Narrows Startup's evidence to these lines. `whole` itself where it holds for all lines."""
    if snapshot.old_markers:
        return whole
    if span.path == MEMORY:
        arrives = (e.Injection.PRESENT, e.Injection.TRUNCATED)
        if (
            not (isinstance(whole, e.BootstrapEvidence) and whole.status in arrives)
            or whole.prediction_disagreed
        ):
            return whole
        if whole.on_demand:
            return e.Inapplicable(at=whole.at, confidence=whole.confidence)
    if not (file := startup_file(snapshot, span.path)):
        return e.Inapplicable(at=whole.at, confidence=whole.confidence)
    require_known_runtime(snapshot, seen)
    status = e.Injection.TRUNCATED if file.pasted and is_cut(snapshot, file, span) else e.Injection.PRESENT
    return e.BootstrapEvidence(
        at=whole.at,
        confidence=whole.confidence,
        status=e.Injection.NOT_LOADED if file.withheld and not file.fetched else status,
        trust=e.Trust.UNTRUSTED if file.withheld is WithheldReason.UNTRUSTED else e.Trust.FINE,
        filtered_lines=int(span.meets(file.filtered_lines)),
        other_files_incomplete=int(file.name in garbled_others(snapshot)),
    )


def in_index(snapshot: AgentSnapshot, whole: e.Observed, path: str) -> e.Observed:
    """Narrows Index's evidence to one file. `whole` itself where the index as such is unusable."""
    if not (isinstance(whole, e.IndexEvidence) and whole.in_use and whole.valid and whole.workspace_exists):
        return whole
    pending = path in snapshot.drift.pending
    stale = path in snapshot.drift.all and not pending
    return e.IndexEvidence(
        at=whole.at, confidence=whole.confidence, stale_files=int(stale), pending_files=int(pending)
    )
