"""Starting an engine's process. It imports next to nothing, so that the engine is under way at once."""

import subprocess
import sys
from collections.abc import Mapping, Sequence

Process = subprocess.Popen[bytes]


def engine_command(*, practice: bool = False) -> list[str]:
    # -P keeps a module in the working folder from being taken for one of ours.
    entry = [] if getattr(sys, "frozen", False) else ["-P", "-m", "memlight"]
    return [sys.executable, *entry, "--practice-engine" if practice else "--engine"]


def launch(command: Sequence[str], environ: Mapping[str, str] | None = None) -> Process | OSError:
    try:
        # In a session of its own, it outlives whatever ends the window, for as long as it needs to tidy up.
        return subprocess.Popen(
            command,
            env=environ,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        return error
