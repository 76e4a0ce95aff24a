"""Notes an unexpected error without its message, which could hold a user's text or path."""

import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from memlight import __version__
from memlight.files.environment import user_folders
from memlight.files.paths import read_bytes
from memlight.files.private import write_private

_MOST_BYTES = 64_000


def describe(error: BaseException) -> str:
    lines = [f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} Memlight {__version__}: {type(error).__qualname__}"]
    for frame, line in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if module.partition(".")[0] == "memlight":
            lines.append(f"  {module}:{line} in {frame.f_code.co_name}")
    return "\n".join(lines) + "\n"


def log_path() -> Path:
    return user_folders()[1] / "errors.log"


def note(error: BaseException) -> None:
    log, earlier = log_path(), b""
    with suppress(OSError):
        earlier = read_bytes(log)[-_MOST_BYTES:]
    with suppress(OSError):  # a full disk must not turn one error into two
        write_private(log, earlier + describe(error).encode())
