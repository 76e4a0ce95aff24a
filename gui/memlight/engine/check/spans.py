"""An agent's evidence, narrowed to a few lines of one file. The same classifier then judges it."""

from msgspec import Struct

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers.bootstrap import require_known_runtime
from memlight.engine.check.layers.startup_causes import garbled_others
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.memory.startup import LoadedFile, WithheldReason, cut_lines
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.model import evidence as e


class PassageSpan(Struct, frozen=True):
    path: str
    first_line: int
    last_line: int

    def meets(self, lines: frozenset[int]) -> bool:
        return not lines.isdisjoint(range(self.first_line, self.last_line + 1))


def startup_file(snapshot: AgentSnapshot, path: str) -> LoadedFile | None:
    known = path in snapshot.files
    return next((file for file in snapshot.startup.files if file.name == path), None) if known else None


def _is_cut(snapshot: AgentSnapshot, file: LoadedFile, span: PassageSpan) -> bool:
    return span.meets(cut_lines(snapshot.files[file.name].text, file.cut))


def is_always_given(snapshot: AgentSnapshot, span: PassageSpan) -> bool:
    """Whether the files predict that every new chat starts with these lines."""
    file = startup_file(snapshot, span.path)
    return bool(
        file and file.pasted and not (_is_cut(snapshot, file, span) or span.meets(file.filtered_lines))
    )


def at_startup(
    snapshot: AgentSnapshot, seen: Observations, whole: e.Observed, span: PassageSpan
) -> e.Observed:
    """Narrows Startup's evidence to these lines. `whole` itself where it holds for all lines."""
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
    status = e.Injection.TRUNCATED if file.pasted and _is_cut(snapshot, file, span) else e.Injection.PRESENT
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
