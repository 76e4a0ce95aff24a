"""Text for a terminal. Names and notes come from users' files, so control characters are made visible."""

import re
import sys
from collections.abc import Iterator
from typing import TextIO

from memlight.engine.check.layers.workspace import untested_notice
from memlight.engine.check.report import Report
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES, headline
from memlight.model.language import _
from memlight.model.vocabulary import Confidence, Layer, Light, Route

_ROUTES = {
    Route.GATEWAY: _("Asked through OpenClaw’s gateway."),
    Route.CLI: _("Asked through OpenClaw’s command line."),
}


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    visible = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)
    print(visible.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def tell(text: str) -> None:
    say(text, sys.stderr)


def _lines(report: Report) -> Iterator[str]:
    diagnosis = report.diagnosis
    yield f"{report.target.agent}: {diagnosis.verdict}"
    for finding in diagnosis.findings:
        settled = finding.light in (Light.UNKNOWN, Light.NOT_APPLICABLE)
        source = (
            "" if settled else _("observed") if finding.confidence is Confidence.RUNTIME else _("predicted")
        )
        title = LAYERS[finding.layer].title
        yield f"  {title:<10} {LIGHTS[finding.light]:<16} {source:<10} {headline(finding)}"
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
    if report.survey and diagnosis[Layer.WORKSPACE].light is Light.PASS:
        yield from filter(None, [untested_notice(report.survey)])
    if diagnosis.route:
        yield _ROUTES[diagnosis.route]
    if diagnosis.model_calls:
        yield _("Questions: {calls}. Tokens: {tokens:,}.").format(
            calls=diagnosis.model_calls, tokens=diagnosis.tokens
        )


def report_text(report: Report) -> str:
    return "\n".join(_lines(report))
