"""`memlight repair` and `memlight undo`."""

import json
from argparse import Namespace

from memlight.cli.checking import announce, exit_code, target_of
from memlight.cli.choosing import choices_text, choose
from memlight.cli.printing import report_text, say, tell
from memlight.desk import receipts
from memlight.engine.check.report import Report
from memlight.engine.repair import procedure
from memlight.engine.repair.plan.preview import plan_text
from memlight.engine.services import Services
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices, Plan
from memlight.model.vocabulary import Action, Depth, Outcome
from memlight.model.work import Job, Refused

_OUTCOMES = {
    Outcome.REPAIRED: (0, _("Repaired.")),
    Outcome.NOT_REPAIRED: (2, _("Not repaired.")),
    Outcome.UNVERIFIED: (3, _("The change was made, but could not be verified.")),
}
_NEEDS_REVIEW = _("This needs your word that the text is yours. Read it, then use --action {action} --yes.")


def _print_json(
    services: Services, action: Action | None, outcome: Outcome, before: Report, after: Report | None
) -> None:
    key = services.vault.signing_key()
    issued = [report and receipts.issue(report.diagnosis, key) for report in (before, after)]
    say(json.dumps({"action": action, "outcome": outcome, "before": issued[0], "after": issued[1]}, indent=2))


def _plan(services: Services, before: Report, action: Action, options: Namespace) -> Plan:
    choices, words = Choices(record_id=options.record), options.choose
    plan = procedure.plan(services, before, action, choices)
    while words:
        choices, left = choose(plan, choices, words)
        if left == words:
            raise Refused(_("“{word}” is not one of this repair’s choices.").format(word=left[0]))
        plan, words = procedure.plan(services, before, action, choices), left
    return plan


def _vouches(plan: Plan, named: Action | None) -> bool:
    """Naming the review is the owner's word. Any other named repair may only keep a trust that stands."""
    return named is Action.REVIEW_AND_TRUST or bool(
        named and all(review.trusted_now for review in plan.reviews)
    )


def _repair(services: Services, options: Namespace, job: Job) -> int:
    target = target_of(services, options, job)
    named = Action(options.action) if options.action else None
    depth = Depth(options.depth) if options.depth else procedure.depth_for(named)
    show = tell if options.json else say
    announce(services, target, depth)
    before = procedure.gather_before(services, target, named, job, depth)
    show(report_text(before))
    # Closing a leak switches off group chats for every agent, so it has to be asked for by name.
    action = named or next(
        (each for each in procedure.offered(before) if each is not Action.CLOSE_LEAK), None
    )
    plan = _plan(services, before, action, options) if action else None
    if plan:
        show("\n".join(["", plan_text(plan).rstrip(), *choices_text(plan)]))

    if not plan or not options.yes or (plan.reviews and not _vouches(plan, named)):
        if options.json:
            _print_json(services, action, Outcome.PREVIEW, before, None)
        if not plan:
            show(_("There is no repair to make by default."))
            return exit_code(before.diagnosis)
        if options.yes:
            trusted = all(review.trusted_now for review in plan.reviews)
            tell(_NEEDS_REVIEW.format(action=action if trusted else Action.REVIEW_AND_TRUST))
            return 2
        show(_("Nothing was changed. Add --yes to go ahead."))
        return 0

    result = procedure.carry_out(services, before, plan, job, vouched=True)
    code, sentence = _OUTCOMES[result.outcome]
    show("\n".join(["", *([report_text(result.after)] if result.after else []), sentence, *result.sentences]))
    if result.can_undo:
        show(_("To take it back: memlight undo"))
    if result.next_action:
        show(_("Next step: {title}.").format(title=ACTIONS[result.next_action].title))
    if options.json:
        _print_json(services, action, result.outcome, before, result.after)
    return code


def _undo(services: Services, options: Namespace, job: Job) -> int:
    target = target_of(services, options, job)
    undo_plan = procedure.plan_undo(services, target)
    if undo_plan is None:
        raise Refused(_("There is no repair to undo."))
    say(plan_text(undo_plan.plan).rstrip())
    for conflict in undo_plan.conflicts:
        say(f"{conflict.path}\n{conflict.diff}")
    if not options.yes:
        say(_("Nothing was changed. Add --yes to go ahead."))
        return 0
    vouched = all(review.trusted_now for review in undo_plan.plan.reviews)
    say("\n".join([*procedure.undo(services, target, undo_plan, job, vouched=vouched), _("Undone.")]))
    return 0


COMMANDS = {"repair": _repair, "undo": _undo}
