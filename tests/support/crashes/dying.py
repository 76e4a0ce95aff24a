"""A desk and its engine, as two real processes, one of which is killed in the middle of a repair.

Run with VICTIM and NUMBER, it prints the engine's process id, and then "whole" if the repair
made fewer than NUMBER changes to the disk.
"""

import itertools
import os
import signal
import sys
import time

from memlight.api.agents import FindAgent
from memlight.api.repairs import ApplyRepair, BeginRepair
from memlight.engine import server
from memlight.engine.repair.apply.executor import Executor
from memlight.model.vocabulary import Action
from tests.support.client import LostEngine, child
from tests.support.crashes.killing import _CHANGING


def engine(victim, number):
    calls, apply, desk = itertools.count(1), Executor.apply, os.getppid()

    def watch(_frame, event, function):
        if event == "c_call" and function.__name__ in _CHANGING:
            is_system_call = function.__module__ == "posix" or hasattr(function.__self__, "fileno")
            if is_system_call and next(calls) == number:
                os.kill(os.getpid() if victim == "engine" else desk, signal.SIGKILL)
                time.sleep(0.05)  # so that the end of its input meets the engine at this very step

    def watched(*arguments):
        sys.setprofile(watch)
        try:
            return apply(*arguments)
        finally:
            sys.setprofile(None)

    os.fsync = lambda _descriptor: None  # A kill cannot tell the difference, and it is slow.
    Executor.apply = watched
    server.main()


def desk(victim, number):
    with child(None, [sys.executable, "-m", __spec__.name, victim, number, "engine"]) as client:
        preview = client.ask(BeginRepair(client.ask(FindAgent()), Action.MIGRATE_WORKSPACE)).preview
        print(client.link.pid, flush=True)
        try:
            client.ask(ApplyRepair(preview.handle, vouched=True))
            print("whole")
        except LostEngine:
            client.ask(FindAgent())  # starts the next engine, which settles what was cut short


if __name__ == "__main__":
    if sys.argv[3:]:
        engine(sys.argv[1], int(sys.argv[2]))
    desk(*sys.argv[1:])
