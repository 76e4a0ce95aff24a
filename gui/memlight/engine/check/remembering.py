"""What a check leaves in Memlight's own store for the next one."""

from contextlib import suppress

from msgspec import structs

from memlight.engine.check.survey import Survey
from memlight.engine.store.history import History
from memlight.engine.store.store import Seen
from memlight.model.findings import Diagnosis
from memlight.model.language import _
from memlight.model.vocabulary import Layer, Light, SessionKind
from memlight.model.work import Refused

_FORMER_KEPT = 10


def _next(survey: Survey, diagnosis: Diagnosis, seen: Seen) -> Seen:
    """A fault must stay visible, so nothing that explains it is updated until it is gone."""
    if diagnosis[Layer.WORKSPACE].light not in (Light.PASS, Light.WARN):
        return seen
    active = str(survey.workspace)
    former = [
        path for path in dict.fromkeys((seen.workspace, *seen.former_workspaces)) if path and path != active
    ]
    release = survey.agent.installation.known_release
    settled = release and (diagnosis[Layer.INDEX].light is not Light.FAIL or not seen.release)
    return structs.replace(
        seen,
        workspace=active,
        former_workspaces=tuple(former[:_FORMER_KEPT]),
        release=release.label if release and settled else seen.release,
    )


def _context(survey: Survey) -> dict[str, str]:
    agent = survey.agent
    if agent.problem:
        return {}
    return {
        _("OpenClaw’s version"): agent.release.label,
        _("Workspace"): str(survey.workspace),
        _("Budget for one file"): str(agent.file_budget),
        _("Total budget"): str(agent.total_budget),
        _("Startup files"): _("on") if agent.injects else _("off"),
        _("Search"): agent.search_provider if agent.search_enabled else _("off"),
        _("Embedding model"): str(agent.search_setting("model") or "–"),
        _("Chat model"): agent.model or "–",
    }


def remember(survey: Survey, diagnosis: Diagnosis) -> None:
    if survey.target.session_kind is not SessionKind.MAIN or survey.target.expected_workspace:
        return
    # A full disk must not cost the operator the result.
    with suppress(OSError, Refused):
        if _next(survey, diagnosis, survey.seen) != survey.seen:
            survey.kept.seen.update(lambda seen: _next(survey, diagnosis, seen))
    History(survey.services.store).record_check(survey.target, diagnosis, _context(survey))
