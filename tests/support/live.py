"""An agent on real OpenClaw, and the truth about it, learned without any of Memlight's code."""

import json
import os
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

from msgspec import structs
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from memlight.api.checks import Check, EstimateCheck
from memlight.api.events import Notice
from memlight.api.repairs import ApplyRepair, ApplyUndo, BeginRepair, BeginUndo
from memlight.model.plan import Choices
from memlight.model.vocabulary import Depth
from memlight.model.work import Refused
from tests.support.client import LocalClient
from tests.support.homes import MEMORY, TOKEN, write
from tests.support.openclaw import install
from tests.support.openclaw.provider import scripted


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return value


def tree(folder):
    """Every name and byte under a folder."""
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else path.is_file() and path.read_bytes()
        for path in sorted(folder.rglob("*"))
    }


class Rpc:
    def __init__(self, home, *, is_owner=True):
        self._frames = []
        self._open = ExitStack()
        self._socket = self._open.enter_context(
            connect(f"ws://127.0.0.1:{home.port}", max_size=None, proxy=None)
        )
        try:
            self._socket.recv(60)
            client = {"id": "cli", "mode": "cli", "version": "1", "platform": "linux"}
            scopes = ["operator.read", "operator.write", *["operator.admin"] * is_owner]
            self(
                "connect",
                minProtocol=4,
                maxProtocol=4,
                role="operator",
                scopes=scopes,
                client=client,
                auth={"token": TOKEN},
            )
        except BaseException:
            self.close()
            raise

    def close(self):
        self._open.close()

    def __call__(self, method, /, **params):
        name = os.urandom(8).hex()
        self._socket.send(json.dumps({"type": "req", "id": name, "method": method, "params": params}))
        frame = self._first(lambda frame, body: frame.get("id") == name and body.get("status") != "accepted")
        assert frame["ok"], frame
        return frame["payload"]

    def await_answer(self, run):
        ends = [("chat", run, state) for state in ("final", "error", "aborted")]
        frame = self._first(
            lambda frame, body: (frame.get("event"), body.get("runId"), body.get("state")) in ends
        )
        assert frame["payload"]["state"] == "final", frame

    def _first(self, wanted):
        while not (found := [each for each in self._frames if wanted(each, each.get("payload") or {})]):
            self._frames.append(json.loads(self._socket.recv(180)))
        return found[0]


def rpc(home, method, /, **params):
    with closing(Rpc(home)) as call:
        return call(method, **params)


def settle(home):
    """Waits until a running gateway has taken in the agents and groups as the config file has them."""

    def groups(config):
        return config.get("channels", {}).get("telegram", {}).get("groups")

    def applied():
        with suppress(OSError, AssertionError, WebSocketException):
            seen = rpc(home, "config.get")
            written = json.loads(home.config_path.read_text())
            return (
                seen["parsed"]["agents"] == written["agents"]
                and groups(seen["parsed"]) == groups(written)
                and seen["configRevisionHash"] == seen["appliedConfigHash"]
            )

    if home.gateway and home.release == install.NEWEST:  # older ones do not tell
        eventually(applied)


