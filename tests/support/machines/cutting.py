"""A far Memlight whose connection is cut just before a repair's nth change to the disk.

The file ~/cut holds that number, and the process id of the desk's ssh.
"""

import itertools
import os
import signal
import sys
import time
from pathlib import Path

from memlight.cli import main
from memlight.engine.repair import procedure, undo
from tests.support.crashes.killing import _CHANGING


def cut_during(work):
    def watched(*arguments, **options):
        calls, (number, ssh) = itertools.count(1), map(int, (Path.home() / "cut").read_text().split())

        def watch(_frame, event, function):
            if event == "c_call" and function.__name__ in _CHANGING:
                is_system_call = function.__module__ == "posix" or hasattr(function.__self__, "fileno")
                if is_system_call and next(calls) == number:
                    os.kill(ssh, signal.SIGKILL)
                    time.sleep(0.1)  # so that the end of its input meets the engine at this very step

        sys.setprofile(watch)
        try:
            return work(*arguments, **options)
        finally:
            sys.setprofile(None)

    return watched


if __name__ == "__main__":
    os.fsync = lambda _descriptor: None  # A cut cannot tell the difference, and it is slow.
    procedure.carry_out, undo.undo = cut_during(procedure.carry_out), cut_during(undo.undo)
    sys.exit(main())
