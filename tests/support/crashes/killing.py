"""Kills a real child process before each system call with which it changes the disk."""

import itertools
import os
import signal
import stat
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

from memlight.engine.repair.apply.executor import Executor
from memlight.engine.store.journal import EntryStatus
from memlight.engine.store.store import AgentStore
from memlight.model.steps import CLEARING_TEXT, ClearTrust
from memlight.model.vocabulary import Action
from memlight.model.work import Job

_CHANGING = frozenset(
    {"write", "flush", "replace", "rename", "unlink", "mkdir", "rmdir", "symlink", "link"}
    | {"chmod", "fchmod", "lchown", "setxattr"}
)


def killed_at(number, work):
    """Runs `work` in a child that gets SIGKILL before its `number`th change. False if it got to its end."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # other tests may have left threads
        child = os.fork()
    if child == 0:
        calls = itertools.count(1)

        def watch(_frame, event, function):
            if event == "c_call" and function.__name__ in _CHANGING:
                is_system_call = function.__module__ == "posix" or hasattr(function.__self__, "fileno")
                if is_system_call and next(calls) == number:
                    os.kill(os.getpid(), signal.SIGKILL)

        try:
            os.fsync = lambda _descriptor: None  # A kill cannot tell the difference, and it is slow.
            sys.setprofile(watch)
            work()
            os._exit(0)
        except BaseException:
            sys.setprofile(None)
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL), "the child failed by itself"
    return code != 0


def clear_like_openclaw(step, _job):
    """Does to the file what OpenClaw's tools do."""
    if isinstance(step, ClearTrust):
        with step.path.open("wb") as file:
            file.write(CLEARING_TEXT)
            file.flush()
        step.path.unlink()


def tree(folder):
    """Every name under `folder`, with its mode and its bytes or link target."""
    found = {}
    for path in folder.rglob("*"):
        mode = path.lstat().st_mode
        content = os.readlink(path) if stat.S_ISLNK(mode) else None
        if stat.S_ISREG(mode) and os.access(path, os.R_OK):
            content = path.read_bytes()
        found[str(path.relative_to(folder))] = (mode, content)
    return found


def kill_at_every_step(
    make_steps, check=None, *, phases=("apply", "undo", "recover"), perform=clear_like_openclaw
):
    """Kills each phase at every point, recovers, and returns the number of kills.

    `make_steps(folder)` fills an empty folder and returns the steps, anew for each kill. After recovery
    the folder must be exactly as before the repair or exactly as after it, whichever the journal says.
    `check(folder)` can assert more. The "recover" phase starts from a repair killed at its very end.
    """

    def trial(phase, number, last_of_apply=None):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            folder = root / "user"
            folder.mkdir()
            steps = tuple(make_steps(folder))
            executor = Executor(AgentStore(root / "memlight"), perform)
            before = tree(folder)

            def apply():
                executor.apply(Action.CURATE_MEMORY, steps, Job())

            if phase == "apply":
                killed = killed_at(number, apply)
            elif phase == "undo":
                killed_at(0, apply)
                after = tree(folder)
                killed = killed_at(number, lambda: executor.undo(executor.last(), Job()))
            else:
                assert killed_at(last_of_apply, apply)
                killed = killed_at(number, lambda: executor.recover(Job()))
            cut_short = tree(folder)
            killed_at(0, lambda: executor.recover(Job()))

            where = f"{phase}, killed at {number}"
            statuses = {entry.status for entry in executor.entries()}
            assert not statuses & {EntryStatus.RUNNING, EntryStatus.PARTLY_APPLIED}, where
            assert not list(root.rglob("*.tmp")), where
            in_place = any(
                entry.status is EntryStatus.APPLIED and not entry.undoes for entry in executor.entries()
            )
            if not in_place:
                assert tree(folder) == before, where
            else:
                assert tree(folder) == (after if phase == "undo" else cut_short), where
            assert killed or in_place == (phase == "apply"), where
            if check:
                check(folder)
            return killed, in_place

    kills, last_of_apply = 0, None
    for phase in ("apply", "undo", "recover"):
        # Recovery needs the sweep of "apply" to learn where that ends.
        if phase in phases or (phase == "apply" and "recover" in phases):
            for number in itertools.count(1):
                killed, in_place = trial(phase, number, last_of_apply)
                if not killed:
                    break
                kills += 1
                if phase == "apply" and not in_place:
                    last_of_apply = number
    return kills
