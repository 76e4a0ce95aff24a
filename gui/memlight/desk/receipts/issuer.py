"""A diagnosis as a receipt. Every value is checked on the way, so that free text cannot get in."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from memlight import __version__
from memlight.desk.receipts.signature import FORMAT, fingerprint, key_id, signature
from memlight.model.findings import Anchor, Diagnosis, Finding, OpaqueId
from memlight.model.vocabulary import Light

_FACT_NAME = re.compile(r"[a-z][a-zA-Z0-9]{0,63}")
_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def issue(diagnosis: Diagnosis, key: bytes | StrEnum) -> dict[str, Any]:
    """Makes a receipt. It is signed if `key` is a key; otherwise `key` says why there is none."""
    receipt = content(diagnosis)
    if not isinstance(key, bytes):
        return receipt | {"unsigned": _value(key), "signature": None}
    if diagnosis.snapshot:
        receipt["snapshotFingerprint"] = fingerprint(key, diagnosis.snapshot)
    receipt["keyId"] = key_id(key)
    return receipt | {"signature": signature(key, receipt)}


def dumps(receipt: Mapping[str, Any]) -> str:
    return json.dumps(receipt, indent=2)


def content(diagnosis: Diagnosis) -> dict[str, Any]:
    """All of a receipt that needs no key."""
    failure = diagnosis.first(Light.FAIL)
    return {
        "format": FORMAT,
        "memlight": __version__,
        "verdict": _value(diagnosis.verdict),
        "firstFailedLayer": _value(failure.layer) if failure else None,
        "workspaceId": _value(diagnosis.workspace),
        "checkedAt": _value(diagnosis.checked_at),
        "depth": _value(diagnosis.depth),
        "route": _value(diagnosis.route),
        "sessionKind": _value(diagnosis.session_kind),
        "release": ".".join(f"{part:d}" for part in diagnosis.release) if diagnosis.release else None,
        **({"forecast": True} if diagnosis.is_forecast else {}),
        "modelCalls": _value(diagnosis.model_calls),
        "tokens": _value(diagnosis.tokens),
        "layers": [_layer(finding) for finding in diagnosis.findings],
        "records": [
            {"id": _value(row.record), "layers": [_layer(finding) for finding in row.findings]}
            for row in diagnosis.records
        ],
    }


def _layer(finding: Finding) -> dict[str, Any]:
    if not all(_FACT_NAME.fullmatch(name) for name in finding.facts):
        raise TypeError("the name of a fact must be a camelCase identifier")
    return {
        "id": _value(finding.layer),
        "light": _value(finding.light),
        "state": _value(finding.state),
        "confidence": _value(finding.confidence),
        "reason": _value(finding.reason),
        "checkedAt": _value(finding.checked_at),
        "facts": {name: _value(fact) for name, fact in finding.facts.items()},
    }


def _value(fact: object) -> object:
    match fact:
        case None | bool() | int():
            return fact
        case StrEnum() if _CODE.fullmatch(fact.value):
            return fact.value
        case datetime():
            return fact.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
        case OpaqueId():
            return str(fact)
        case Anchor(file, start, end):
            return {"file": _value(file), "startLine": _value(start), "endLine": _value(end)}
    # The value stays out of the message: it may be private text.
    raise TypeError(f"a receipt cannot hold this {type(fact).__name__}")
