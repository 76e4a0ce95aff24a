"""What OpenClaw was seen to do, kept for as long as nothing that it depends on changes. It holds no text."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, structs

from memlight.engine.agent.search_subject import Subject
from memlight.engine.agent.snapshot import CANARY, Survey
from memlight.engine.check.layers.search import retrieval
from memlight.engine.check.observations import LASTS, Observations, Probed, index_digest, search_digest
from memlight.engine.check.subjects import tracked_subjects
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.runtime.answers import Found, PromptReport
from memlight.files.document import Document
from memlight.model.language import _
from memlight.model.vocabulary import Depth, Reason, Route, SessionKind, State


class _Proof(Struct, frozen=True, kw_only=True):
    at: datetime
    route: Route


class _Startup(_Proof, frozen=True, kw_only=True):
    startup_digest: bytes
    report: PromptReport | None = None
    other_runtime: str | None = None
    group_tools: dict[str, tuple[str, ...]] = {}


class _Search(_Proof, frozen=True, kw_only=True):
    search_digest: bytes
    index_digest: bytes
    index_problem: str | None
    canary_read_back: bool | None
    canary: Subject | None
    found: dict[str, Found]


class _Answers(Struct, frozen=True):
    right: int
    wrong: tuple[str, ...]
    calls: int
    tokens: int


class _Decision(_Proof, frozen=True, kw_only=True):
    startup_digest: bytes
    search_digest: bytes
    canary: Subject | None
    answers: dict[str, _Answers]


class _GroupTrial(Struct, frozen=True):
    at: datetime
    tools: tuple[str, ...]


class _Proofs(Struct, frozen=True):
    startup: _Startup | None = None
    search: _Search | None = None
    decision: _Decision | None = None
    group_trials: dict[str, _GroupTrial] = {}  # by a digest of the settings that were tried


def _document(survey: Survey) -> Document[_Proofs]:
    loss = _("What OpenClaw confirmed earlier has to be asked again.")
    return Document(survey.kept.folder / "proofs.json", _Proofs, survey.kept.notices, loss=loss)


def _load(survey: Survey) -> _Proofs:
    return _document(survey).load() if survey.target.session_kind is SessionKind.MAIN else _Proofs()


def _at_its_place(subject: Subject, found: Found) -> Found:
    hits = tuple(structs.replace(hit, snippet="") for hit in found.hits if subject.is_at(hit))
    return Found(hits, found.keyword_only)


def _all_passed(subjects: list[Subject], found: Mapping[str, Found]) -> bool:
    return all(each.id in found and retrieval(each, found[each.id]) is State.OK for each in subjects)


def _updated(old: _Proofs, survey: Survey, seen: Observations, route: Route) -> _Proofs:
    """A part that was not asked, or could not be, stays. One that went wrong goes."""
    startup, search, decision = old.startup, old.search, old.decision
    tracked = tracked_subjects(survey)
    canary = next((subject for subject in seen.subjects if subject.path == CANARY), None)
    subjects, digest = [*tracked, *filter(None, [canary])], search_digest(survey, tracked)
    if seen.workspace and not isinstance(seen.report, Unlearned):
        startup = _Startup(
            at=seen.at,
            route=route,
            startup_digest=seen.startup_digest,
            report=seen.report,
            other_runtime=seen.other_runtime,
            group_tools=dict(seen.group_tools),
        )
    if isinstance(found := seen.searches, Mapping):
        if not _all_passed(subjects, found) or seen.settings_lag:
            search = None
        elif subjects:
            search = _Search(
                at=seen.searched_at or seen.at,
                route=route,
                search_digest=digest,
                index_digest=seen.index_digest,
                index_problem=seen.index_problem,
                canary_read_back=seen.canary_read_back,
                canary=canary,
                found={each.id: _at_its_place(each, found[each.id]) for each in subjects},
            )
    elif seen.index_problem or (found and found.reason not in (Reason.EARLIER_LAYER, Reason.OUT_OF_DATE)):
        search = None
    if isinstance(probes := seen.probes, Mapping) and not any(each.stopped for each in probes.values()):
        decision = _Decision(
            at=seen.probed_at or seen.at,
            route=route,
            startup_digest=seen.startup_digest,
            search_digest=digest,
            canary=canary,
            answers={
                name: _Answers(each.right, each.wrong, each.calls, each.tokens)
                for name, each in probes.items()
            },
        )
    return _Proofs(startup, search, decision, old.group_trials)


def keep(survey: Survey, seen: Observations) -> None:
    """`seen` must be valid for `survey`."""
    foreseen = survey.workspace == survey.predicted_workspace
    if (route := seen.route) and survey.target.session_kind is SessionKind.MAIN:
        # A folder that only OpenClaw knew of is not the one that the next look at the files will find.
        _document(survey).update_if_possible(
            lambda old: _updated(old, survey, seen, route) if foreseen else _Proofs()
        )


def tried_group_tools(survey: Survey, settings: str) -> tuple[str, ...] | None:
    trial = _document(survey).load().group_trials.get(settings)
    return trial.tools if trial and survey.at - trial.at < LASTS else None


def keep_group_tools(survey: Survey, settings: str, tools: tuple[str, ...]) -> None:
    def added(old: _Proofs) -> _Proofs:
        fresh = {key: trial for key, trial in old.group_trials.items() if survey.at - trial.at < LASTS}
        return structs.replace(old, group_trials=fresh | {settings: _GroupTrial(survey.at, tools)})

    _document(survey).update_if_possible(added)


def _holds(proof: _Search | _Decision, survey: Survey) -> bool:
    fresh = survey.at - proof.at < LASTS
    return fresh and proof.search_digest == search_digest(survey, tracked_subjects(survey))


def _add_subjects(seen: Observations, survey: Survey, canary: Subject | None) -> None:
    subjects = (*seen.subjects, *tracked_subjects(survey), *filter(None, [canary]))
    seen.subjects = tuple({subject.id: subject for subject in subjects}.values())


def add_search(seen: Observations, survey: Survey, route: Route | None = None) -> bool:
    """Whether there was one that still holds, and that was seen by way of `route`, if that is given."""
    proof = _load(survey).search
    if not (
        proof
        and route in (None, proof.route)
        and _holds(proof, survey)
        and proof.index_digest == index_digest(survey)
    ):
        return False
    _add_subjects(seen, survey, proof.canary)
    seen.searched_at, seen.searches, seen.route = proof.at, proof.found, seen.route or proof.route
    seen.index_problem, seen.canary_read_back = proof.index_problem, proof.canary_read_back
    return True


def add_decision(seen: Observations, survey: Survey) -> None:
    proof = _load(survey).decision
    if (
        proof
        and seen.probes is None
        and proof.startup_digest == survey.startup_digest
        and _holds(proof, survey)
    ):
        _add_subjects(seen, survey, proof.canary)
        seen.depth, seen.probed_at = Depth.SESSION, proof.at
        seen.probes = {
            name: Probed(each.right, each.wrong, None, each.calls, each.tokens)
            for name, each in proof.answers.items()
        }


def resumed(survey: Survey) -> Observations:
    """All that still holds. Its depth is `files` where nothing does."""
    seen, proofs = Observations(depth=Depth.FILES, at=survey.at), _load(survey)
    startup = proofs.startup
    if startup and startup.startup_digest == survey.startup_digest and survey.at - startup.at < LASTS:
        seen.at, seen.route, seen.workspace = startup.at, startup.route, survey.workspace
        seen.report, seen.other_runtime = startup.report, startup.other_runtime
        seen.group_tools = startup.group_tools
    if not add_search(seen, survey) and proofs.search:
        seen.searches = Unlearned(Reason.OUT_OF_DATE)
    seen.depth = Depth.RUNTIME if seen.route else Depth.FILES
    add_decision(seen, survey)
    seen.startup_digest, seen.index_digest = survey.startup_digest, index_digest(survey)
    seen.search_digest = search_digest(survey, seen.subjects)
    return seen
