"""A model of our own on loopback. It makes the tool calls that it was given and nothing else, for free."""

import json
import secrets
import socket
import threading
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import urlsplit

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import as_list, as_text, dig, load_config
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.model.language import _
from memlight.model.steps import CLEARING_TEXT
from memlight.model.vocabulary import Reason

PROVIDER = "memlight-local"
MODEL = f"{PROVIDER}/scripted"
HARMLESS_REQUEST = "This is a check by Memlight. Reply with OK and use no tool."
Call = tuple[str, dict[str, Any]]


def provider_settings(port: int, key: str) -> dict[str, Any]:
    model = {"id": "scripted", "name": "Memlight", "contextWindow": 4_000_000, "maxTokens": 1000}
    return {
        "baseUrl": f"http://127.0.0.1:{port}/v1",
        "apiKey": key,
        "api": "openai-completions",
        "models": [model],
    }


def add_to_config(draft: ConfigDraft, agent: Agent) -> None:
    """Adds our model to the user's config, since a gateway takes no other."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        draft.set(
            ("models", "providers", PROVIDER), provider_settings(free.getsockname()[1], secrets.token_hex(16))
        )
    for scope in (agent.member.keys, ("agents", "defaults")):
        if agent.config.get(*scope, "modelPolicy", "allow"):
            draft.append((*scope, "modelPolicy", "allow"), MODEL)
            return
    if agent.config.get("agents", "defaults", "models"):
        draft.set(("agents", "defaults", "models", MODEL), {})


def clearing_calls(name: str) -> list[Call]:
    """The tool calls that drop a trust record: OpenClaw's tool must delete what it last wrote."""
    return [
        ("write", {"path": name, "content": CLEARING_TEXT.decode()}),
        ("apply_patch", {"input": f"*** Begin Patch\n*** Delete File: {name}\n*** End Patch"}),
    ]


def may_clear(agent: Agent) -> bool:
    """Whether the agent's own settings, which a gateway uses, allow those tool calls."""
    return all(agent.may_use(tool) for tool, _arguments in clearing_calls(""))


def clears_elsewhere(agent: Agent) -> bool:
    """Whether a gateway would make those calls in a sandbox, or with another runtime's tools."""
    return bool(agent.other_runtime) or agent.setting("sandbox", "mode") not in (None, "off")


def _text(message: Any) -> str:
    content = dig(message, "content")
    return (
        content if isinstance(content, str) else "".join(dig(part, "text") or "" for part in as_list(content))
    )


class ScriptedModel(HTTPServer):
    def __init__(self, calls: Sequence[Call] = (), port: int = 0, key: str = "") -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.key = key or secrets.token_hex(16)
        self.settings = provider_settings(self.server_address[1], self.key)
        self.results: list[str] = []
        self.messages: list[str] = []  # in the user's role, of the last request
        self.offered: set[str] | None = None
        self.lacks_tool = False
        self._calls = calls

    def server_bind(self) -> None:
        # HTTPServer's own would look the host's name up.
        TCPServer.server_bind(self)

    def __enter__(self) -> "ScriptedModel":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Prints nothing: the turn fails and says why, and a traceback could hold memory text."""

    def reply(self, request: Any) -> dict[str, Any]:
        self.offered = offered = {dig(tool, "function", "name") for tool in as_list(dig(request, "tools"))}
        self.messages = [_text(message) for message in request["messages"] if message["role"] == "user"]
        results = [_text(message) for message in request["messages"] if message["role"] == "tool"]
        self.results = max(results, self.results, key=len)
        self.lacks_tool |= not self.results and any(name not in offered for name, _arguments in self._calls)
        if self.lacks_tool or len(self.results) >= len(self._calls):
            return {"delta": {"role": "assistant", "content": "OK"}, "finish_reason": "stop"}
        name, arguments = self._calls[len(self.results)]
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call{len(self.results)}", "type": "function", "function": function}
        return {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}


def configured_model(agent: Agent, calls: Sequence[Call] = ()) -> ScriptedModel:
    """Our model, at the address that `add_to_config` gave it."""
    settings = load_config(agent.profile).get("models", "providers", PROVIDER)
    if not (port := urlsplit(as_text(dig(settings, "baseUrl"))).port):
        raise CheckUnavailable(Reason.GATEWAY_LOST, _("The gateway has started since the preview was made."))
    try:
        return ScriptedModel(calls, port, settings["apiKey"])
    except OSError as error:
        raise CheckUnavailable(Reason.OPENCLAW_FAILED, f"127.0.0.1:{port}: {error.strerror}") from error


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        if not secrets.compare_digest(self.headers.get("Authorization", ""), f"Bearer {self.server.key}"):
            self.send_error(401)
            return
        choice = self.server.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        event = json.dumps({"id": "memlight", "model": "scripted", "choices": [{"index": 0, **choice}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {event}\n\ndata: [DONE]\n\n".encode())
