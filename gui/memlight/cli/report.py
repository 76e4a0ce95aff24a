"""A check's result as text for a terminal."""

from collections.abc import Iterator

from memlight.api.report import CheckResult
from memlight.cli.output import lines
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import LAYERS, LIGHTS, REASONS, STATES, headline
from memlight.model.language import _
from memlight.model.vocabulary import Confidence, Layer, Light, Route

_ROUTES = {
    Route.GATEWAY: _("Asked through OpenClaw’s gateway."),
    Route.CLI: _("Asked through OpenClaw’s command line."),
}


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
