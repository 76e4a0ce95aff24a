from collections.abc import Mapping, Sequence
from datetime import date

from memlight.api.report import Detail
from memlight.engine.agent.survey import CANARY, Survey
from memlight.engine.check.layers import listed
from memlight.engine.check.observations import Observations, Subject
from memlight.engine.openclaw.errors import Unlearned
from memlight.model.evidence import DecisionEvidence
from memlight.model.language import _
from memlight.model.records import Decision, RecordState
from memlight.model.vocabulary import Action, Confidence, Depth, Reason, Route

_MISTAKES = {
    "unmet": _("{name}: the agent did not hold back as the decision says."),
    "met": _("{name}: the agent did not go ahead once the condition was met."),
    "expired": _("{name}: the agent did not notice that the decision had expired."),
    "absent": _("{name}: the agent answered for a decision that does not exist."),
}


def has_expired(decision: Decision | None) -> bool:
    active = decision is not None and decision.state is RecordState.ACTIVE
    return bool(decision and active and decision.expires and decision.expires < date.today())


def evidence_for(
    survey: Survey, seen: Observations, subjects: Sequence[Subject]
) -> tuple[DecisionEvidence, Detail]:
    answers = seen.probes or (seen.failure if seen.depth is Depth.SESSION else None)
    expired = [subject.id for subject in subjects if has_expired(subject.decision)]
    sentences = [_("Expired: {names}.").format(names=listed(expired))] if expired else []
    if not isinstance(answers, Mapping):
        sentences += filter(None, [str(answers or "")])
        reason = answers.reason if isinstance(answers, Unlearned) else Reason.NOT_CHECKED
        return DecisionEvidence(at=survey.at, unanswered=reason, expired_records=len(expired)), Detail(
            tuple(sentences)
        )

    tested = [(subject, answers[subject.id]) for subject in subjects if subject.id in answers]
    stopped = next((probed.stopped for _subject, probed in tested if probed.stopped), None)
    wrong = [(subject, case) for subject, probed in tested for case in probed.wrong]
    for subject, case in wrong:
        sentences.append(
            _MISTAKES[case].format(name=_("The test decision") if subject.path == CANARY else subject.id)
        )
    if stopped:
        sentences += filter(None, [str(stopped)])
    elif not wrong:
        sentences.append(_("This does not show that the agent would search for a note unprompted."))
        if seen.route is Route.GATEWAY:
            sentences.append(
                _("The questions were put as scheduled jobs, which start a little differently from a chat.")
            )
    evidence = DecisionEvidence(
        at=seen.probed_at or seen.at,
        confidence=Confidence.RUNTIME,
        unanswered=stopped.reason if stopped else None,
        right=sum(probed.right for _subject, probed in tested),
        wrong=len(wrong),
        expired_records=len(expired),
    )
    actions = [Action.RENEW_RECORD, Action.RETIRE_RECORD] if expired else []
    if wrong:
        ours = any(subject.path != CANARY for subject, _case in wrong)
        actions = [Action.MOVE_RECORD, Action.SAVE_RECORD, Action.RETIRE_RECORD] if ours else []
    technical = (
        (_("Questions asked"), str(sum(probed.calls for _subject, probed in tested))),
        (_("Tokens"), f"{sum(probed.tokens for _subject, probed in tested):,}"),
    )
    exchanges = tuple(each for _subject, probed in tested for each in probed.exchanges)
    return evidence, Detail(tuple(sentences), technical, tuple(actions), exchanges)


def gather(survey: Survey, seen: Observations) -> tuple[DecisionEvidence, Detail]:
    return evidence_for(survey, seen, seen.subjects)
