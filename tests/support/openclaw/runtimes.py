"""Real OpenClaw on its other runtimes, with stand-ins for the programs that would leave this machine."""

import json
import os
import shlex
import sys
from pathlib import Path

from tests.support.cache import OUTER_ENVIRONMENT
from tests.support.homes import write
from tests.support.openclaw import install

CLAUDE_MODEL, OPENAI_MODEL = "anthropic/claude-opus-5", "openai/gpt-6-astra"
CODEX_PLUGIN = "@openclaw/codex@2026.9.5"


def runtime(name):
    return {"agentRuntime": {"id": name}}


class StandIn:
    """Puts a program on the home's PATH, and tells what OpenClaw sent to it."""

    def __init__(self, home, name):
        self.path, self._log = home.folder / "bin" / name, write(home.folder / f"{name}.jsonl", "")
        script = Path(__file__).with_name("stand_in_programs.py")
        words = shlex.join([sys.executable, "-I", "-S", str(script), name, str(self._log)])
        write(self.path, f'#!/bin/sh\nexec {words} "$@"\n').chmod(0o755)

    def take(self):
        """Every text that it has been sent since the last call."""
        lines = self._log.read_bytes().splitlines()
        write(self._log, "")
        return "\n".join(text for line in lines for text in _texts(json.loads(line)))


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def install_codex(home):
    """OpenClaw runs this plugin only when it has fetched it itself, so npm's settings are lent to it."""
    usual = home.env
    lent = {
        name: value
        for name, value in OUTER_ENVIRONMENT.items()
        if name.lower().startswith(("npm_config_", "node_extra_ca", "ssl_cert", "https_proxy"))
    }
    outer = Path(OUTER_ENVIRONMENT["HOME"])
    npm = {"npm_config_userconfig": str(outer / ".npmrc"), "npm_config_cache": str(outer / ".npm")}
    home.env = npm | lent | usual | {"PATH": f"{install.NODE.parent}{os.pathsep}{usual['PATH']}"}
    try:
        home.openclaw("plugins", "install", f"npm:{CODEX_PLUGIN}", "--pin")
    finally:
        home.env = usual
    home.config = json.loads(home.config_path.read_text())
    codex = StandIn(home, "codex")
    settings = {
        "appServer": {"command": str(codex.path)},
        "discovery": {"enabled": False},
        "sessionCatalog": {"enabled": False},
    }
    home.configure({"plugins": {"entries": {"codex": {"config": settings}}}})
    return codex
