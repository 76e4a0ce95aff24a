"""An agent's headline, its sentence and its button. All three speak of one finding. No Qt."""

from memlight.api.next_steps import NextStep, Repair, UiCommand
from memlight.api.report import CheckResult
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import REASONS, STATES
from memlight.model.findings import Diagnosis, Finding, rank
from memlight.model.language import _
from memlight.model.lead_finding import is_calm, is_catching_up, leading, rank_of, startup_unconfirmed
from memlight.model.vocabulary import Layer, Light, Reason, State
from memlight.ui.wording.findings import moment, word_of
from memlight.ui.wording.looks import Shape, Verdict

_LACKS = {UiCommand.ENTER_TOKEN: Reason.TOKEN_NEEDED, UiCommand.FIND_PROGRAM: Reason.OPENCLAW_NOT_FOUND}
_WHEN_WELL: dict[NextStep, str] = {
    UiCommand.ASK: _("Press Check to be sure."),
    UiCommand.TEST_SESSION: _("Asking the agent itself is optional."),
}
_STOPPED = _("OpenClaw is not running now, so the agent answers nobody.")
_NO_REPAIR = _("Open its light to see what was found. Correct that, then check again.")


def verdict_of(report: CheckResult) -> Verdict:
    first = leading(report.diagnosis)
    verdict = standing_of(report.diagnosis)
    if first and is_calm(first) and report.diagnosis[Layer.FILE].is_too_early:
        first = None
    said = [verdict.explanation, _step(report, first, report.next_step)]
    if first and report.next_step is UiCommand.TEST_SESSION:
        said.append(_("For this light, that means asking the agent."))
    if report.has_stopped:
        return verdict._replace(
            word=_("Not running") if verdict.rank > rank(Light.WARN) else verdict.word,
            explanation=" ".join(filter(None, (_STOPPED, *said))),
        )
    return verdict._replace(explanation=" ".join(filter(None, said)))


def _step(report: CheckResult, first: Finding | None, move: NextStep) -> str:
    if move is UiCommand.KEEP_CHECKED:
        if first is None:
            return _("Memlight can keep it checked by itself.")
        return _("Memlight can have OpenClaw confirm that all is well, and keep it checked.")
    if first is None:
        return _WHEN_WELL.get(move, "")
    if isinstance(move, Repair):
        return ACTIONS[move.action].explanation
    if move in _LACKS and first.reason is not _LACKS[move]:
        lack = REASONS[_LACKS[move]]
        return f"{lack.why} {lack.next_test}"
    if first.reason:
        reason = REASONS[first.reason]
        cause = report.details[first.layer].sentences[:3] if reason.has_cause else ()
        ended = (each if each.endswith((".", "?", "!")) else f"{each}." for each in cause)
        return " ".join((*ended, reason.next_test))
    return STATES[first.state].advice or _NO_REPAIR


def is_needed(report: CheckResult) -> bool:
    """Whether the button is a step to take, and so the blue one."""
    if report.next_step not in (UiCommand.CHECK_AGAIN, UiCommand.TEST_SESSION):
        return True
    first = leading(report.diagnosis)
    return first is not None and not is_calm(first)


def standing_of(diagnosis: Diagnosis) -> Verdict:
    """A verdict without the next step, which takes more than a diagnosis."""
    first = leading(diagnosis)
    return Verdict(*_words_for(diagnosis, first), rank_of(first) if first else rank(Light.PASS))


def _words_for(diagnosis: Diagnosis, first: Finding | None) -> tuple[Shape, str, str, str]:
    if first and first.light in (Light.FAIL, Light.WARN):
        entry = STATES[first.state]
        cause = f" {REASONS[first.reason].why}" if first.reason else ""
        return Shape(first.light), word_of(first), entry.title, entry.impact + cause
    if first and not is_calm(first):
        why = REASONS[first.reason or Reason.CHECK_CRASHED].why.rstrip(".")
        effect = STATES[first.state].impact if first.state is State.SEARCH_UNAVAILABLE else ""
        return Shape.UNKNOWN, word_of(first), why, effect
    if diagnosis.verdict is State.SCOPE_EXCLUDED:
        entry = STATES[State.SCOPE_EXCLUDED]
        return Shape.NOT_IN_USE, _("Excluded by design"), entry.title, entry.impact
    if diagnosis[Layer.FILE].state is State.NOT_STARTED:
        entry = STATES[State.NOT_STARTED]
        return Shape.WAITING, _("Nothing to check yet"), entry.title, f"{entry.impact} {entry.advice}"
    if first is None:
        shape = (
            Shape.PASS_PREDICTED
            if startup_unconfirmed(diagnosis) or is_catching_up(diagnosis)
            else Shape.PASS
        )
        word = _("Verified") if diagnosis.verdict is State.VERIFIED else _("Working")
        return shape, word, _("This agent’s memory works"), " ".join(_proved(diagnosis))
    reason = first.reason or Reason.NOT_CHECKED
    explanation = _("The files look right.") if reason is Reason.NOT_CHECKED else REASONS[reason].why
    return Shape.WAITING, _("No problem so far"), _("No problem so far"), explanation


def _proved(diagnosis: Diagnosis) -> list[str]:
    """Sentences on what was seen, with the date of the oldest proof."""
    startup, search, decision = (diagnosis[each] for each in (Layer.BOOTSTRAP, Layer.SEARCH, Layer.DECISION))
    unconfirmed = startup_unconfirmed(diagnosis)
    if startup.light is Light.PASS and not unconfirmed:
        proof = _(
            "OpenClaw confirmed {when} that a new chat gets its memory and that search finds its notes."
        )
        since = min(startup.checked_at, search.checked_at)
    else:
        proof, since = _("OpenClaw confirmed {when} that search finds its notes."), search.checked_at
    said = [proof.format(when=moment(since))]
    if is_catching_up(diagnosis):
        said.append(_("Search is taking in the latest save."))
    elif unconfirmed:
        said.append(_("Its files have changed since, and look right."))
    elif decision.light is Light.PASS:
        said.append(_("A new chat knew the rule when asked {when}.", when=moment(decision.checked_at)))
    return said
