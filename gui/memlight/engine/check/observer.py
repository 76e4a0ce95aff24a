"""Asks OpenClaw, in the order that keeps the evidence clean: the index before anything that could sync it."""

from collections.abc import Sequence
from contextlib import suppress

from memlight.api.report import Exchange
from memlight.engine.agent import canary
from memlight.engine.agent.connection import command_line, runtime_for
from memlight.engine.agent.search_subject import Subject
from memlight.engine.agent.snapshot import CANARY, Survey
from memlight.engine.check import group_tools, proofs
from memlight.engine.check.layers.search import known_obstacle
from memlight.engine.check.observations import Observations, Probed, index_digest, search_digest
from memlight.engine.check.subjects import (
    is_too_new,
    needs_canary,
    probes_decisions,
    questions_about,
    tracked_subjects,
)
from memlight.engine.openclaw.errors import Unlearned, attempt, unlearned
from memlight.engine.openclaw.memory.first_run import is_empty
from memlight.engine.openclaw.memory.index_fit import from_other_release, mismatch
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.records.questions import Reply, read_reply
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.vocabulary import Depth, Reason, Route, SessionKind
from memlight.model.work import Cancelled, Job

_LONGEST_ANSWER = 600


def observe(
    survey: Survey, depth: Depth, job: Job, extra: Sequence[Subject] = (), *, search_anew: bool = True
) -> Observations:
    """Unless `search_anew`, a test of search whose proof still holds is not repeated."""
    seen = Observations(depth=depth, at=survey.at, startup_digest=survey.startup_digest)
    seen.search_digest, seen.index_digest = search_digest(survey, ()), index_digest(survey)
    job.step(_("Asking OpenClaw"))
    try:
        if problem := survey.agent.problem:
            if problem.reason is Reason.CONFIG_UNREADABLE:
                with command_line(survey, job) as commands:
                    commands.validate(job)
            raise problem
        with runtime_for(survey, job) as runtime:
            may_reuse = (
                not (search_anew or extra) and depth is Depth.RUNTIME and attempt(is_current, survey) is True
            )
            reused = may_reuse and proofs.add_search(seen, survey, runtime.route)
            # That proof was made in this folder, under the same settings. Asking again would start OpenClaw.
            known = reused and runtime.route is Route.CLI
            seen.workspace, seen.route = survey.workspace if known else runtime.workspace(job), runtime.route
            if real(seen.workspace) != real(survey.workspace):
                survey = Survey(survey.services, survey.target, seen.workspace)
                runtime.agent = survey.agent
                seen = Observations(depth=depth, at=seen.at, workspace=seen.workspace, route=seen.route)
                seen.startup_digest = survey.startup_digest
            subjects = [*tracked_subjects(survey), *extra]
            seen.subjects = seen.subjects or tuple(subjects)
            seen.search_digest = search_digest(survey, subjects)
            try:
                _Observer(survey, runtime, seen, job).observe(subjects)
            finally:
                canary.remove(survey, runtime, job.uncancellable())
                # The test note may have been the first thing that the index took in.
                seen.index_digest = index_digest(Survey(survey.services, survey.target, survey.workspace))
    except Cancelled:
        raise
    except Exception as error:  # what the files show still stands
        seen.failure = unlearned(error)
    return seen


