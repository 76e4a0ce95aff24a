"""A diagnosis as readable text for a forum or a bug report."""

import json
from typing import Any

from memlight.desk.receipts.issuer import content
from memlight.model.catalogue import LAYERS, LIGHTS, headline
from memlight.model.findings import Diagnosis
from memlight.model.language import _
from memlight.model.vocabulary import Confidence, Light


def summary(diagnosis: Diagnosis, verdict: str) -> str:
    """Describes a diagnosis, as free of content as a receipt. `verdict` is its headline."""
    receipt = content(diagnosis)
    lines = [
        _("Memlight {version} report", version=receipt["memlight"]),
        _("Verdict: {verdict}", verdict=verdict),
        _(
            "Checked: {time}, at depth {depth}, as a {kind} session",
            time=receipt["checkedAt"],
            depth=receipt["depth"],
            kind=receipt["sessionKind"],
        ),
        _("OpenClaw: {release}", release=receipt["release"] or _("release not known")),
    ]
    if receipt["route"]:
        lines.append(_("Asked through: {route}", route=receipt["route"]))
    if receipt.get("forecast"):
        lines.append(_("This is a forecast: another release of OpenClaw is installed."))
    if receipt["modelCalls"]:
        lines.append(_("Model calls: {modelCalls}, tokens: {tokens}").format_map(receipt))
    lines.append("")
    for number, (finding, row) in enumerate(zip(diagnosis.findings, receipt["layers"], strict=True), 1):
        codes = [row["state"]]
        if finding.light is not Light.UNKNOWN:
            codes.append(_("observed") if finding.confidence is Confidence.RUNTIME else _("from the files"))
        lines.append(f"{number}. {LAYERS[finding.layer].title}: {LIGHTS[finding.light]} ({', '.join(codes)})")
        lines.append(f"   {headline(finding)}")
        if row["facts"]:
            lines.append("   " + ", ".join(f"{name}={_shown(fact)}" for name, fact in row["facts"].items()))
    for record in receipt["records"]:
        states = ", ".join(f"{row['id']} {row['state']}" for row in record["layers"])
        lines.append(_("Record {id}: {states}", id=record["id"], states=states))
    lines += ["", _("This report holds no note text, file path or name.")]
    return "\n".join(lines)


def _shown(fact: Any) -> str:
    if isinstance(fact, dict):
        return "{file}:{startLine}-{endLine}".format_map(fact)
    return fact if isinstance(fact, str) else json.dumps(fact)
