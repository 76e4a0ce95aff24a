"""`memlight trace`."""

import json
from argparse import Namespace
from collections.abc import Iterator

from memlight.api.memory import SOURCES, LostText, Match
from memlight.api.next_steps import Repair
from memlight.api.traces import FindPassages, FullTrace, TraceResult, TraceWords
from memlight.cli import chats
from memlight.cli.checks import EXIT_CODES
from memlight.cli.output import say, tell
from memlight.cli.terminal import Terminal
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS
from memlight.model.findings import rank
from memlight.model.language import _
from memlight.model.visible import one_line, visible
from memlight.model.vocabulary import Action, Depth, Layer, Light

_SHOWN_CHARACTERS = 300
_LOST_SHOWN, _CLOSE_SHOWN = 3, 5


def _exit_code(best: TraceResult, depth: Depth) -> int:
    """The exit code, as for a check, except that layers which wait on a warning do not count."""
    counted = [
        each.light
        for each in best.findings
        if depth is not Depth.FILES or each.layer is not Layer.SEARCH or each.light is Light.FAIL
    ]
    return EXIT_CODES[min(counted, key=lambda light: rank(light, calm=True))]


def _path(match: Match) -> str:
    return str(match.folder / match.path) if match.folder else match.path


def _place(match: Match) -> dict[str, object]:
    return {"path": _path(match), "startLine": match.start_line, "endLine": match.end_line}


def _quoted(match: Match) -> str:
    """The margin keeps a passage's later lines from passing for Memlight's own."""
    text = visible(match.text[:_SHOWN_CHARACTERS]).replace("\n", "\n| ")
    return f"{one_line(_path(match))}:{match.start_line}: {text}"


def _other_lines(whole: FullTrace) -> Iterator[str]:
    for other in whole.of_other_agents:
        yield _("{agent} has it, at {passage}", agent=one_line(other.agent), passage=_quoted(other.match))
    for match in () if whole.ways[0].match else whole.close[:_CLOSE_SHOWN]:
        yield _("Close: {passage}", passage=_quoted(match))


def _lines(traces: tuple[TraceResult, ...]) -> Iterator[str]:
    best = traces[0]
    yield one_line(f"{best.verdict}: {best.sentence}")
    if best.match:
        yield _quoted(best.match)
        for each in best.findings:
            detail = one_line(best.details[each.layer])
            yield f"  {LAYERS[each.layer].title:<10} {LIGHTS[each.light]:<16} {detail}"
    if best.moves and isinstance(best.moves[0], Repair):
        yield _("Next step: {title}.", title=ACTIONS[best.moves[0].action].title)
    for other in traces[1:]:
        if other.match:
            place = f"{one_line(_path(other.match))}:{other.match.start_line}"
            yield _("Also at {place}: {verdict}", place=place, verdict=other.verdict)


def _as_json(lost: LostText) -> dict[str, object]:
    at = lost.at and f"{lost.at:%Y-%m-%dT%H:%M:%SZ}"
    return {"path": lost.path, "at": at, "text": lost.text, "source": lost.source}


def _lost_lines(lost: tuple[LostText, ...]) -> Iterator[str]:
    for each in lost[:_LOST_SHOWN]:
        yield one_line(
            _("Lost from {path}, and still in {source}:", path=each.path, source=SOURCES[each.source])
        )
        yield chats.quoted(each.text[:_SHOWN_CHARACTERS])
    if lost:
        yield _(
            "To bring it back: memlight repair --action {action} --choose text=WORDS",
            action=Action.RESTORE_MEMORY,
        )


def run_trace(terminal: Terminal, options: Namespace) -> int:
    target, depth, words = terminal.target(options), Depth(options.depth), " ".join(options.words)
    found = None if depth is Depth.FILES else terminal.ask(FindPassages(target, words))
    if found and found.privacy:
        tell(one_line(found.privacy))
    whole = terminal.ask(TraceWords(target, words, depth=depth))
    traces, heard, lost = whole.ways, whole.heard, whole.lost
    matches = [each.match for each in traces if each.match]
    reply = chats.ask(terminal, target, options.ask, matches) if options.ask else None
    if options.json:
        told = {
            "matches": [{**_place(each.match), "verdict": each.verdict} for each in traces if each.match],
            "close": list(map(_place, whole.close)),
            "otherAgents": [{"agent": each.agent, **_place(each.match)} for each in whole.of_other_agents],
            "lost": list(map(_as_json, lost)),
            **chats.as_json(heard, reply),
        }
        say(json.dumps(told, indent=2))
    else:
        lead = [one_line(heard.title)] if whole.chat_leads else []
        in_files = [*_lines(traces), *_other_lines(whole), *_lost_lines(lost)]
        say("\n".join([*lead, *in_files, *chats.story_lines(heard, reply)]))
    return _exit_code(traces[0], depth)