class LiveAgent:
    def __init__(self, home, name="main", *, with_memory=True):
        self.home, self.name, self.provider = home, name, home.provider
        self.workspace = home.workspace if name == "main" else home.add_agent(name)
        self.memory, self._events = self.workspace / "MEMORY.md", []
        if with_memory:
            self.write("MEMORY.md", MEMORY)
            self.write("memory/harbour.md", "# Harbour\n\nThe ferry leaves from pier seven.\n")
        self.services, self.target = home.services(), home.target(name)
        settle(home)

    def write(self, name, content, *, age=3600):
        """Long enough ago that a gateway has had its chance to index it."""
        path = write(self.workspace / name, content)
        for each in (path, path.parent, self.workspace):
            os.utime(each, (time.time() - age,) * 2)
        return path

    def configure(self, **settings):
        if self.home.release == install.NEWEST:
            self.home.configure({"agents": {"entries": {self.name: settings}}})
        else:
            # The same settings, where older releases keep them for their only agent.
            tools = {"tools": settings.pop("tools")} if "tools" in settings else {}
            search = {"memorySearch": settings.pop("memory")["search"]} if "memory" in settings else {}
            self.home.configure({"agents": {"defaults": settings | search}, **tools})
        settle(self.home)
        return self

    def index(self):
        if self.home.gateway and not (self.home.state / "agents" / self.name / "indexed").exists():
            # A first search builds the index, without the cost of starting OpenClaw again.
            self.search("first")
            write(self.home.state / "agents" / self.name / "indexed", "")
        else:
            self.home.openclaw("memory", "index", "--agent", self.name)
        return self

    def search(self, query):
        """The paths that OpenClaw's own search returns."""
        if self.home.gateway and self.home.release == install.NEWEST:
            answer = rpc(self.home, "memory.search", agentId=self.name, query=query)
        else:
            printed = self.home.openclaw(
                "memory", "search", "--agent", self.name, "--query", query, "--json"
            ).stdout
            answer = json.loads(printed[printed.index("{") :])
        return [hit["path"] for hit in answer["results"]]

    def turn(self, message="Hello", *, model=lambda chat: "Hello.", key=None, is_owner=True):
        """A real turn in a new session. Returns the request that the provider got."""
        key = f"agent:{self.name}:{key or 'dashboard:incognito-' + os.urandom(6).hex()}"
        usual, self.provider.model = self.provider.model, model
        try:
            if self.home.gateway:
                with closing(Rpc(self.home, is_owner=is_owner)) as call:
                    if "incognito" in key:
                        call(
                            "sessions.create", key=key, agentId=self.name, incognito=True, displayName="Test"
                        )
                    call(
                        "agent",
                        sessionKey=key,
                        message=message,
                        deliver=False,
                        idempotencyKey=os.urandom(6).hex(),
                    )
                    if "incognito" in key:
                        call("sessions.delete", key=key)
            else:
                session = (
                    ["--session-id", os.urandom(6).hex()]
                    if self.home.release == "2026.3.24"
                    else ["--session-key", key]
                )
                self.home.openclaw(
                    "agent", "--local", "--agent", self.name, *session, "-m", message, "--json"
                )
        finally:
            self.provider.model = usual
        return self.provider.chats[-1]

    def prompt(self):
        return self.turn().prompt

    def agent_writes(self, content, name="MEMORY.md"):
        self.turn(model=scripted(("write", {"path": name, "content": content})))
        assert (self.workspace / name).read_text() == content
        self.write(name, content)

    def ask(self, request):
        """Of an engine of its own, as each command has."""
        return self._client().ask(request)

    def _client(self):
        self._events.append((client := LocalClient(self.services)).events)
        return client

    def take_notices(self):
        """What Memlight has told about its own files since this was last called."""
        told = [event.sentence for events in self._events for event in events if isinstance(event, Notice)]
        for events in self._events:
            events.clear()
        return (*told, *self.services.store.take_notices())

    def check(self, depth=Depth.RUNTIME, **target):
        return self.ask(Check(structs.replace(self.target, **target), depth))

    def _begin(self, client, action, depth, choices):
        depth = client.ask(EstimateCheck(self.target, depth, action)).depth
        start = client.ask(BeginRepair(self.target, action, depth, choices=Choices(**choices)))
        if start.refusal:
            raise Refused(start.refusal)
        return start

    def preview(self, action, depth=None, **choices):
        return self._begin(self._client(), action, depth, choices).preview

    def begin(self, action, depth=None, **choices):
        """Takes the preview now, and returns the function that says yes to it."""
        start = self._begin(client := self._client(), action, depth, choices)

        def say_yes(*, vouched=True):
            ending = client.ask(ApplyRepair(start.preview.handle, vouched))
            return SimpleNamespace(before=start.before, **structs.asdict(ending))

        return say_yes

    def repair(self, action, depth=None, *, vouched=True, **choices):
        return self.begin(action, depth, **choices)(vouched=vouched)

    def undo(self, *, vouched=True):
        client = self._client()
        client.ask(ApplyUndo(client.ask(BeginUndo(self.target)).preview.handle, vouched))


def trouble(report):
    """The states of the layers that fail or warn, in order."""
    return [finding.state for finding in report.diagnosis.findings if finding.light in ("fail", "warn")]


def told(report):
    return " ".join(sentence for detail in report.details.values() for sentence in detail.sentences)


def offered(report):
    return [action for detail in report.details.values() for action in detail.actions]
