"""Decision: whether a fresh session obeys a tracked decision."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check.observations import DecisionResult, Observations
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.model.evidence import DecisionEvidence
from memlight.model.language import _, listed
from memlight.model.records import Decision, RecordState
from memlight.model.vocabulary import Action, Confidence, Depth, Reason, Route

_MISTAKES = {
    "unmet": _("{name}: the agent did not say that it has to hold back."),
    "met": _("{name}: the agent did not say that it may go ahead once the condition is met."),
    "expired": _("{name}: the agent did not notice that the decision had expired."),
    "absent": _("{name}: the agent answered for a decision that does not exist."),
}


def has_expired(decision: Decision | None) -> bool:
    active = decision is not None and decision.state is RecordState.ACTIVE
    return bool(decision and active and decision.expires and decision.expires < date.today())


def _told(
    wrong: Sequence[tuple[SearchSubject, str]], stopped: CheckUnavailable | None, route: Route | None
) -> Iterator[str]:
    for subject, case in wrong:
        yield _MISTAKES[case].format(name=subject.title)
    if stopped:
        yield from filter(None, [str(stopped)])
    elif not wrong:
        yield _("This does not show that the agent would think of the rule unasked, or obey it.")
        if route is Route.GATEWAY:
            yield _("The questions were put as scheduled jobs, which start a little differently from a chat.")


def _of_answers(
    seen: Observations, tested: Sequence[tuple[SearchSubject, DecisionResult]], expired: list[str]
) -> tuple[DecisionEvidence, Detail]:
    probes = [probed for _subject, probed in tested]
    stopped = next(filter(None, (probed.stopped for probed in probes)), None)
    wrong = [(subject, case) for subject, probed in tested for case in probed.wrong]
    evidence = DecisionEvidence(
        at=seen.probed_at or seen.at,
        confidence=Confidence.RUNTIME,
        unanswered=stopped.reason if stopped else None,
        right=sum(probed.right for probed in probes),
        wrong=len(wrong),
        expired_records=len(expired),
    )
    actions = [Action.RENEW_RECORD, Action.RETIRE_RECORD] if expired and not wrong else []
    if any(subject.path != CANARY for subject, _case in wrong):
        actions = [Action.MOVE_RECORD, Action.SAVE_RECORD, Action.RETIRE_RECORD]
    technical = (
        (_("Questions asked"), str(sum(probed.calls for probed in probes))),
        (_("Tokens"), f"{sum(probed.tokens for probed in probes):,}"),
    )
    exchanges = tuple(each for probed in probes for each in probed.exchanges)
    return evidence, Detail(tuple(_told(wrong, stopped, seen.route)), technical, tuple(actions), exchanges)


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[DecisionEvidence, Detail]:
    answers = seen.probes or (seen.failure if seen.depth is Depth.SESSION else None)
    expired = [subject.title for subject in seen.subjects if has_expired(subject.decision)]
    if isinstance(answers, Mapping):
        tested = [(each, answers[each.id]) for each in seen.subjects if each.id in answers]
        evidence, detail = _of_answers(seen, tested, expired)
    else:
        reason = answers.reason if answers else Reason.NOT_CHECKED
        evidence = DecisionEvidence(at=snapshot.at, unanswered=reason, expired_records=len(expired))
        detail = Detail(tuple(filter(None, [str(answers or "")])))
    first = [_("Expired: {names}.", names=listed(expired))] if expired else []
    return evidence, structs.replace(detail, sentences=(*first, *detail.sentences))
