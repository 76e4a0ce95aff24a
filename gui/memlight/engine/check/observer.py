"""Asks OpenClaw, in the order that keeps the evidence clean: the index before anything that could sync it."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from memlight.api.report import Exchange
from memlight.engine.agent import canary
from memlight.engine.agent.connection import command_line, runtime_for
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check import group_tools, proofs
from memlight.engine.check.layers.search import is_safe_to_search, known_obstacle
from memlight.engine.check.observations import (
    LASTS,
    DecisionResult,
    Observations,
    decision_digest,
    index_digest,
    recall_digest,
    search_digest,
)
from memlight.engine.check.subjects import (
    is_too_new,
    needs_canary,
    probes_decisions,
    questions_about,
    tracked_subjects,
)
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, unavailable
from memlight.engine.openclaw.memory.first_run import is_empty
from memlight.engine.openclaw.memory.index_fit import mismatch
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.openclaw.runtime.answers import SearchResults
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.recall.copies import with_originals
from memlight.engine.recall.measurement import as_answered, has_older_notes, measure_recall, samples
from memlight.engine.records.questions import ReplyVerdict, read_reply
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.recall import Recall
from memlight.model.vocabulary import Depth, Reason, Route, SessionKind
from memlight.model.work import Cancelled, Job

_LONGEST_ANSWER = 600


def observe(
    snapshot: AgentSnapshot,
    depth: Depth,
    job: Job,
    extra: Sequence[SearchSubject] = (),
    *,
    search_anew: bool = True,
    with_recall: bool = False,
) -> Observations:
    """Asks OpenClaw. Unless `search_anew`, a test of search whose proof holds is not repeated."""
    seen = Observations(depth=depth, at=snapshot.at, startup_digest=snapshot.startup_digest)
    seen.search_digest, seen.index_digest = search_digest(snapshot, ()), index_digest(snapshot)
    job.step(_("Asking OpenClaw"))
    try:
        if problem := snapshot.agent.problem:
            if problem.reason is Reason.CONFIG_UNREADABLE:
                with command_line(snapshot, job) as commands:
                    commands.validate(job)
            raise problem
        with runtime_for(snapshot, job) as runtime:
            is_ordinary = depth is Depth.RUNTIME and not (search_anew or extra)
            may_reuse = is_ordinary and attempt(lambda: snapshot.index_is_current) is True
            reused = may_reuse and proofs.add_search(seen, snapshot, runtime.route)
            # That proof was made in this folder, under the same settings. Asking again would start OpenClaw.
            known = reused and runtime.route is Route.CLI
            seen.workspace = snapshot.workspace if known else runtime.workspace(job)
            seen.route = runtime.route
            if real(seen.workspace) != real(snapshot.workspace):
                snapshot = AgentSnapshot(snapshot.services, snapshot.target, seen.workspace)
                runtime.agent = snapshot.agent
                seen = Observations(depth=depth, at=seen.at, workspace=seen.workspace, route=seen.route)
                seen.startup_digest = snapshot.startup_digest
            subjects = [*tracked_subjects(snapshot), *extra]
            seen.decision_digest = decision_digest(snapshot)
            seen.subjects = seen.subjects or tuple(subjects)
            seen.search_digest = search_digest(snapshot, subjects)
            try:
                _Observer(snapshot, runtime, seen, job).observe(subjects)
                if isinstance(seen.searches, Mapping) and snapshot.indexes_notes:
                    _add_recall(
                        snapshot, runtime, seen, job, anew=with_recall, may_test=search_anew and not extra
                    )
            finally:
                canary.remove(snapshot, runtime, job.uncancellable())
                # The test note may have been the first thing that the index took in.
                seen.index_digest = index_digest(
                    AgentSnapshot(snapshot.services, snapshot.target, snapshot.workspace)
                )
    except Cancelled:
        raise
    except Exception as error:  # what the files show still stands
        seen.failure = unavailable(error)
    return seen


def _add_recall(
    snapshot: AgentSnapshot, runtime: Runtime, seen: Observations, job: Job, *, anew: bool, may_test: bool
) -> None:
    """Unless it is wanted `anew`, the test is made at most once a day, and only beside a gateway."""
    is_quick = may_test and runtime.searches_quickly
    if not anew and (
        proofs.add_recall(seen, snapshot, timedelta(days=1) if is_quick else LASTS) or not is_quick
    ):
        return
    if anew or has_older_notes(snapshot):
        seen.recall = attempt(lambda: measure_recall(samples(snapshot), runtime, job))
        seen.recall_digest = recall_digest(snapshot)
        if isinstance(seen.recall, Recall):
            proofs.keep_recall(snapshot, seen.recall)


class _Observer:
    def __init__(self, snapshot: AgentSnapshot, runtime: Runtime, seen: Observations, job: Job) -> None:
        self._snapshot, self._runtime, self._seen, self._job = snapshot, runtime, seen, job

    def observe(self, subjects: list[SearchSubject]) -> None:
        snapshot, runtime, seen, job = self._snapshot, self._runtime, self._seen, self._job
        seen.other_runtime = runtime.other_runtime()
        seen.settings_lag = runtime.settings_lag(job)
        if is_empty(snapshot.agent):
            # A session would create the folder, and a test note would count as its content.
            seen.searches = seen.probes = CheckUnavailable(
                Reason.NO_CANARY, _("The agent’s folder is empty.")
            )
            return
        seen.group_tools = group_tools.observe(snapshot, runtime, job)
        if seen.searches:
            job.step(_("Looking at what a new chat gets"))
            look = attempt(runtime.look, [], job)
            seen.report = look if isinstance(look, CheckUnavailable) else look.report
            return
        if not subjects and is_too_new(snapshot):
            seen.searches = seen.probes = CheckUnavailable(Reason.NOTHING_YET)
            return
        obstacle = attempt(self._require_searchable) or attempt(self._add_canary, subjects)
        seen.subjects = tuple(subjects)
        self._search(subjects, obstacle)
        kind = snapshot.target.session_kind
        if (kind is not SessionKind.MAIN or seen.depth is Depth.SESSION) and MEMORY in snapshot.listing:
            job.step(_("Comparing with a group chat"))
            shared = SessionKind.GROUP if kind is SessionKind.MAIN else kind
            seen.shared_report = attempt(runtime.report_apart, shared, job)
        if probes_decisions(snapshot, seen.depth):
            self._probe_all([subject for subject in subjects if subject.decision], obstacle)

    def _search(self, subjects: list[SearchSubject], obstacle: CheckUnavailable | None) -> None:
        self._job.step(_("Looking at what a new chat gets"))
        look = attempt(self._runtime.look, [] if obstacle else [each.query for each in subjects], self._job)
        self._seen.report, found = (
            (look, look) if isinstance(look, CheckUnavailable) else (look.report, look.searches)
        )
        if isinstance(found := obstacle or found, CheckUnavailable):
            self._seen.searches = found
        else:
            pairs = list(zip(subjects, found, strict=True))
            self._seen.searches = attempt(
                lambda: {each.id: self._results(each, hits) for each, hits in pairs}
            )

    def _results(self, subject: SearchSubject, found: SearchResults) -> SearchResults:
        if subject.is_mark and not any(map(subject.is_at, found.hits)):
            # A mark scores near OpenClaw's lowest score, so any code that looks like it can push it out.
            found = self._runtime.search_widely(subject.query, self._job)
        return as_answered(subject, with_originals(self._snapshot, found))

    def _require_searchable(self) -> None:
        snapshot, seen = self._snapshot, self._seen
        if obstacle := known_obstacle(snapshot):
            raise obstacle
        current = is_safe_to_search(snapshot)
        seen.index_problem = self._runtime.index_problem(self._job, may_search=current)
        problem = (
            mismatch(snapshot.agent, snapshot.index) if seen.index_problem is None else seen.index_problem
        )
        if problem or not current:
            raise CheckUnavailable(Reason.EARLIER_LAYER)

    def _add_canary(self, subjects: list[SearchSubject]) -> None:
        snapshot = self._snapshot
        if not needs_canary(snapshot, subjects, self._seen.depth):
            return
        self._job.step(_("Writing a test note"))
        try:
            subjects.append(canary.place(snapshot))
        except OSError as error:
            self._seen.canary_read_back = False
            self._seen.disk_full = unavailable(error).reason is Reason.DISK_FULL
            if not subjects:
                reason = Reason.DISK_FULL if self._seen.disk_full else Reason.NO_CANARY
                raise CheckUnavailable(reason, f"{CANARY}: {error.strerror}") from error
            return
        self._seen.canary_read_back = True
        if snapshot.indexes_notes:
            self._runtime.catch_up(lambda: canary.is_indexed(snapshot), self._job)
            if not canary.is_indexed(snapshot):
                raise CheckUnavailable(Reason.OPENCLAW_FAILED, _("OpenClaw did not index the test note."))

    def _probe_all(self, subjects: list[SearchSubject], obstacle: CheckUnavailable | None) -> None:
        if self._seen.settings_lag:
            self._seen.probes = CheckUnavailable(Reason.RESTART_NEEDED)
            return
        if not subjects:
            early = obstacle is not None and obstacle.reason is not Reason.NO_CANARY
            self._seen.probes = CheckUnavailable(Reason.EARLIER_LAYER if early else Reason.NO_CANARY)
            return
        probes: dict[str, DecisionResult] = {}
        outage = None
        for subject in subjects:
            if subject.path != MEMORY and not self._snapshot.agent.can_read_notes:
                cause = _("The decision is in a note. Allow the agent to read its notes.")
                probes[subject.id] = DecisionResult(stopped=CheckUnavailable(Reason.NO_SAFE_PROBE, cause))
                continue
            probes[subject.id] = probed = DecisionResult(stopped=outage) if outage else self._probe(subject)
            if probed.stopped and probed.stopped.reason is not Reason.UNCLEAR_REPLY:
                outage = probed.stopped
        self._seen.probes = probes

    def _probe(self, subject: SearchSubject) -> DecisionResult:
        """Stops at the first answer that is not right: more questions would cost money and change nothing."""
        right = calls = tokens = 0
        asked = questions_about(subject)
        said: tuple[Exchange, ...] = ()
        for question in asked:
            self._job.step(_("Asking a new chat, {number} of {count}", number=right + 1, count=len(asked)))
            for _attempt in range(2):
                answer = attempt(self._runtime.ask, question.text, self._job)
                if isinstance(answer, CheckUnavailable):
                    return DecisionResult(right, (), answer, calls, tokens, said)
                calls, tokens = calls + 1, tokens + answer.tokens
                reply = read_reply(question, answer.text)
                is_right = None if reply is ReplyVerdict.unclear else reply is ReplyVerdict.right
                said += (Exchange(question.gist, answer.text.strip()[:_LONGEST_ANSWER], is_right),)
                if reply is not ReplyVerdict.unclear:
                    break
                unclear = CheckUnavailable(Reason.UNCLEAR_REPLY, answer.text[:300])
            else:
                return DecisionResult(right, (), unclear, calls, tokens, said)
            if reply is ReplyVerdict.wrong:
                return DecisionResult(right, (question.case,), None, calls, tokens, said)
            right += 1
        return DecisionResult(right, (), None, calls, tokens, said)
