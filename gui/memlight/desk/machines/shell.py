"""A plain `sh` on a machine, which takes the steps of resources/far/steps.sh through one pipe."""

import os
import selectors
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from memlight.bundled import RESOURCES
from memlight.desk.machines import causes
from memlight.desk.machines.causes import ConnectionFailed, FailureKind
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.ssh_prompts import PromptKind, SshPrompt, SshPrompts
from memlight.files.environment import child_environment
from memlight.files.paths import read_bytes
from memlight.model.language import _
from memlight.model.work import Job

SILENT_SECONDS = 60.0
_BANNER_SECONDS = 2.0  # a login that goes on sooner was not waiting for what its banner asks
_TICK_SECONDS = 0.1
_MOST_CHATTER = 2**20
_MOST_COMPLAINTS = 2**13

Asker = Callable[[SshPrompt], object]


def _environment(environ: Mapping[str, str]) -> dict[str, str]:
    """The Finder leaves Homebrew off the PATH, and a ProxyCommand is likely to come from there."""
    env = child_environment(environ)
    if sys.platform == "darwin":
        env["PATH"] = f"{env.get('PATH', os.defpath)}:/opt/homebrew/bin:/usr/local/bin"
    return env


class Shell:
    """A shell on a machine. With no `ask`, a login that prompts fails. End with `abandon` or `hand_over`."""

    def __init__(self, machine: Machine, environ: Mapping[str, str], job: Job, ask: Asker | None) -> None:
        command = machine.shell_command(may_ask=ask is not None)
        self.mark = os.urandom(12).hex()
        self._machine, self._job, self._ask = machine, job, ask
        self._heard, self._complaints, self._chatter = b"", b"", 0
        self._step = "login"
        self._shows_banner = False
        self._asking = SshPrompts() if ask and machine.host else None
        # A jump host's ssh is not given our options, but it does get these.
        variables = self._asking.variables if self._asking else {"SSH_ASKPASS_REQUIRE": "never"}
        try:
            # In a session of its own it has no terminal to ask at, and outlives the window to tidy up.
            self._process = subprocess.Popen(
                command,
                env=_environment(environ) | variables,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            self._stop_asking()
            raise ConnectionFailed(
                _("The program {name} could not be started: {cause}.", name=command[0], cause=error.strerror),
                FailureKind.LASTING,
            ) from None
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._in, self._out, self._errors = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._in, False)

    def arrive(self) -> None:
        """Signs in, switches the user and enters the container, as far as the machine has these."""
        self._teach()
        self._stop_asking()
        self._shows_banner = False
        for step, name in (("become", self._machine.account), ("enter", self._machine.container)):
            if name:
                self.take(step, name)
                self._teach()

    def _teach(self) -> None:
        steps = read_bytes(RESOURCES / "far" / "steps.sh")
        self.exchange(b"mark=%s\n%s\nsay ready\n" % (self.mark.encode(), steps))

    def take(self, step: str, *words: str) -> str:
        self._step, self._complaints = step.partition("_")[0], b""
        # Half a line, from a connection that was cut, is then a syntax error and no shorter command.
        return self.exchange(f"{{ {shlex.join([step, *words])}; }}\n".encode())

    def exchange(self, data: bytes = b"") -> str:
        """Sends this, and returns the next answer."""
        unsent, silent = memoryview(data), 0.0
        with selectors.DefaultSelector() as selector:
            for source in (self._out, self._errors, *([self._asking.questions] if self._asking else [])):
                selector.register(source, selectors.EVENT_READ)
            if unsent:
                selector.register(self._in, selectors.EVENT_WRITE)
            while (answer := self._answer()) is None:
                self._job.stop_if_cancelled()
                began = time.monotonic()
                ready = [key.fd for key, _events in selector.select(_TICK_SECONDS)]
                is_asked = self._shows_banner or (self._asking and self._asking.is_waiting)
                silent = 0.0 if self._in in ready or is_asked else silent + time.monotonic() - began
                self._mind_silence(silent)
                if self._in in ready and not (unsent := self._write(unsent)):
                    selector.unregister(self._in)
                if self._errors in ready and not self._read_complaints():
                    selector.unregister(self._errors)
                if self._asking and self._ask and self._asking.questions in ready:
                    for question in self._asking.take():
                        self._ask(question)
                if self._out in ready:
                    self._read()
        if answer.startswith("failed "):
            raise self._failure(answer.removeprefix("failed "))
        return answer

    def _mind_silence(self, seconds: float) -> None:
        is_signing_in = self._step == "login" and self._machine.host
        banner = causes.sign_in_banner(self._complaints.decode(errors="replace")) if is_signing_in else ""
        if banner and self._ask and seconds > _BANNER_SECONDS:
            self._shows_banner = True
            self._ask(SshPrompt(PromptKind.ELSEWHERE, banner, lambda answer: None))
        elif seconds > SILENT_SECONDS:
            raise causes.of_silence(self._machine, banner)

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._in, unsent[: 2**16]) :]
        except BlockingIOError:
            return unsent
        except OSError:  # it has ended, and what it printed says why
            return unsent[:0]

    def _read(self) -> None:
        if not (chunk := os.read(self._out, 2**16)):
            raise self._failure(self._step)
        self._heard += chunk
        self._chatter += len(chunk)
        if self._chatter > _MOST_CHATTER:
            message = _("{name} prints far too much when Memlight signs in.")
            raise ConnectionFailed(message.format(name=self._machine.name), FailureKind.LASTING)

    def _read_complaints(self) -> bool:
        chunk = os.read(self._errors, 2**16)
        self._complaints = (self._complaints + chunk)[-_MOST_COMPLAINTS:]
        return bool(chunk)

    def _answer(self) -> str | None:
        _before, found, rest = self._heard.partition(f"\n{self.mark} ".encode())
        answer, is_whole, after = rest.partition(b"\n")
        if not (found and is_whole):
            return None
        self._heard = after
        return answer[:500].decode(errors="replace")

    def _failure(self, failure: str) -> ConnectionFailed:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)  # for its last words
        os.set_blocking(self._errors, False)
        with suppress(OSError):
            self._read_complaints()
        complaints = self._complaints.decode(errors="replace")
        if self._machine.host and (failure == "login" or self._process.returncode == 255):
            return causes.of_ssh(self._machine, complaints, could_ask=self._ask is not None)
        return causes.of_step(self._machine, failure, complaints)

    def _stop_asking(self) -> None:
        if self._asking:
            self._asking.close()
            self._asking = None

    def hand_over(self) -> subprocess.Popen[bytes]:
        """Gives up the process, once an engine has taken the shell's place."""
        os.set_blocking(self._in, True)
        return self._process

    def abandon(self) -> None:
        if self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for pipe in self._pipes:
            pipe.close()
        self._process.wait()
        self._stop_asking()
