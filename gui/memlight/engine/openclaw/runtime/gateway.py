"""A connection to the gateway on this machine. It never goes anywhere but loopback."""

import base64
import hashlib
import json
import os
import socket
import ssl
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from msgspec import Struct
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from memlight import __version__
from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.disk import MAX_OUTPUT_BYTES
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.plain_json import read_json
from memlight.engine.openclaw.runtime.answers import failure
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

_SCOPES = ("operator.read", "operator.write", "operator.admin")
CALL_SECONDS = 90
_OPEN_SECONDS = 10


class Address(Struct, frozen=True):
    port: int
    auth: dict[str, str]
    certificate: bytes | None = None

    def __repr__(self) -> str:
        return f"Address(port={self.port})"


class Rejected(CheckUnavailable):
    """The gateway answered a call with an error."""

    def __init__(self, error: Any) -> None:
        message = as_text(dig(error, "message"))
        super().__init__(failure(message).reason, message)
        self.code = as_text(dig(error, "details", "code")) or as_text(dig(error, "code"))
        self.starting = dig(error, "code") == "UNAVAILABLE" and dig(error, "retryAfterMs") is not None


def _device(seed: bytes, challenge: Any, token: str) -> dict[str, Any]:
    from nacl.signing import SigningKey

    def encoded(raw: bytes) -> str:
        return base64.urlsafe_b64encode(raw).decode().rstrip("=")

    key = SigningKey(seed)
    public = bytes(key.verify_key)
    name, signed_at, nonce = hashlib.sha256(public).hexdigest(), dig(challenge, "ts"), dig(challenge, "nonce")
    signed = f"v3|{name}|cli|cli|operator|{','.join(_SCOPES)}|{signed_at}|{token}|{nonce}|{sys.platform}|"
    signature = encoded(key.sign(signed.encode()).signature)
    return {
        "id": name,
        "publicKey": encoded(public),
        "signature": signature,
        "signedAt": signed_at,
        "nonce": nonce,
    }


def _open_socket(address: Address, held: ExitStack) -> ClientConnection:
    context = None
    if address.certificate:
        # The certificate is compared whole below, so its signer, name and dates do not matter.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        # Given a socket, the library cannot follow a redirect to anywhere else.
        line = held.enter_context(socket.create_connection(("127.0.0.1", address.port), _OPEN_SECONDS))
        line.settimeout(None)
        opened = held.enter_context(
            connect(
                f"{'wss' if context else 'ws'}://127.0.0.1:{address.port}",
                sock=line,
                ssl=context,
                proxy=None,
                max_size=MAX_OUTPUT_BYTES,
                open_timeout=_OPEN_SECONDS,
                close_timeout=1,
                ping_interval=None,
            )
        )
    except ConnectionRefusedError:
        raise
    except (OSError, ValueError, WebSocketException) as error:
        message = _("What listens on port {port} did not answer as a gateway does.")
        raise CheckUnavailable(Reason.GATEWAY_LOST, message.format(port=address.port)) from error
    if isinstance(opened.socket, ssl.SSLSocket) and opened.socket.getpeercert(True) != address.certificate:
        message = _(
            "The certificate on port {port} is not the gateway’s. If you replaced it, restart the gateway."
        )
        raise CheckUnavailable(Reason.GATEWAY_LOST, message.format(port=address.port))
    return opened


class GatewayConnection:
    def __init__(self, address: Address, job: Job, patience: float, device_seed: bytes | None = None) -> None:
        """Raises ConnectionRefusedError when nothing listens."""
        self._patience = patience
        self._frames: list[Any] = []
        self._open = ExitStack()
        try:
            self._socket = _open_socket(address, self._open)
            self.hello = self._greet(address, job, device_seed)
        except BaseException:
            self.close()
            raise

    def _greet(self, address: Address, job: Job, device_seed: bytes | None) -> Any:
        challenge = self.event(job, "connect.challenge", lambda payload: True, seconds=20)
        client = {"id": "cli", "mode": "cli", "version": __version__, "platform": sys.platform}
        greeting: dict[str, Any] = {"role": "operator", "scopes": _SCOPES, "minProtocol": 4, "maxProtocol": 4}
        greeting |= {"client": {**client, "displayName": "Memlight"}, "auth": address.auth}
        if device_seed:
            greeting["device"] = _device(device_seed, challenge, address.auth.get("token", ""))
        try:
            hello = self.call(job, "connect", **greeting)
        except Rejected as error:
            if error.starting:
                raise CheckUnavailable(Reason.GATEWAY_LOST, str(error)) from error
            if error.code.startswith(("AUTH_TOKEN", "AUTH_PASSWORD", "AUTH_REQUIRED", "AUTH_UNAUTHORIZED")):
                raise CheckUnavailable(Reason.TOKEN_NEEDED, error.code) from error
            reason = (
                Reason.VERSION_NOT_UNDERSTOOD if error.code == "PROTOCOL_MISMATCH" else Reason.GATEWAY_REFUSED
            )
            raise CheckUnavailable(reason, str(error)) from error
        if "operator.admin" not in as_list(dig(hello, "auth", "scopes")):
            raise CheckUnavailable(Reason.GATEWAY_REFUSED)
        return hello

    def close(self) -> None:
        self._open.close()

    def call(self, job: Job, method: str, /, **params: Any) -> Any:
        name = os.urandom(8).hex()
        try:
            self._socket.send(json.dumps({"type": "req", "id": name, "method": method, "params": params}))
        except (OSError, WebSocketException) as error:
            raise CheckUnavailable(Reason.GATEWAY_LOST, str(error)) from error
        reply = self._wait(job, lambda frame: dig(frame, "id") == name, CALL_SECONDS)
        if reply.get("ok") is not True:
            raise Rejected(reply.get("error"))
        return reply.get("payload")

    def event(self, job: Job, name: str, wanted: Callable[[Any], bool], seconds: float = CALL_SECONDS) -> Any:
        frame = self._wait(
            job, lambda frame: dig(frame, "event") == name and wanted(frame.get("payload")), seconds
        )
        return frame.get("payload")

    def _wait(self, job: Job, wanted: Callable[[Any], bool], seconds: float) -> Any:
        for frame in self._frames:
            if wanted(frame):
                return frame
        deadline = time.monotonic() + seconds * self._patience
        while time.monotonic() < deadline:
            job.stop_if_cancelled()
            try:
                frame = read_json(self._socket.recv(0.1))
            except TimeoutError:
                continue
            except (OSError, WebSocketException) as error:
                raise CheckUnavailable(Reason.GATEWAY_LOST, str(error)) from error
            if not isinstance(frame, dict):
                raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD)
            if wanted(frame):
                return frame
            # An event can overtake the reply that announces it. Those of the user's own chats are not kept.
            if "memlight" in str(dig(frame, "payload", "sessionKey") or dig(frame, "payload", "job", "name")):
                self._frames.append(frame)
        raise CheckUnavailable(Reason.TIMED_OUT)
