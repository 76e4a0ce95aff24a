"""`memlight review`."""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence

from memlight.api.memory import KINDS, ReviewMemory, Suggestion, SuggestionKind
from memlight.cli.output import say
from memlight.cli.terminal import Terminal
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action


def _lines(found: Sequence[Suggestion]) -> Iterator[str]:
    for each in found:
        yield one_line(f"{each.path}:{each.first_line}: {KINDS[each.kind]}. {each.gain}")
        yield f"| {one_line(each.text)}"
    kinds = {each.kind for each in found}
    if SuggestionKind.SECRET in kinds:
        yield _(
            "To forget a key: memlight repair --action {action} --choose at=PATH:LINE",
            action=Action.FORGET_PASSAGE,
        )
    if kinds - {SuggestionKind.SECRET}:
        yield _(
            "To take out repeats and scraps: memlight repair --action {action}", action=Action.TIDY_MEMORY
        )
    if not found:
        yield _("No repeats, no scraps, and nothing that looks like a key.")


def run_review(terminal: Terminal, options: Namespace) -> int:
    found = terminal.ask(ReviewMemory(terminal.target(options)))
    if options.json:
        findings = [
            {"kind": each.kind, "path": each.path, "startLine": each.first_line, "endLine": each.last_line}
            for each in found
        ]
        say(json.dumps({"findings": findings}, indent=2))
    else:
        say("\n".join(_lines(found)))
    return int(bool(found))
