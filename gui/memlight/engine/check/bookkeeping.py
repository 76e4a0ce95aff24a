"""What a check leaves in Memlight's own store for the next one."""

from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.unlisted_folders import searched_paths
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.tool_notes import memory_sizes
from memlight.engine.store.history import History
from memlight.engine.store.store import LastSeen, ReleaseBaseline, ReleaseHistory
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


def _baseline(snapshot: AgentSnapshot, diagnosis: Diagnosis) -> ReleaseBaseline:
    agent = snapshot.agent
    return ReleaseBaseline(
        release=agent.release.label,
        workspace=str(snapshot.workspace),
        budgets=(agent.file_budget, agent.total_budget),
        whole=tuple(file.name for file in snapshot.startup.files if file.pasted and file.cut.whole),
        sizes=memory_sizes(snapshot.files),
        notes=snapshot.note_count,
        searches=agent.indexes_notes,
        failing=tuple(each.layer.value for each in diagnosis.findings if each.light is Light.FAIL),
    )


def _note_release(snapshot: AgentSnapshot, diagnosis: Diagnosis) -> None:
    def updated(old: ReleaseHistory) -> ReleaseHistory:
        if not old.now or old.now.release == now.release:
            return structs.replace(old, now=now)
        # Two updates in a row are told as one.
        before = old.now if old.is_told else old.before_update
        return ReleaseHistory(now, before, is_told=not before or before.release == now.release)

    if snapshot.agent.installation.known_release and not snapshot.agent.problem:
        now = _baseline(snapshot, diagnosis)
        if snapshot.kept.releases.load().now != now:
            snapshot.kept.releases.update_if_possible(updated)


def remember(snapshot: AgentSnapshot, diagnosis: Diagnosis) -> None:
    target = snapshot.target
    if target.session_kind is not SessionKind.MAIN or target.expected_workspace or target.as_release:
        return
    attempt_or(None, _note_release, snapshot, diagnosis)
    if _next(snapshot, diagnosis, snapshot.seen) != snapshot.seen:
        snapshot.kept.seen.update_if_possible(lambda seen: _next(snapshot, diagnosis, seen))
    History(snapshot.services.store).record_check(snapshot.target, diagnosis, _context(snapshot))
