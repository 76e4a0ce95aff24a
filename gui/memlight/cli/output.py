"""Text for a terminal. Names and notes come from users' files, so control characters are made visible."""

import errno
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

from memlight.api.report import CheckResult
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES, headline
from memlight.model.language import _
from memlight.model.visible import one_line, visible
from memlight.model.vocabulary import Confidence, Layer, Light, Route

_ROUTES = {
    Route.GATEWAY: _("Asked through OpenClaw’s gateway."),
    Route.CLI: _("Asked through OpenClaw’s command line."),
}


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding
    print(visible(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say(text: str) -> None:
    """Prints a result, and fails if it cannot be delivered."""
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, _("it is closed"))
        _print(text, sys.stdout)
    except OSError as error:
        raise OSError(_("The output could not be written: {cause}.", cause=error.strerror)) from error


def tell(text: str) -> None:
    """Whether or not anybody listens, the work goes on."""
    if sys.stderr:
        with suppress(OSError):
            _print(text, sys.stderr)


def lines(*sentences: str) -> str:
    """Joins lines, each of which stays one line whatever the names in it hold."""
    return "\n".join(map(one_line, sentences))


def _lines(report: CheckResult) -> Iterator[str]:
    diagnosis = report.diagnosis
    yield f"{report.target.agent}: {diagnosis.verdict}"
    for finding in diagnosis.findings:
        settled = finding.light in (Light.UNKNOWN, Light.NOT_APPLICABLE)
        source = (
            "" if settled else _("observed") if finding.confidence is Confidence.RUNTIME else _("predicted")
        )
        title = LAYERS[finding.layer].title
        word = _("Nothing yet") if finding.is_too_early else LIGHTS[finding.light]
        yield f"  {title:<10} {word:<16} {source:<10} {headline(finding)}"
        if finding.light in (Light.PASS, Light.NOT_APPLICABLE):
            continue
        detail = report.details[finding.layer]
        deeper = " --depth session" if finding.layer is Layer.DECISION else ""
        advice = [
            f"{ACTIONS[each].title}: memlight repair --action {each}{deeper}" for each in detail.actions
        ]
        if not advice and finding.reason and not REASONS[finding.reason].calm:
            advice = [REASONS[finding.reason].next_test]
        elif not advice and finding.state in STATES:
            advice = [STATES[finding.state].advice]
        yield from (f"      {line}" for line in (*detail.sentences, *advice) if line)
    for row in report.records:
        lights = ", ".join(
            f"{LAYERS[each.layer].title} {LIGHTS[each.light].lower()}" for each in row.findings
        )
        yield f"  {row.tracked.id}: {lights}"
    if report.caveat:
        yield report.caveat
    if diagnosis.route:
        yield _ROUTES[diagnosis.route]
    if diagnosis.model_calls:
        yield _(
            "Questions: {calls}. Tokens: {tokens:,}.", calls=diagnosis.model_calls, tokens=diagnosis.tokens
        )


def report_text(report: CheckResult) -> str:
    return lines(*_lines(report))
