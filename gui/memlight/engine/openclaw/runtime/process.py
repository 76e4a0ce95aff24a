"""The one place that starts a child: an argument list, a clean environment, its own group, a deadline."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.disk import MAX_OUTPUT_BYTES
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.files.environment import child_environment
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job


class ProcessResult(Struct, frozen=True):
    code: int | None  # None: it gave its answer and then had to be stopped
    stdout: str
    stderr: str


def _end_group(child: subprocess.Popen[bytes]) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
        os.killpg(child.pid, signal.SIGTERM)
        child.wait(3)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def run(
    command: Sequence[str],
    env: Mapping[str, str],
    folder: Path,
    job: Job,
    *,
    seconds: float,
    answered: Callable[[bytes], bool],
    grace: float,
) -> ProcessResult:
    """Runs a child. Once a stream has `answered`, it gets `grace` seconds to leave by itself."""
    job.stop_if_cancelled()
    try:
        child = subprocess.Popen(
            command,
            env=child_environment(env),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise CheckUnavailable(Reason.OPENCLAW_FAILED, f"{command[0]}: {error.strerror}") from error
    except ValueError as error:
        message = _("A variable or an argument for OpenClaw holds a character that no program can be given.")
        raise CheckUnavailable(Reason.SETTING_NOT_UNDERSTOOD, message) from error

    output = (bytearray(), bytearray())
    deadline, has_answer = time.monotonic() + seconds, False
    with child, selectors.DefaultSelector() as selector:
        try:
            for stream, buffer in zip((child.stdout, child.stderr), output, strict=True):
                selector.register(stream or -1, selectors.EVENT_READ, buffer)
            while time.monotonic() < deadline:
                job.stop_if_cancelled()
                # Asked before reading: a grandchild can keep the pipes open after the child has gone.
                exited = child.poll() is not None
                ready = selector.select(0 if exited else 0.05)
                if exited and not ready:
                    break
                for key, _events in ready:
                    if chunk := os.read(key.fd, 2**20):
                        key.data.extend(chunk)
                    else:
                        selector.unregister(key.fileobj)
                    if len(key.data) > MAX_OUTPUT_BYTES:
                        raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD, _("It printed far too much."))
                    if not has_answer and answered(bytes(key.data[-1_000_000:])):
                        deadline, has_answer = time.monotonic() + grace, True
            code = child.poll()
        finally:
            _end_group(child)
    if code is None and not has_answer:
        raise CheckUnavailable(
            Reason.TIMED_OUT, _("It was stopped after {seconds:.0f} seconds.", seconds=seconds)
        )
    return ProcessResult(code, *(buffer.decode("utf-8", "replace") for buffer in output))
