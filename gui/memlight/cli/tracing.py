"""`memlight trace`."""

import json
from argparse import Namespace
from collections.abc import Iterator

from memlight.api.tracing import Match
from memlight.cli.checking import target_of
from memlight.cli.printing import say, tell
from memlight.engine.services import Services
from memlight.engine.trace.following import Finder, Trace, privacy_notice, trace, trace_each
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS
from memlight.model.language import _
from memlight.model.vocabulary import Depth, Layer, Light
from memlight.model.work import Job

_SHOWN_CHARACTERS = 300


def _exit_code(best: Trace, depth: Depth) -> int:
    """As for a check, except that a warning here is the cause, so the layers that wait on it do not count."""
    covered = [each for each in best.findings if depth is not Depth.FILES or each.layer is not Layer.SEARCH]
    if any(each.light is Light.FAIL for each in best.findings):
        return 2
    lights = {each.light for each in covered}
    return 1 if Light.WARN in lights else 3 if Light.UNKNOWN in lights else 0


def _path(match: Match) -> str:
    return str(match.folder / match.path) if match.folder else match.path


def _lines(traces: tuple[Trace, ...]) -> Iterator[str]:
    best = traces[0]
    yield f"{best.verdict}: {best.sentence}"
    if best.match:
        yield f"{_path(best.match)}:{best.match.start_line}: {best.match.text[:_SHOWN_CHARACTERS]}"
        for each in best.findings:
            yield f"  {LAYERS[each.layer].title:<10} {LIGHTS[each.light]:<16} {best.details[each.layer]}"
    for action in best.actions[:1]:
        yield _("Next step: {title}.").format(title=ACTIONS[action].title)
    for other in traces[1:]:
        if other.match:
            place = f"{_path(other.match)}:{other.match.start_line}"
            yield _("Also at {place}: {verdict}").format(place=place, verdict=other.verdict)


def _trace(services: Services, options: Namespace, job: Job) -> int:
    target, depth, words = target_of(services, options, job), Depth(options.depth), " ".join(options.words)
    if matches := Finder(services, target).matches(words):
        if depth is not Depth.FILES and (notice := privacy_notice(services, target)):
            tell(notice)
        traces = trace_each(services, target, words, matches, depth, job)
    else:
        traces = (trace(services, target, words, None, Depth.FILES, job),)
    if options.json:
        found = [
            {
                "path": _path(match),
                "startLine": match.start_line,
                "endLine": match.end_line,
                "verdict": each.verdict,
            }
            for each in traces
            if (match := each.match)
        ]
        say(json.dumps({"matches": found}, indent=2))
    else:
        say("\n".join(_lines(traces)))
    return _exit_code(traces[0], depth)


COMMANDS = {"trace": _trace}
