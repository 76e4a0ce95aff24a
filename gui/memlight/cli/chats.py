"""`memlight chats`, and what `memlight trace` tells of them."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from msgspec import structs

from memlight.api.chats import (
    AgentAnswer,
    AskAgent,
    ChatMatches,
    ChatQuote,
    DismissUnsaved,
    EstimateQuestion,
    ListUnsaved,
    SwitchChatReading,
    UnsavedList,
)
from memlight.api.memory import Match
from memlight.cli.output import lines, say, tell
from memlight.cli.terminal import Terminal
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.visible import one_line, visible
from memlight.model.vocabulary import Action


def quoted(text: str) -> str:
    """Indents someone's words, so that they cannot pass for Memlight's own."""
    return "\n".join(f"| {line}" for line in visible(text).split("\n"))


def _told(told: ChatQuote) -> Iterator[str]:
    yield from (one_line(told.lead), quoted(told.quote), one_line(told.sequel))


def ask(terminal: Terminal, target: Target, question: str, matches: Sequence[Match]) -> AgentAnswer:
    note = next((match.path for match in matches if not match.folder), None)
    tell(lines(*terminal.ask(EstimateQuestion(target, note))))
    return terminal.ask(AskAgent(target, question, note))


def as_json(heard: ChatMatches, reply: AgentAnswer | None) -> dict[str, object]:
    said = [structs.asdict(each) | {"at": f"{each.at:%Y-%m-%dT%H:%M:%SZ}"} for each in heard.said]
    found: dict[str, object] = {"said": said, "partial": heard.skipped > 0, "skipped": heard.skipped}
    return found | (
        {"reply": {"question": reply.question, "text": reply.text, "how": reply.how}} if reply else {}
    )


def story_lines(heard: ChatMatches, reply: AgentAnswer | None) -> Iterator[str]:
    for told in heard.story:
        yield from ("", *_told(told))
    for told in heard.close:
        yield from ("", _("This message comes close."), *_told(told))
    for setting in heard.settings:
        repair = f" (memlight repair --action {setting.action})" if setting.action else ""
        yield one_line(setting.sentence) + repair
    yield from filter(None, [heard.notice])
    if reply:
        yield from ("", _("In a new chat:"), quoted(reply.text), one_line(reply.how))


def _listed(title: str, unsaved: UnsavedList) -> Iterator[str]:
    yield f"{title}: {len(unsaved.items)}"
    for item in unsaved.items:
        yield from (*_told(item.told), f"  --dismiss {item.id}", "")
    yield from filter(None, [unsaved.notice])


def run_chats(terminal: Terminal, options: Namespace) -> int:
    target = terminal.target(options)
    if options.reading:
        terminal.ask(SwitchChatReading(target, options.reading == "on"))
    overview = terminal.ask(
        DismissUnsaved(target, options.dismiss) if options.dismiss else ListUnsaved(target)
    )
    if not overview.is_on:
        say(_("Memlight does not read this agent’s chats. To switch that on: memlight chats --reading on"))
        return 0
    shown = [
        *_listed(_("Saves that went wrong"), overview.failed),
        *_listed(_("Said, never saved"), overview.never_saved),
    ]
    if overview.failed.items or overview.never_saved.items:
        shown.append(
            _("To save one: memlight repair --action {action} --choose text=WORDS", action=Action.REMEMBER)
        )
    say("\n".join(shown))
    return 0
