"""What OpenClaw was seen to do, kept for as long as nothing that it depends on changes. It holds no text."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec import Struct, structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check.layers.search import retrieval
from memlight.engine.check.observations import (
    LASTS,
    DecisionResult,
    Observations,
    decision_digest,
    index_digest,
    recall_digest,
    search_digest,
)
from memlight.engine.check.subjects import tracked_subjects
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.answers import PromptReport, SearchResults
from memlight.files.document import Document
from memlight.model.language import _
from memlight.model.recall import Recall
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
    canary: SearchSubject | None
    found: dict[str, SearchResults]


class _Answers(Struct, frozen=True):
    right: int
    wrong: tuple[str, ...]
    calls: int
    tokens: int


class _Decision(_Proof, frozen=True, kw_only=True):
    digest: bytes = b""
    canary: SearchSubject | None
    answers: dict[str, _Answers]
    # Earlier releases stored these two in place of `digest`.
    startup_digest: bytes = b""
    search_digest: bytes = b""

    def holds(self, snapshot: AgentSnapshot) -> bool:
        if self.digest:
            return self.digest == decision_digest(snapshot)
        now = snapshot.startup_digest, search_digest(snapshot, tracked_subjects(snapshot))
        return (self.startup_digest, self.search_digest) == now


class _GroupTrial(Struct, frozen=True):
    at: datetime
    tools: tuple[str, ...]


class _Recall(Struct, frozen=True):
    at: datetime
    digest: bytes
    result: Recall


class _Proofs(Struct, frozen=True):
    startup: _Startup | None = None
    search: _Search | None = None
    decision: _Decision | None = None
    group_trials: dict[str, _GroupTrial] = {}  # by a digest of the settings that were tried
    recall: _Recall | None = None


def _document(snapshot: AgentSnapshot) -> Document[_Proofs]:
    loss = _("What OpenClaw confirmed earlier has to be asked again.")
    return Document(snapshot.kept.folder / "proofs.json", _Proofs, snapshot.kept.notices, loss=loss)


def _load(snapshot: AgentSnapshot) -> _Proofs:
    return _document(snapshot).load() if snapshot.target.session_kind is SessionKind.MAIN else _Proofs()


def _at_its_place(subject: SearchSubject, found: SearchResults) -> SearchResults:
    hits = tuple(structs.replace(hit, snippet="") for hit in found.hits if subject.is_at(hit))
    return SearchResults(hits, found.keyword_only)


def _moved_to(subject: SearchSubject, found: SearchResults) -> SearchResults:
    """The stored hits, at the lines to which later saves have pushed the passage."""
    lines = {"start_line": subject.first_line, "end_line": subject.last_line}
    hits = (hit if subject.is_at(hit) else structs.replace(hit, **lines) for hit in found.hits)
    return structs.replace(found, hits=tuple(hits))


def _all_passed(subjects: list[SearchSubject], found: Mapping[str, SearchResults]) -> bool:
    return all(each.id in found and retrieval(each, found[each.id]) is State.OK for each in subjects)


def _updated(old: _Proofs, snapshot: AgentSnapshot, seen: Observations, route: Route) -> _Proofs:
    """Merges new observations into the proofs. An unasked part stays, and a failed one goes."""
    startup, search, decision = old.startup, old.search, old.decision
    tracked = tracked_subjects(snapshot)
    canary = next((subject for subject in seen.subjects if subject.path == CANARY), None)
    subjects, digest = [*tracked, *filter(None, [canary])], search_digest(snapshot, tracked)
    if seen.workspace and not isinstance(seen.report, CheckUnavailable):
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
            digest=seen.decision_digest,
            canary=canary,
            answers={
                name: _Answers(each.right, each.wrong, each.calls, each.tokens)
                for name, each in probes.items()
            },
        )
    return structs.replace(old, startup=startup, search=search, decision=decision)


def keep(snapshot: AgentSnapshot, seen: Observations) -> None:
    """Stores the proofs. `seen` must be valid for `snapshot`."""
    foreseen = snapshot.workspace == snapshot.predicted_workspace
    if (route := seen.route) and snapshot.target.session_kind is SessionKind.MAIN:
        # A folder that only OpenClaw knew of is not the one that the next look at the files will find.
        _document(snapshot).update_if_possible(
            lambda old: _updated(old, snapshot, seen, route) if foreseen else _Proofs()
        )


def keep_recall(snapshot: AgentSnapshot, result: Recall) -> None:
    proof = _Recall(snapshot.at, recall_digest(snapshot), result)
    _document(snapshot).update_if_possible(lambda old: structs.replace(old, recall=proof))


def add_recall(seen: Observations, snapshot: AgentSnapshot, within: timedelta = LASTS) -> bool:
    """Whether there was a recall test in that time which still holds."""
    proof = _load(snapshot).recall
    if proof and timedelta() <= snapshot.at - proof.at < within and proof.digest == recall_digest(snapshot):
        seen.recall, seen.recall_digest = proof.result, proof.digest
    return seen.recall is not None


def tried_group_tools(snapshot: AgentSnapshot, settings: str) -> tuple[str, ...] | None:
    trial = _document(snapshot).load().group_trials.get(settings)
    return trial.tools if trial and snapshot.at - trial.at < LASTS else None


def keep_group_tools(snapshot: AgentSnapshot, settings: str, tools: tuple[str, ...]) -> None:
    def added(old: _Proofs) -> _Proofs:
        fresh = {key: trial for key, trial in old.group_trials.items() if snapshot.at - trial.at < LASTS}
        return structs.replace(old, group_trials=fresh | {settings: _GroupTrial(snapshot.at, tools)})

    _document(snapshot).update_if_possible(added)


def _holds(proof: _Search, snapshot: AgentSnapshot) -> bool:
    fresh = snapshot.at - proof.at < LASTS
    return fresh and proof.search_digest == search_digest(snapshot, tracked_subjects(snapshot))


def _add_subjects(seen: Observations, snapshot: AgentSnapshot, canary: SearchSubject | None) -> None:
    subjects = (*seen.subjects, *tracked_subjects(snapshot), *filter(None, [canary]))
    seen.subjects = tuple({subject.id: subject for subject in subjects}.values())


def add_search(seen: Observations, snapshot: AgentSnapshot, route: Route | None = None) -> bool:
    """Whether there was one that still holds, and that was seen by way of `route`, if that is given."""
    proof = _load(snapshot).search
    if not (
        proof
        and route in (None, proof.route)
        and _holds(proof, snapshot)
        and proof.index_digest == index_digest(snapshot)
    ):
        return False
    _add_subjects(seen, snapshot, proof.canary)
    places = {subject.id: subject for subject in seen.subjects}
    seen.searches = {
        name: _moved_to(places[name], found) for name, found in proof.found.items() if name in places
    }
    seen.searched_at, seen.route = proof.at, seen.route or proof.route
    seen.index_problem, seen.canary_read_back = proof.index_problem, proof.canary_read_back
    return True


def add_decision(seen: Observations, snapshot: AgentSnapshot) -> None:
    proof = _load(snapshot).decision
    is_wanted = proof and seen.probes is None and snapshot.at - proof.at < LASTS
    if proof and is_wanted and proof.holds(snapshot):
        seen.decision_digest = decision_digest(snapshot)
        _add_subjects(seen, snapshot, proof.canary)
        seen.depth, seen.probed_at = Depth.SESSION, proof.at
        seen.probes = {
            name: DecisionResult(each.right, each.wrong, None, each.calls, each.tokens)
            for name, each in proof.answers.items()
        }


def resumed(snapshot: AgentSnapshot) -> Observations:
    """The stored observations that still hold. Their depth is `files` where none does."""
    seen, proofs = Observations(depth=Depth.FILES, at=snapshot.at), _load(snapshot)
    startup = proofs.startup
    if startup and startup.startup_digest == snapshot.startup_digest and snapshot.at - startup.at < LASTS:
        seen.at, seen.route, seen.workspace = startup.at, startup.route, snapshot.workspace
        seen.report, seen.other_runtime = startup.report, startup.other_runtime
        seen.group_tools = startup.group_tools
    if not add_search(seen, snapshot) and proofs.search:
        seen.searches = CheckUnavailable(Reason.OUT_OF_DATE)
    seen.depth = Depth.RUNTIME if seen.route else Depth.FILES
    add_decision(seen, snapshot)
    add_recall(seen, snapshot)
    seen.startup_digest, seen.index_digest = snapshot.startup_digest, index_digest(snapshot)
    seen.search_digest = search_digest(snapshot, seen.subjects)
    return seen
