"""What is computed under the key. Saved receipts depend on every byte: see docs/reference/receipts.md."""

import hmac
import json
from collections.abc import Mapping
from enum import StrEnum

from memlight.desk.keyrings import KeyProblem
from memlight.model.language import _

FORMAT = 1

_NO_KEY: dict[str, str] = {
    KeyProblem.ABSENT: _("This computer has no keyring that Memlight can use."),
    KeyProblem.NOT_SET_UP: _("The keyring has not been set up."),
    KeyProblem.LOCKED: _("The keyring is locked."),
    KeyProblem.REFUSED: _("The keyring refused Memlight’s request."),
    KeyProblem.NO_ANSWER: _("The keyring did not answer in time."),
    KeyProblem.NO_KEY: _("Memlight has made no key on this computer yet."),
    KeyProblem.DAMAGED: _("The keyring’s entry for Memlight is not a key."),
}


def why_no_key(problem: StrEnum | str) -> str:
    return _NO_KEY.get(problem, _("The key was not available."))


def _mac(key: bytes, purpose: bytes, message: bytes) -> str:
    return hmac.new(key, b"memlight/" + purpose + b"\0" + message, "sha256").hexdigest()


def key_id(key: bytes) -> str:
    return _mac(key, b"key-id", b"")[:16]


def fingerprint(key: bytes, digest: bytes) -> str:
    return _mac(key, b"snapshot", digest)


def signature(key: bytes, receipt: Mapping[str, object]) -> str:
    signed = {name: value for name, value in receipt.items() if name != "signature"}
    return _mac(key, b"receipt", json.dumps(signed, sort_keys=True, separators=(",", ":")).encode())
