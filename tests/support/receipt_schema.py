"""Builds the published schema from the vocabulary. `python -m tests.support.receipt_schema` rewrites it."""

import json

from memlight.bundled import RESOURCES
from memlight.desk.keyrings import KeyProblem
from memlight.model import vocabulary

PATH = RESOURCES / "receipt.schema.json"
NULL = {"type": "null"}
COUNT = {"type": "integer", "minimum": 0}


def _ref(name):
    return {"$ref": f"#/$defs/{name}"}


def _optional(schema):
    return {"anyOf": [schema, NULL]}


def _names(enum):
    return {"enum": [member.value for member in enum]}


def _text(pattern):
    return {"type": "string", "pattern": f"^{pattern}$"}


def _object(required, optional=None):
    properties = required | (optional or {})
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def build():
    findings = {"type": "array", "items": _ref("finding")}
    receipt = _object(
        {
            "format": {"const": 1},
            "memlight": _text("[0-9][0-9a-z.+]*"),
            "verdict": _ref("state"),
            "firstFailedLayer": _optional(_ref("layer")),
            "workspaceId": _optional(_ref("opaqueId")),
            "checkedAt": _ref("time"),
            "depth": _names(vocabulary.Depth),
            "route": _optional(_names(vocabulary.Route)),
            "sessionKind": _names(vocabulary.SessionKind),
            "release": _optional(_text("[0-9]+([.][0-9]+)*")),
            "modelCalls": COUNT,
            "tokens": COUNT,
            "layers": findings | {"minItems": len(vocabulary.Layer), "maxItems": len(vocabulary.Layer)},
            "records": {"type": "array", "items": _object({"id": _ref("opaqueId"), "layers": findings})},
            "signature": _optional(_ref("hmac")),
        },
        {
            "snapshotFingerprint": _ref("hmac"),
            "keyId": _text("[0-9a-f]{16}"),
            "unsigned": _names(KeyProblem),
            "forecast": {"const": True},
        },
    )
    finding = {
        "id": _ref("layer"),
        "light": _names(vocabulary.Light),
        "state": _ref("state"),
        "confidence": _names(vocabulary.Confidence),
        "reason": _optional(_names(vocabulary.Reason)),
        "checkedAt": _ref("time"),
        "facts": {
            "type": "object",
            "propertyNames": _text("[a-z][a-zA-Z0-9]{0,63}"),
            "additionalProperties": _ref("fact"),
        },
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Memlight receipt, format 1",
        "description": "Later releases add states, reasons and keys. Go by `light` for an unknown state.",
        **receipt,
        "if": {"properties": {"signature": NULL}},
        "then": {"required": ["unsigned"], "properties": {"keyId": False, "snapshotFingerprint": False}},
        "else": {"required": ["keyId"], "properties": {"unsigned": False}},
        "$defs": {
            "layer": _names(vocabulary.Layer),
            "state": _names(vocabulary.State),
            "time": _text("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z"),
            "opaqueId": _text("[0-9a-f]{16}"),
            "hmac": _text("[0-9a-f]{64}"),
            "code": _text("[A-Za-z0-9][A-Za-z0-9_-]{0,63}"),
            "anchor": _object({"file": _ref("opaqueId"), "startLine": COUNT, "endLine": COUNT}),
            "fact": {
                "anyOf": [
                    {"type": ["boolean", "integer", "null"]},
                    *map(_ref, ("code", "time", "opaqueId", "anchor")),
                ]
            },
            "finding": _object(finding),
        },
    }


if __name__ == "__main__":
    PATH.write_text(json.dumps(build(), indent=2) + "\n")
