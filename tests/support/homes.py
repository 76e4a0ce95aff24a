"""Throw-away home folders with real OpenClaw in them, talking to loopback only."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.cache import FOLDER
from tests.support.openclaw import install

TOKEN = "test-gateway-token-5c1e"
MEMORY = "# Memory\n\n- The studio opens at nine.\n- Invoices go out on Fridays.\n"

IS_MAC = sys.platform == "darwin"
# A Mac's disk takes no name that is not UTF-8. There, the odd one is an accent that stands apart.
ODD_NAME = "cafe\u0301" if IS_MAC else os.fsdecode(b"caf\xe9")
OWN_FOLDERS = (
    ("Library/Application Support/memlight",) * 2 if IS_MAC else (".config/memlight", ".local/share/memlight")
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers_on(port):
    """Whether a gateway is ready there."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(f"http://127.0.0.1:{port}/readyz", timeout=5).close()
    except OSError as error:
        getattr(error, "close", lambda: None)()
        return False
    return True


def merge(base, extra):
    """Merges deeply; None removes a key."""
    for key, value in extra.items():
        if isinstance(value, dict):
            merge(base.setdefault(key, {}), value)
        elif value is None:
            base.pop(key, None)
        else:
            base[key] = value
    return base


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@contextmanager
def durable_folder():
    """Not under the temp folder, where a workspace rightly gets STORAGE_NOT_DURABLE."""
    (FOLDER / "homes").mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=FOLDER / "homes")).resolve()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Home:
    """Its config is the least that works, for the variations that start no program. See `onboard`."""

    def __init__(self, folder, provider=None, release=install.NEWEST):
        self.folder, self.provider, self.release = folder, provider, release
        self.state = folder / ".openclaw"
        self.config_path = self.state / "openclaw.json"
        self.workspace = self.state / "workspace"
        self.port = free_port()
        self.gateway = None
        self.templates = {}
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(folder),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{folder / 'bin'}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "OPENCLAW_NO_AUTO_UPDATE": "1",
            "OPENCLAW_DISABLE_BONJOUR": "1",
            "NODE_COMPILE_CACHE": str(FOLDER / "compiled"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        self.config = {}
        self.configure(self._base_config(provider.url if provider else "http://127.0.0.1:9/v1"))
        self.workspace.mkdir(parents=True, exist_ok=True)

    def _base_config(self, url):
        model = {"id": "m", "name": "m", "contextWindow": 400_000, "maxTokens": 1000}
        chat = {"baseUrl": url, "apiKey": "k", "api": "openai-completions", "models": [model]}
        config = {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": TOKEN},
            },
            "update": {"checkOnStart": False},
            "discovery": {"mdns": {"mode": "off"}},
            "logging": {"file": str(self.folder / "openclaw.log")},
            "models": {"providers": {"standin": chat}},
            "agents": {"defaults": {"model": {"primary": "standin/m"}, "skipBootstrap": True}},
        }
        if self.release == install.NEWEST:
            config["models"]["catalogRefresh"] = {"enabled": False}
        elif self.release != "2026.3.24":
            config["models"]["pricing"] = {"enabled": False}
        return merge(config, self._search_config(url))

    def _search_config(self, url):
        provider = "openai" if self.release == "2026.3.24" else "openai-compatible"
        search = {"provider": provider, "model": "words", "remote": {"baseUrl": url, "apiKey": "k"}}
        if self.release == install.NEWEST:
            return {"memory": {"search": search}}
        return {"agents": {"defaults": {"memorySearch": search}}}

    def configure(self, extra):
        write(self.config_path, json.dumps(merge(self.config, extra), indent=2) + "\n")
        return self

    def onboard(self):
        """Day one: what OpenClaw's own onboarding makes of a home that only keeps it off the network."""
        quiet = {key: self.config[key] for key in ("update", "discovery", "logging", "models")}
        self.config = {}
        self.configure(merge(quiet, {"models": {"providers": None}})).workspace.rmdir()
        answers = {
            "mode": "local",
            "auth-choice": "custom-api-key",
            "custom-base-url": self.provider.url,
            "custom-provider-id": "standin",
            "custom-model-id": "m",
            "custom-api-key": "k",
            "gateway-bind": "loopback",
            "gateway-port": self.port,
            "gateway-auth": "token",
            "gateway-token": TOKEN,
        }
        skipped = ("daemon", "channels", "skills", "search", "health", "ui")
        self.with_openclaw().openclaw(
            *("onboard", "--non-interactive", "--accept-risk"),
            *(f"--{name}={value}" for name, value in answers.items()),
            *(f"--skip-{part}" for part in skipped),
        )
        self.config = json.loads(self.config_path.read_text())
        self.templates = {path.name: path.read_text() for path in self.workspace.glob("*.md")}
        # Onboarding guesses the size of a custom model, and long test files would be compacted.
        self.config["models"]["providers"]["standin"]["models"][0]["contextWindow"] = 400_000
        return self.configure({})

    def in_use(self):
        """Later: the first conversation has ended by deleting BOOTSTRAP.md, and search has a provider."""
        (self.workspace / "BOOTSTRAP.md").unlink()
        return self.configure(self._search_config(self.provider.url))

    def add_agent(self, name, **settings):
        """Returns its workspace: a small MEMORY.md, and what stays of the files that onboarding wrote."""
        workspace = self.folder / "agents" / name / "workspace"
        for file in self.templates.keys() - {"BOOTSTRAP.md"}:
            write(workspace / file, self.templates[file])
        write(workspace / "MEMORY.md", MEMORY)
        entry = {"workspace": str(workspace), **settings}
        self.configure({"agents": {"ownership": "explicit", "entries": {name: entry}}})
        return workspace

    def with_openclaw(self):
        """Puts a wrapper on PATH, as real installs do."""
        words = shlex.join([str(install.NODE), str(install.package(self.release) / "openclaw.mjs")])
        write(self.folder / "bin" / "openclaw", f'#!/bin/sh\nexec {words} "$@"\n').chmod(0o755)
        return self

    def openclaw(self, *arguments, check=True):
        done = subprocess.run(
            [self.folder / "bin" / "openclaw", *arguments],
            env=self.env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def start_gateway(self):
        assert self.release != "2026.3.24", "this release's gateway cannot be kept off the network"
        with open(self.folder / "gateway.log", "ab") as log:
            self.gateway = subprocess.Popen(
                [self.folder / "bin" / "openclaw", "gateway", "run"],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + 240
        while self.gateway.poll() is None and time.monotonic() < deadline:
            if answers_on(self.port):
                return self
            time.sleep(0.3)
        self.stop_gateway()
        raise AssertionError((self.folder / "gateway.log").read_text())

    def stop_gateway(self, *, at_once=False):
        gateway, self.gateway = self.gateway, None
        for ending in (signal.SIGTERM, signal.SIGKILL)[at_once:] if gateway else ():
            with suppress(ProcessLookupError):
                os.killpg(gateway.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                gateway.wait(20)

    def services(self):
        from memlight.desk.vault import Vault
        from memlight.engine.services import Services
        from memlight.engine.store.store import Store

        return Services(self.env, Store(*(self.folder / name for name in OWN_FOLDERS)), Vault())

    def target(self, agent="main", **more):
        from memlight.model.target import Target

        return Target(self.state, agent, **more)
