"""What a check leaves in Memlight's own store for the next one."""

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.unlisted_folders import searched_paths
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.store.history import History
from memlight.engine.store.store import LastSeen
from memlight.engine.store.timeline import ContextKey
from memlight.model.findings import Diagnosis
from memlight.model.vocabulary import Layer, Light, Reason, SessionKind

_FORMER_KEPT = 10


def _release(snapshot: AgentSnapshot, diagnosis: Diagnosis, seen: LastSeen) -> str | None:
    """The release to remember. A later one is blamed only for a fault that was not there before."""
    now = snapshot.agent.installation.known_release
    if not now:
        return seen.release
    workspace, index = diagnosis[Layer.WORKSPACE], diagnosis[Layer.INDEX]
    if Light.FAIL in (workspace.light, index.light):
        return None if seen.release == now.label else seen.release
    undecided = workspace.light is Light.UNKNOWN or index.reason is Reason.INDEXING
    return seen.release if undecided else now.label


def _next(snapshot: AgentSnapshot, diagnosis: Diagnosis, seen: LastSeen) -> LastSeen:
    """What to remember of this check. Whatever explains a fault stays until the fault is gone."""
    seen = structs.replace(seen, release=_release(snapshot, diagnosis, seen))
    if diagnosis[Layer.WORKSPACE].light not in (Light.PASS, Light.WARN):
        return seen
    if snapshot.indexes_notes:
        paths = attempt_or(seen.searched_paths, searched_paths, snapshot, seen.searched_paths)
        seen = structs.replace(seen, searched_paths=paths)
    active = str(snapshot.workspace)
    former = [
        path for path in dict.fromkeys((seen.workspace, *seen.former_workspaces)) if path and path != active
    ]
    return structs.replace(seen, workspace=active, former_workspaces=tuple(former[:_FORMER_KEPT]))


def _context(snapshot: AgentSnapshot) -> dict[str, str]:
    agent = snapshot.agent
    if agent.problem:
        return {}
    return {
        ContextKey.RELEASE: agent.release.label,
        ContextKey.WORKSPACE: str(snapshot.workspace),
        ContextKey.FILE_BUDGET: str(agent.file_budget),
        ContextKey.TOTAL_BUDGET: str(agent.total_budget),
        ContextKey.INJECTION: "on" if agent.injects else "off",
        ContextKey.SEARCH: agent.search_provider if agent.search_enabled else "off",
        ContextKey.EMBEDDING_MODEL: agent.embedding_model or "–",
        ContextKey.CHAT_MODEL: agent.model or "–",
    }


def remember(snapshot: AgentSnapshot, diagnosis: Diagnosis) -> None:
    if snapshot.target.session_kind is not SessionKind.MAIN or snapshot.target.expected_workspace:
        return
    if _next(snapshot, diagnosis, snapshot.seen) != snapshot.seen:
        snapshot.kept.seen.update_if_possible(lambda seen: _next(snapshot, diagnosis, seen))
    History(snapshot.services.store).record_check(snapshot.target, diagnosis, _context(snapshot))
