"""A second process that checks the first agent while this one loads Qt.

Python loads one module at a time, and the engine takes half as long to load as Qt does. No Qt.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from memlight.ui.looks import Glance

# Past this, the window opens without lights rather than keep the operator waiting.
PATIENCE_SECONDS = 0.25


class Scout:
    def __init__(self) -> None:
        # -P keeps a module in the working folder from being taken for one of ours.
        entry = [] if getattr(sys, "frozen", False) else ["-P", "-m", "memlight"]
        self._child: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._child = subprocess.Popen(
                [sys.executable, *entry, "--scout"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

    def glance(self, patience: float = PATIENCE_SECONDS) -> Glance | None:
        """None after any trouble: the window's own check meets the same, and reports it."""
        if self._child is None:
            return None
        try:
            found = pickle.loads(self._child.communicate(timeout=patience)[0])
        except subprocess.TimeoutExpired:
            self._child.kill()  # safe at any moment, as it stores nothing
            # On a drive that does not answer, even a killed process can take long to end.
            threading.Thread(target=self._child.communicate, daemon=True).start()
            return None
        except Exception:  # what is no pickle can fail in any way
            return None
        return found if isinstance(found, Glance) else None


def report_back() -> int:
    """The second process's whole work."""
    from memlight.engine.services import Services
    from memlight.ui.first_look import glance

    with open(1, "wb", closefd=False) as answer:
        pickle.dump(glance(Services.for_this_user()), answer)
    os._exit(0)  # the window waits for this, and there is nothing to tidy
