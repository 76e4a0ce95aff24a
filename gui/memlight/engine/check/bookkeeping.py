"""What a check leaves in Memlight's own store for the next one."""

from msgspec import structs

from memlight.engine.agent.snapshot import Survey
from memlight.engine.agent.unlisted_folders import searched_paths
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.store.history import History
from memlight.engine.store.store import Seen
from memlight.engine.store.timeline import Context
from memlight.model.findings import Diagnosis
from memlight.model.vocabulary import Layer, Light, Reason, SessionKind

_FORMER_KEPT = 10


def _release(survey: Survey, diagnosis: Diagnosis, seen: Seen) -> str | None:
    """A later release may be blamed for a fault only if the fault was not there before it."""
    now = survey.agent.installation.known_release
    if not now:
        return seen.release
    workspace, index = diagnosis[Layer.WORKSPACE], diagnosis[Layer.INDEX]
    if Light.FAIL in (workspace.light, index.light):
        return None if seen.release == now.label else seen.release
    undecided = workspace.light is Light.UNKNOWN or index.reason is Reason.INDEXING
    return seen.release if undecided else now.label


def _next(survey: Survey, diagnosis: Diagnosis, seen: Seen) -> Seen:
    """A fault must stay visible, so nothing that explains it is updated until it is gone."""
    seen = structs.replace(seen, release=_release(survey, diagnosis, seen))
    if diagnosis[Layer.WORKSPACE].light not in (Light.PASS, Light.WARN):
        return seen
    if survey.indexes_notes and not isinstance(
        paths := attempt(searched_paths, survey, seen.searched_paths), Unlearned
    ):
        seen = structs.replace(seen, searched_paths=paths)
    active = str(survey.workspace)
    former = [
        path for path in dict.fromkeys((seen.workspace, *seen.former_workspaces)) if path and path != active
    ]
    return structs.replace(seen, workspace=active, former_workspaces=tuple(former[:_FORMER_KEPT]))


def _context(survey: Survey) -> dict[str, str]:
    agent = survey.agent
    if agent.problem:
        return {}
    return {
        Context.RELEASE: agent.release.label,
        Context.WORKSPACE: str(survey.workspace),
        Context.FILE_BUDGET: str(agent.file_budget),
        Context.TOTAL_BUDGET: str(agent.total_budget),
        Context.INJECTION: "on" if agent.injects else "off",
        Context.SEARCH: agent.search_provider if agent.search_enabled else "off",
        Context.EMBEDDING_MODEL: agent.embedding_model or "–",
        Context.CHAT_MODEL: agent.model or "–",
    }


def remember(survey: Survey, diagnosis: Diagnosis) -> None:
    if survey.target.session_kind is not SessionKind.MAIN or survey.target.expected_workspace:
        return
    if _next(survey, diagnosis, survey.seen) != survey.seen:
        survey.kept.seen.update_if_possible(lambda seen: _next(survey, diagnosis, seen))
    History(survey.services.store).record_check(survey.target, diagnosis, _context(survey))
