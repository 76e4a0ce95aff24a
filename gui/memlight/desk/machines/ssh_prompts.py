"""What ssh asks while it signs in. Answers pass through a pipe, and are written nowhere."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from memlight.bundled import RESOURCES


class PromptKind(Enum):
    TRUST = auto()  # in a host that is new
    CONSENT = auto()
    PASSPHRASE = auto()
    SECRET = auto()  # a password, or whatever else the host asks for
    ELSEWHERE = auto()  # the host waits for a sign-in at the link in its banner
    NOTHING = auto()  # it only tells something, such as to touch a security key


class SshPrompt(NamedTuple):
    wanted: PromptKind
    prompt: str  # ssh's own words
    answer: Callable[[str], None]  # "yes" gives trust or consent. To refuse, cancel the connection.
    asker: str = ""  # each login has its own ssh, and so has a jump host

    @property
    def host(self) -> str:
        """The host whose key is new, which may be a jump host."""
        return self.prompt.partition("'")[2].partition("'")[0].partition(" ")[0]

    @property
    def fingerprint(self) -> str | None:
        found = re.search(r"\b(SHA256:[\w+/]+|MD5:[0-9a-f:]+)", self.prompt)
        return found[0] if found else None


def _wanted(hint: str, prompt: str) -> PromptKind:
    if hint in ("none", "confirm"):
        return PromptKind.NOTHING if hint == "none" else PromptKind.CONSENT
    # A host words some prompts itself, but ssh puts "(user@host)" before those.
    if prompt.startswith("The authenticity of host"):
        return PromptKind.TRUST
    if prompt.startswith("Enter passphrase for"):
        return PromptKind.PASSPHRASE
    return PromptKind.CONSENT if "(yes/no" in prompt and not prompt.startswith("(") else PromptKind.SECRET


class SshPrompts:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="memlight-")
        self._lock = threading.Lock()
        self._heard = b""
        self._is_open = True
        self.is_waiting = False
        self.questions, self._answers = self._pipe("question"), self._pipe("answer")
        self.variables = {
            "SSH_ASKPASS": str(RESOURCES / "far" / "askpass"),
            "SSH_ASKPASS_REQUIRE": "force",
            "MEMLIGHT_ASKING": self._folder,
        }

    def _pipe(self, name: str) -> int:
        os.mkfifo(path := os.path.join(self._folder, name), 0o600)
        return os.open(path, os.O_RDWR | os.O_NONBLOCK)

    def take(self) -> Iterator[SshPrompt]:
        """Reads the waiting prompts. Call it once `questions` is readable."""
        self._heard += os.read(self.questions, 2**16)
        while self._heard.count(b"\0") >= 3:
            asker, hint, words, self._heard = self._heard.split(b"\0", 3)
            prompt = words.decode(errors="replace").strip()
            wanted = _wanted(hint.decode(errors="replace"), prompt)
            self.is_waiting = wanted is not PromptKind.NOTHING
            yield SshPrompt(wanted, prompt, self._answer, asker.decode(errors="replace"))

    def _answer(self, text: str) -> None:
        with self._lock, suppress(OSError):
            if self._is_open and self.is_waiting:
                self.is_waiting = False
                os.write(self._answers, text.partition("\n")[0].encode(errors="replace") + b"\n")

    def close(self) -> None:
        with self._lock:
            self._is_open = False
            os.close(self.questions)
            os.close(self._answers)
        shutil.rmtree(self._folder, ignore_errors=True)
