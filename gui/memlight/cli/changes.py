"""`memlight changes`."""

import json
from argparse import Namespace
from collections.abc import Iterator

from memlight.api.changes import CHANGE_KINDS, Change, KeepChanges, ListChanges
from memlight.api.chats import ListUnsaved, UnsavedItem
from memlight.cli.chats import quoted
from memlight.cli.output import say
from memlight.cli.terminal import Terminal
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.work import Refused

_INSTANT = "%Y-%m-%dT%H:%M:%SZ"


def _lines(change: Change) -> Iterator[str]:
    when = f"{change.at.astimezone():%Y-%m-%d %H:%M}"
    yield one_line(
        f"{when}  {CHANGE_KINDS[change.kind]}: {change.place}. {change.byline}. {change.warning}".strip()
    )
    yield quoted(change.sentence)
    if change.earlier_sentence:
        yield quoted(_("Before: {text}", text=change.earlier_sentence))


def _as_json(changes: tuple[Change, ...], unsaved: tuple[UnsavedItem, ...]) -> str:
    fields = ("kind", "path", "text", "was", "by", "chat")
    listed = [
        {name: getattr(each, name) for name in fields} | {"at": f"{each.at:{_INSTANT}}"} for each in changes
    ]
    said = [{"text": each.told.quote, "write": each.write, "at": f"{each.at:{_INSTANT}}"} for each in unsaved]
    return json.dumps({"changes": listed, "unsaved": said}, indent=2)


def run_changes(terminal: Terminal, options: Namespace) -> int:
    target = terminal.target(options)
    found = terminal.ask(ListChanges(target, options.since, afresh=True))
    if not found.is_on:
        raise Refused(_("The safety net is off for this agent, so Memlight does not know what has changed."))
    chats = terminal.ask(ListUnsaved(target))
    unsaved = (*chats.failed.items, *chats.never_saved.items)
    if options.json:
        say(_as_json(found.changes, unsaved))
    else:
        lines = [line for change in found.changes for line in _lines(change)]
        for item in unsaved:
            lines += (one_line(_("Not saved. {lead}", lead=item.told.lead)), quoted(item.told.quote))
        say("\n".join(lines) or _("Nothing has changed."))
    if options.keep_all:
        terminal.ask(KeepChanges(target, found.last_number, and_earlier=True))
    return 0