class _Observer:
    def __init__(self, survey: Survey, runtime: Runtime, seen: Observations, job: Job) -> None:
        self._survey, self._runtime, self._seen, self._job = survey, runtime, seen, job

    def observe(self, subjects: list[Subject]) -> None:
        survey, runtime, seen, job = self._survey, self._runtime, self._seen, self._job
        seen.other_runtime = runtime.other_runtime()
        seen.settings_lag = runtime.settings_lag(job)
        if is_empty(survey.agent):
            # A session would create the folder, and a test note would count as its content.
            seen.searches = seen.probes = Unlearned(Reason.NO_CANARY, _("The agent’s folder is empty."))
            return
        seen.group_tools = group_tools.observe(survey, runtime, job)
        if seen.searches:
            job.step(_("Looking at what a new chat gets"))
            look = attempt(runtime.look, [], job)
            seen.report = look if isinstance(look, Unlearned) else look.report
            return
        if not subjects and is_too_new(survey):
            seen.searches = seen.probes = Unlearned(Reason.NOTHING_YET)
            return
        obstacle = attempt(self._require_searchable) or attempt(self._add_canary, subjects)
        seen.subjects = tuple(subjects)
        self._search(subjects, obstacle)
        kind = survey.target.session_kind
        if (kind is not SessionKind.MAIN or seen.depth is Depth.SESSION) and MEMORY in survey.listing:
            job.step(_("Comparing with a group chat"))
            shared = SessionKind.GROUP if kind is SessionKind.MAIN else kind
            seen.shared_report = attempt(runtime.report_apart, shared, job)
        if probes_decisions(survey, seen.depth):
            self._probe_all([subject for subject in subjects if subject.decision], obstacle)

    def _search(self, subjects: list[Subject], obstacle: Unlearned | None) -> None:
        self._job.step(_("Looking at what a new chat gets"))
        look = attempt(self._runtime.look, [] if obstacle else [each.query for each in subjects], self._job)
        self._seen.report, found = (
            (look, look) if isinstance(look, Unlearned) else (look.report, look.searches)
        )
        if isinstance(found := obstacle or found, Unlearned):
            self._seen.searches = found
        else:
            self._seen.searches = {each.id: answer for each, answer in zip(subjects, found, strict=True)}

    def _require_searchable(self) -> None:
        survey, seen = self._survey, self._seen
        if obstacle := known_obstacle(survey):
            raise obstacle
        # A search would have OpenClaw rebuild an index that is not its own, at the owner's cost.
        usable = survey.index.identity or not survey.index.hashes
        current = (
            bool(usable) and survey.index_is_current and not from_other_release(survey.agent, survey.index)
        )
        seen.index_problem = self._runtime.index_problem(self._job, may_search=current)
        problem = mismatch(survey.agent, survey.index) if seen.index_problem is None else seen.index_problem
        if problem or not current:
            raise Unlearned(Reason.EARLIER_LAYER)

    def _add_canary(self, subjects: list[Subject]) -> None:
        survey = self._survey
        if not needs_canary(survey, subjects, self._seen.depth):
            return
        self._job.step(_("Writing a test note"))
        try:
            subjects.append(canary.place(survey))
        except OSError as error:
            self._seen.canary_read_back = False
            self._seen.disk_full = unlearned(error).reason is Reason.DISK_FULL
            if not subjects:
                reason = Reason.DISK_FULL if self._seen.disk_full else Reason.NO_CANARY
                raise Unlearned(reason, f"{CANARY}: {error.strerror}") from error
            return
        self._seen.canary_read_back = True
        if survey.indexes_notes:
            self._runtime.catch_up(lambda: canary.is_indexed(survey), self._job)
            if not canary.is_indexed(survey):
                raise Unlearned(Reason.OPENCLAW_FAILED, _("OpenClaw did not index the test note."))

    def _probe_all(self, subjects: list[Subject], obstacle: Unlearned | None) -> None:
        if self._seen.settings_lag:
            self._seen.probes = Unlearned(Reason.RESTART_NEEDED)
            return
        if not subjects:
            early = obstacle is not None and obstacle.reason is not Reason.NO_CANARY
            self._seen.probes = Unlearned(Reason.EARLIER_LAYER if early else Reason.NO_CANARY)
            return
        probes: dict[str, Probed] = {}
        outage = None
        for subject in subjects:
            if subject.path != MEMORY and not self._survey.agent.can_read_notes:
                cause = _("The decision is in a note. Allow the agent to read its notes.")
                probes[subject.id] = Probed(stopped=Unlearned(Reason.NO_SAFE_PROBE, cause))
                continue
            probes[subject.id] = probed = Probed(stopped=outage) if outage else self._probe(subject)
            if probed.stopped and probed.stopped.reason is not Reason.UNCLEAR_REPLY:
                outage = probed.stopped
        self._seen.probes = probes

    def _probe(self, subject: Subject) -> Probed:
        """Stops at the first answer that is not right: more questions would cost money and change nothing."""
        right = calls = tokens = 0
        asked = questions_about(subject)
        said: tuple[Exchange, ...] = ()
        for question in asked:
            self._job.step(
                _("Asking a new chat, {number} of {count}").format(number=right + 1, count=len(asked))
            )
            for _attempt in range(2):
                answer = attempt(self._runtime.ask, question.text, self._job)
                if isinstance(answer, Unlearned):
                    return Probed(right, (), answer, calls, tokens, said)
                calls, tokens = calls + 1, tokens + answer.tokens
                reply = read_reply(question, answer.text)
                is_right = None if reply is Reply.unclear else reply is Reply.right
                said += (Exchange(question.gist, answer.text.strip()[:_LONGEST_ANSWER], is_right),)
                if reply is not Reply.unclear:
                    break
                unclear = Unlearned(Reason.UNCLEAR_REPLY, answer.text[:300])
            else:
                return Probed(right, (), unclear, calls, tokens, said)
            if reply is Reply.wrong:
                return Probed(right, (question.case,), None, calls, tokens, said)
            right += 1
        return Probed(right, (), None, calls, tokens, said)


def tidy(survey: Survey, job: Job) -> None:
    with suppress(Unlearned), runtime_for(survey, job):
        pass
