from memlight.api.report import Detail
from memlight.engine.check.layers import listed
from memlight.engine.check.observations import Observations
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.agent.scope import group_accounts, open_accounts, receives_memory
from memlight.engine.openclaw.disk import Kind
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.openclaw.runtime.answers import PromptReport
from memlight.model.evidence import ScopeEvidence
from memlight.model.language import _
from memlight.model.vocabulary import Action, Confidence, SessionKind


def gather(survey: Survey, seen: Observations) -> tuple[ScopeEvidence, Detail]:
    survey.require_settings()
    agent, kind = survey.agent, survey.target.session_kind
    private = kind is SessionKind.MAIN
    receives = agent.injects and receives_memory(SessionKind.GROUP if private else kind, agent.release)
    sentences = []
    observed = isinstance(seen.shared_report, PromptReport)
    if isinstance(seen.shared_report, PromptReport):
        row = seen.shared_report.row(MEMORY)
        receives = bool(row and not row.missing and row.injected_chars)
        if not receives:
            sentences.append(_("A test group chat, which nobody could see, did not get it."))

    channels = group_accounts(agent) if receives else []
    if receives:
        sentences.append(
            _("OpenClaw {release} gives MEMORY.md to group chats.").format(release=agent.release.label)
        )
        served = _("This agent serves groups on {names}.").format(names=listed(channels))
        sentences.append(served if channels else _("This agent is not set up for any."))
    leaks = receives and (bool(channels) or not private)
    # A leak that is known outranks a setting that cannot be read.
    strangers = attempt(open_accounts, agent) if agent.injects else []
    if isinstance(strangers, Unlearned):
        if private and not leaks:
            raise strangers
        strangers = []
    if strangers:
        message = _("Anyone may write to it directly on {names}, and OpenClaw counts those chats as private.")
        sentences.append(message.format(names=listed(strangers)))
    evidence = ScopeEvidence(
        at=seen.at if observed else survey.at,
        confidence=Confidence.RUNTIME if observed else Confidence.FILES,
        private_session=private,
        shared_session_receives=leaks,
        open_to_strangers=bool(strangers),
        has_private_memory=not (survey.preferences.no_memory and survey.memory.kind is Kind.ABSENT),
    )
    return evidence, Detail(tuple(sentences), actions=(Action.CLOSE_LEAK,) * bool(channels))
