"""A connection to the gateway that outlasts its restart, and the wait for it to take in new settings."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memlight.engine.openclaw.config.loader import INCLUDE, dig, load_config, parse
from memlight.engine.openclaw.discovery.profiles import Profile
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.gateway import GatewayConnection
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

_RELOAD_SECONDS = 30
_ASKING_SECONDS = 60
_RESTART_SECONDS = 180
_DEFERRAL_SECONDS = 300  # a busy gateway puts a restart off for at most this long
_WHY = "Memlight changed a setting"


def _same_settings(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return INCLUDE in ours or (
            ours.keys() == theirs.keys() and all(_same_settings(ours[k], theirs[k]) for k in ours)
        )
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_same_settings, ours, theirs))
    return bool(ours == theirs) or "REDACTED" in str(theirs)


def _lags(seen: Any) -> bool:
    return bool(dig(seen, "configRevisionHash") != dig(seen, "appliedConfigHash"))


class GatewayLink:
    def __init__(self, connect: Callable[[Job], GatewayConnection], patience: float, job: Job) -> None:
        self._connect, self._patience = connect, patience
        self.connection = connect(job)

    def poll(self, done: Callable[[], bool], seconds: float, job: Job) -> bool:
        deadline = time.monotonic() + seconds * self._patience
        while not done():
            if time.monotonic() > deadline:
                return False
            job.sleep(0.25)
        return True

    def reconnect(self, job: Job) -> bool:
        self.connection.close()
        with suppress(ConnectionRefusedError, CheckUnavailable):
            self.connection = self._connect(job)
            return True
        return False

    def settings_lag(self, job: Job) -> bool:
        return _lags(self.connection.call(job, "config.get"))

    @property
    def _boot(self) -> Any:
        return dig(self.connection.hello, "server", "bootId")

    def _ask_for_restart(self, old_boot: Any, job: Job) -> bool:
        """Returns whether it is put off. A gateway that is starting or reloading has to be asked again."""
        answer: Any = None

        def is_asked() -> bool:
            nonlocal answer
            answer = attempt(self.connection.call, job, "gateway.restart.request", reason=_WHY)
            if not isinstance(answer, CheckUnavailable):
                return True
            job.sleep(3)  # it limits the rate of such requests
            return self.reconnect(job) and self._boot != old_boot

        self.poll(is_asked, _ASKING_SECONDS, job)
        return dig(answer, "preflight", "safe") is False

    def apply_settings(self, profile: Profile, job: Job, *, restart: bool) -> bool:
        """Returns whether that took a restart."""
        on_disk = [parse(path, raw) for path, raw in load_config(profile).files.items()][:1]
        old_boot = self._boot

        def applied() -> bool:
            seen = attempt(self.connection.call, job, "config.get")
            if isinstance(seen, CheckUnavailable):
                self.reconnect(job)
                return False
            return all(_same_settings(root, dig(seen, "parsed")) for root in on_disk) and not _lags(seen)

        def restarted() -> bool:
            return applied() and self._boot != old_boot

        # The gateway notices a change only after a pause of its own.
        job.sleep(1)
        if not restart and self.poll(applied, _RELOAD_SECONDS, job):
            return False
        is_busy = self._ask_for_restart(old_boot, job)
        if is_busy:
            job.step(_("Waiting for the agent to finish its work, for up to five minutes"))
        if not self.poll(restarted, _RESTART_SECONDS + _DEFERRAL_SECONDS * is_busy, job):
            raise CheckUnavailable(
                Reason.GATEWAY_LOST, _("The gateway did not come back with the new settings.")
            )
        return True
