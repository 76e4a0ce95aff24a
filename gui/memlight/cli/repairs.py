"""`memlight repair` and `memlight undo`."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator

from msgspec import Struct, structs

from memlight.api.repairs import (
    ApplyRepair,
    ApplyUndo,
    BeginRepair,
    BeginUndo,
    ChangeChoices,
    Preview,
    RepairResult,
    RepairStart,
)
from memlight.api.report import CheckResult
from memlight.cli.checks import exit_code
from memlight.cli.forms import choices_text, choose, first_choices
from memlight.cli.output import lines, say, tell
from memlight.cli.report import report_text
from memlight.cli.terminal import Terminal
from memlight.desk import receipts
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.visible import one_line, visible
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from memlight.model.work import Refused

_OUTCOMES = {
    Outcome.REPAIRED: (0, _("Repaired.")),
    Outcome.NOT_REPAIRED: (2, _("Not repaired.")),
    Outcome.UNVERIFIED: (3, _("The change was made, but could not be verified.")),
}
_NEEDS_NAME = _("To bring the text back, use --action {action} --yes.")
_NEEDS_WORD = _("This needs your word that the text is yours. Read it, then use --reviewed --yes.")
_NEEDS_REVIEW = _("This needs your word that the text is yours. Read it, then use --action {action} --yes.")


def _quoted(text: str) -> str:
    """Indents a file's text, so that it cannot pass for Memlight's own words."""
    return "\n".join(f"| {line}" for line in visible(text).removesuffix("\n").split("\n")) if text else ""


def _paragraphs(plan: Preview) -> Iterator[str]:
    yield from map(one_line, (ACTIONS[plan.action].title, plan.summary, *plan.notes))
    for number, step in enumerate(plan.steps, 1):
        yield f"{number}. {one_line(step.label)}\n{step.diff}".removesuffix("\n")
    for review in plan.reviews:
        yield _("Read {name} before you call it yours:", name=one_line(review.name))
        yield _quoted(review.text)
        if review.changes:
            yield from (_("What changed since OpenClaw last trusted it:"), _quoted(review.changes))
    yield one_line(plan.blocker or "")


def plan_text(plan: Preview) -> str:
    return visible("\n\n".join(filter(None, _paragraphs(plan)))).rstrip()


class RepairRun(Struct, frozen=True):
    """How far one repair got."""

    action: Action | None
    outcome: Outcome
    before: CheckResult
    after: CheckResult | None
    exit_code: int

    def as_json(self, terminal: Terminal) -> dict[str, object]:
        key = terminal.vault.signing_key()
        before, after = (each and receipts.issue(each.diagnosis, key) for each in (self.before, self.after))
        return {"action": self.action, "outcome": self.outcome, "before": before, "after": after}


def _with_choices(terminal: Terminal, plan: Preview, choices: Choices, words: list[str]) -> Preview:
    while words:
        choices, left = choose(plan, choices, words)
        if left == words:
            raise Refused(_("“{word}” is not one of this repair’s choices.", word=left[0]))
        plan, words = terminal.ask(ChangeChoices(plan.handle, choices)), left
    return plan


def _still_needed(plan: Preview, before: CheckResult, options: Namespace) -> str:
    """What the owner has to add, where --yes alone would not do."""
    if not plan.must_name or getattr(options, "reviewed", False):
        return ""
    is_loss = plan.must_name is plan.action and before.diagnosis[Layer.FILE].state is State.MEMORY_LOST
    needs = _NEEDS_WORD if "reviewed" in options else _NEEDS_NAME if is_loss else _NEEDS_REVIEW
    return needs.format(action=plan.must_name)


def _without_change(
    plan: Preview | None, before: CheckResult, show: Callable[[str], None], options: Namespace, needed: str
) -> int:
    if not plan:
        show(_("There is no repair to make by default."))
        return exit_code(before.diagnosis)
    if not options.yes:
        # The preview has just ended with its blocker.
        next_step = "" if plan.blocker else needed or _("Add --yes to go ahead.")
        show(f"{_('Nothing was changed.')} {next_step}".rstrip())
        return 0
    tell(one_line(plan.blocker or needed))
    return 2


def _ending_lines(result: RepairResult) -> Iterator[str]:
    yield from ("", report_text(result.after)) if result.after else [""]
    yield lines(_OUTCOMES[result.outcome][1], *result.sentences)
    if result.can_undo:
        yield _("To take it back: memlight undo")
    if result.next_step:
        yield _("Next step: {title}.", title=ACTIONS[result.next_step.action].title)


def preview_and_apply(
    terminal: Terminal, options: Namespace, start: RepairStart, choices: Choices, words: list[str]
) -> RepairRun:
    """Shows the preview, and with --yes carries it out."""
    show = tell if options.json else say
    plan = _with_choices(terminal, start.preview, choices, words) if start.preview else None
    if plan:
        show("\n".join(["", plan_text(plan), *map(one_line, choices_text(plan))]))
    needed = _still_needed(plan, start.before, options) if plan else ""
    if not plan or not options.yes or needed:
        code = _without_change(plan, start.before, show, options, needed)
        return RepairRun(plan.action if plan else None, Outcome.PREVIEW, start.before, None, code)
    result = terminal.ask(ApplyRepair(plan.handle, vouched=True))
    show("\n".join(_ending_lines(result)))
    return RepairRun(plan.action, result.outcome, start.before, result.after, _OUTCOMES[result.outcome][0])


def run_repair(terminal: Terminal, options: Namespace) -> int:
    target, named = terminal.target(options), Action(options.action) if options.action else None
    estimate = terminal.announce(target, Depth(options.depth) if options.depth else None, named)
    first, words = first_choices(estimate.starts_from, options.record, options.choose)
    first = structs.replace(first, release=options.as_release)
    start = terminal.ask(BeginRepair(target, named, estimate.depth, options.record, choices=first))
    (tell if options.json else say)(report_text(start.before))
    if start.refusal:
        raise Refused(start.refusal)
    run = preview_and_apply(terminal, options, start, first, words)
    if options.json:
        say(json.dumps(run.as_json(terminal), indent=2))
    return run.exit_code


def run_undo(terminal: Terminal, options: Namespace) -> int:
    undo = terminal.ask(BeginUndo(terminal.target(options)))
    if undo is None:
        raise Refused(_("There is no repair to undo."))
    say(plan_text(undo.preview))
    for conflict in undo.conflicts:
        say(f"{one_line(str(conflict.path))}\n{conflict.diff}")
    if not options.yes:
        say(_("Nothing was changed. Add --yes to go ahead."))
        return 0
    vouched = all(review.trusted_now for review in undo.preview.reviews)
    say(lines(*terminal.ask(ApplyUndo(undo.preview.handle, vouched)), _("Undone.")))
    return 0
