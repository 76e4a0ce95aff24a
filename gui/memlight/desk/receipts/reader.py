"""A saved receipt read back: whether it is intact, and the lights that it claims."""

import hmac
import json
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from memlight.desk.keyrings import KeyProblem
from memlight.desk.receipts.signature import FORMAT, key_id, signature, why_no_key
from memlight.model.language import _
from memlight.model.vocabulary import Confidence, Layer, Light, Reason, State

MAX_BYTES = 8 * 1024 * 1024
T = TypeVar("T")


class ReceiptStatus(StrEnum):
    INTACT = "intact"
    ALTERED = "altered"
    UNSIGNED = "unsigned"
    OTHER_KEY = "other_key"
    KEY_UNAVAILABLE = "key_unavailable"
    NOT_A_RECEIPT = "not_a_receipt"


class ReadLayer(Struct, frozen=True):
    layer: Layer
    light: Light
    state: State
    reason: Reason | None = None
    confidence: Confidence = Confidence.FILES


class ReadReceipt(Struct, frozen=True):
    """A receipt as read back. It holds only Memlight's own words, never text from the file."""

    status: ReceiptStatus
    sentence: str
    verdict: State | None = None
    layers: tuple[ReadLayer, ...] = ()
    checked_at: datetime | None = None


_SENTENCES = {
    ReceiptStatus.INTACT: _("This receipt is intact: it was signed with your key and has not changed since."),
    ReceiptStatus.ALTERED: _("This receipt has been changed since it was made. Do not rely on it."),
    ReceiptStatus.UNSIGNED: _("This receipt is unsigned, so nobody can tell whether it was changed."),
    ReceiptStatus.OTHER_KEY: _(
        "This receipt names another key, so it can be checked only where it was made."
    ),
    ReceiptStatus.KEY_UNAVAILABLE: _("This receipt cannot be checked now."),
    ReceiptStatus.NOT_A_RECEIPT: _("This is not a Memlight receipt."),
}


def read(data: bytes, key: bytes | StrEnum) -> ReadReceipt:
    if len(data) > MAX_BYTES:
        return ReadReceipt(ReceiptStatus.NOT_A_RECEIPT, _("This file is too large to be a Memlight receipt."))
    try:
        receipt, repeats_a_name = _parse(data)
        if type(receipt["format"]) is int and receipt["format"] > FORMAT and "signature" in receipt:
            return ReadReceipt(ReceiptStatus.NOT_A_RECEIPT, _("This receipt needs a newer Memlight."))
        layers = tuple(filter(None, map(_layer, msgspec.convert(receipt["layers"], list))))
        status = ReceiptStatus.ALTERED if repeats_a_name else _status(receipt, key)
    except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        return ReadReceipt(ReceiptStatus.NOT_A_RECEIPT, _SENTENCES[ReceiptStatus.NOT_A_RECEIPT])
    sentence = _SENTENCES[status]
    if status is ReceiptStatus.KEY_UNAVAILABLE:
        sentence += " " + why_no_key(str(key))
    verdict, checked_at = _known(receipt.get("verdict"), State), _known(receipt.get("checkedAt"), datetime)
    return ReadReceipt(status, sentence, verdict, layers, checked_at)


def _parse(data: bytes) -> tuple[Any, bool]:
    """Parses a receipt's bytes. `json` tells UTF-8, -16 and -32 apart by itself."""
    repeats_a_name = False

    def to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats_a_name
        fields = dict(pairs)
        repeats_a_name |= len(fields) != len(pairs)
        return fields

    return json.loads(data, object_pairs_hook=to_object), repeats_a_name


def _status(receipt: dict[str, Any], key: bytes | StrEnum) -> ReceiptStatus:
    claimed = receipt.get("signature")
    if claimed is None:
        return ReceiptStatus.ALTERED if "keyId" in receipt else ReceiptStatus.UNSIGNED
    if not (isinstance(claimed, str) and claimed.isascii() and "keyId" in receipt):
        return ReceiptStatus.ALTERED
    if not isinstance(key, bytes):
        return ReceiptStatus.OTHER_KEY if key is KeyProblem.NO_KEY else ReceiptStatus.KEY_UNAVAILABLE
    ours = key_id(key)
    matches = hmac.compare_digest(claimed, signature(key, receipt | {"keyId": ours}))
    if receipt["keyId"] == ours:
        return ReceiptStatus.INTACT if matches else ReceiptStatus.ALTERED
    return ReceiptStatus.ALTERED if matches else ReceiptStatus.OTHER_KEY


def _layer(row: Any) -> ReadLayer | None:
    if not isinstance(row, dict) or (layer := _known(row.get("id"), Layer)) is None:
        return None
    return ReadLayer(
        layer,
        _known(row.get("light"), Light) or Light.UNKNOWN,
        _known(row.get("state"), State) or State.UNKNOWN,
        _known(row.get("reason"), Reason),
        _known(row.get("confidence"), Confidence) or Confidence.FILES,
    )


def _known(value: object, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError):
        return None
