"""Requests and replies as lines of JSON. Both ends are the same build, so it is no public interface."""

import importlib
import json
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct

from memlight.api.events import Event
from memlight.api.request import Request
from memlight.model import evidence
from memlight.model.clock import Offsets
from memlight.model.findings import Anchor, Fact, OpaqueId

MAX_LINE_BYTES = 64 * 2**20
HEARTBEAT_SECONDS = 5.0
REMOTE_HEARTBEAT_SECONDS = 12.0  # keeps an idle connection under 1 KB a minute


class _Numbered(Struct, frozen=True, tag=True):
    number: int


class Call(_Numbered, frozen=True):
    kind: str  # the request's module in `api`, and its class
    request: Any
    queued: bool = False  # behind the other queued ones: twenty checks at once would all come late


class Cancel(_Numbered, frozen=True):
    """Cancels a call, which stops at its next step, tidies up, and is still answered."""


class Acknowledged(_Numbered, frozen=True):
    """Confirms that an answer arrived, so that no later connection repeats it."""


class Secret(_Numbered, frozen=True):
    value: str | None


class OwnerClock(Struct, frozen=True, tag=True):
    offsets: Offsets


class Progress(_Numbered, frozen=True):
    label: str


class Replied(_Numbered, frozen=True):
    reply: Any


class Declined(_Numbered, frozen=True):
    cause: str


class Stopped(_Numbered, frozen=True):
    pass


class Crashed(_Numbered, frozen=True):
    """A fault of Memlight's own, which is noted in its log."""


class SecretWanted(_Numbered, frozen=True):
    name: str


class Heartbeat(Struct, frozen=True, tag=True):
    pass


ToEngine = Call | Cancel | Acknowledged | Secret | OwnerClock
Answer = Replied | Declined | Stopped | Crashed
FromEngine = Answer | Progress | SecretWanted | Heartbeat | Event


class ProtocolError(Exception):
    """A line is not one that the other end would send."""


def encode(message: ToEngine | FromEngine) -> bytes:
    """Encodes one message, with the standard `json`, which can carry names of invalid Unicode."""
    plain = msgspec.to_builtins(message, enc_hook=_plain, str_keys=True)
    text = json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass") + b"\n"


def decode(line: bytes | bytearray, kind: Any) -> Any:
    try:
        return _convert(json.loads(line.decode("utf-8", "surrogatepass")), kind)
    except (ValueError, RecursionError) as error:
        raise ProtocolError from error


def call_for(number: int, request: Request[Any], *, queued: bool = False) -> Call:
    kind = type(request)
    return Call(number, f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}", request, queued)


def request_in(call: Call) -> Request[Any]:
    module, _dot, name = call.kind.rpartition(".")
    try:
        kind = getattr(importlib.import_module(f"memlight.api.{module}"), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ProtocolError from error
    if not (isinstance(kind, type) and issubclass(kind, Request)):
        raise ProtocolError
    request: Request[Any] = _convert(call.request, kind)
    return request


def reply_to(request: Request[Any], replied: Replied) -> Replied:
    (kind,) = get_args(type(request).__orig_bases__[0])  # type: ignore[attr-defined]
    return Replied(replied.number, _convert(replied.reply, kind))


def _convert(plain: object, kind: Any) -> Any:
    try:
        return msgspec.convert(plain, kind, dec_hook=_typed, str_keys=True)
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        raise ProtocolError from error


def _plain(value: object) -> str:
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent")


def _typed(kind: Any, plain: Any) -> object:
    if kind is Path:
        return Path(plain)
    # The only other type that msgspec leaves to us is `Facts`.
    return kind({name: _fact(value) for name, value in dict(plain).items()})


def _fact(plain: object) -> Fact:
    """Decodes one fact. Free text is refused, so that none can get into a receipt."""
    if isinstance(plain, dict):
        return msgspec.convert(plain, Anchor) if "file" in plain else msgspec.convert(plain, OpaqueId)
    if not isinstance(plain, str):
        return plain if plain is None or isinstance(plain, bool) else msgspec.convert(plain, int)
    kinds = (kind for kind in vars(evidence).values() if isinstance(kind, type) and issubclass(kind, StrEnum))
    return next((code for kind in kinds for code in kind if code == plain), None) or datetime.fromisoformat(
        plain
    )
