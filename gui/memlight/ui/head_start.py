"""The first agent's check, begun before Qt is loaded so that the first screen already has its lights."""

import threading
from contextlib import suppress

from msgspec import Struct

from memlight.checks.overview import Overview, overview
from memlight.checks.report import Report
from memlight.checks.runner import check
from memlight.checks.services import Services
from memlight.model.vocabulary import Depth
from memlight.model.work import Job

_ALONE_SECONDS = 0.15
# Past this, the window opens without lights rather than keep the operator waiting.
_PATIENCE_SECONDS = 0.25


class FirstLook(Struct, frozen=True):
    overview: Overview
    report: Report


class HeadStart:
    def __init__(self, services: Services) -> None:
        self._look: FirstLook | None = None
        self._thread = threading.Thread(target=self._take, args=(services,), daemon=True)
        self._thread.start()
        # Side by side, the two threads would hand the interpreter back and forth at every file.
        self._thread.join(_ALONE_SECONDS)

    def _take(self, services: Services) -> None:
        with suppress(Exception):  # the window's own check meets the same trouble, and reports it
            found = overview(services)
            if first := next((entry for profile in found.profiles for entry in profile.agents), None):
                self._look = FirstLook(found, check(services, first.target, Depth.FILES, Job()))

    def result(self) -> FirstLook | None:
        self._thread.join(_PATIENCE_SECONDS)
        return self._look
