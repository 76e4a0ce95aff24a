"""The lock file that a gateway keeps while it runs, and leaves behind when it is killed."""

import hashlib
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.plain_json import read_json
from memlight.files.paths import names_in, small_text

_CLOCKS_APART = 60  # seconds, between this computer and a container's virtual machine


class RunningGateway(Struct, frozen=True):
    port: int  # 0 where the lock names none
    alive: bool  # False also for one in a container, whose process has another number here
    state_dir: str = ""  # as the gateway sees it
    started: int | None = None
    written_here: bool = False  # the lock is as old as it says, so it was not copied here
    lock: Path | None = None

    def runs_under_another_number(self) -> bool:
        """Whether its process shows under another id, as a container's does on Linux."""
        numbers = filter(str.isdecimal, names_in(Path("/proc"))) if self.started else ()
        return any(_start_of(int(number)) == self.started for number in numbers)


def can_list_processes() -> bool:
    """Whether /proc exists, which it does not on macOS."""
    return sys.platform != "darwin" and _start_of(os.getpid()) is not None


def _start_on_macos(pid: int) -> int | None:
    import ctypes

    name = (ctypes.c_int * 4)(1, 14, 1, pid)  # kern.proc.pid
    process = (ctypes.c_int64 * 128)()  # a `kinfo_proc`, which begins with the start time
    size = ctypes.c_size_t(ctypes.sizeof(process))
    failed = ctypes.CDLL(None).sysctl(name, 4, process, ctypes.byref(size), None, ctypes.c_size_t(0))
    return None if failed or not size.value else int(process[0])


def _start_of(pid: int) -> int | None:
    """A process's start as OpenClaw notes it: ticks since Linux started, or on macOS a Unix time."""
    if sys.platform == "darwin":
        return _start_on_macos(pid)
    try:
        return int(small_text(f"/proc/{pid}/stat").rpartition(")")[2].split()[19])
    except (ValueError, IndexError):
        return None


def _is_running(pid: int, started: int | None) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    # After a crash or a restart, the number may have gone to another program.
    return started is None or _start_of(pid) in (None, started)


def _number(value: Any, limit: int) -> int | None:
    return value if type(value) is int and 0 < value < limit else None


def _is_as_old_as_it_says(path: Path, created: Any) -> bool:
    try:
        return abs(path.stat().st_ctime - datetime.fromisoformat(created).timestamp()) < _CLOCKS_APART
    except (OSError, ValueError, TypeError, OverflowError):
        return False


def _read(path: Path) -> RunningGateway | None:
    lock = read_json(small_text(path))
    if not isinstance(lock, dict) or lock.get("role", "gateway") != "gateway":
        return None
    pid, started = _number(lock.get("pid"), 2**31), _number(lock.get("startTime"), 2**63)
    if pid is None:
        return None
    folder = lock.get("stateDir")
    return RunningGateway(
        _number(lock.get("port"), 2**16) or 0,
        _is_running(pid, started),
        folder if isinstance(folder, str) and folder.isprintable() else "",
        started,
        _is_as_old_as_it_says(path, lock.get("createdAt")),
        path,
    )


def find_gateway(state_dir: Path, config_path: Path, temporary: Path) -> RunningGateway | None:
    # There is one folder for each user who has run it.
    folders = [state_dir / "tmp" / name for name in names_in(state_dir / "tmp")]
    locks = [lock for folder in folders if (lock := _read(folder / "gateway.state.lock")) and lock.port]
    # Older releases keep their lock with the temporary files, and may leave the port out.
    name = f"gateway.{hashlib.sha256(os.fsencode(config_path)).hexdigest()[:8]}.lock"
    if (older := _read(temporary / f"openclaw-{os.getuid()}" / name)) and older.alive:
        locks.append(older)
    # A container's old lock can look alive too, where it notes no start.
    return max(locks, key=lambda lock: (lock.alive, lock.state_dir == str(state_dir)), default=None)
