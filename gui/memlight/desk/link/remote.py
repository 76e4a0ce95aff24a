"""The link to an engine on another machine. Nothing that comes from there is trusted."""

import os
import threading
import time
from collections.abc import Mapping
from typing import Any

from memlight.api import wire
from memlight.api.repairs import ApplyRepair, ApplyUndo
from memlight.api.request import Request
from memlight.desk.keyrings import KeyProblem
from memlight.desk.link.child import EngineFailure, EngineLink, EngineProcess, News
from memlight.desk.link.launch import Process
from memlight.desk.machines.causes import ConnectionFailed, FailureKind
from memlight.desk.machines.engine_start import start_engine
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.shell import Asker
from memlight.desk.vault import Vault
from memlight.model.clock import local_offsets
from memlight.model.language import _
from memlight.model.work import Cancelled, Job, Refused

MOST_UNASKED_BYTES = 2**16
_MOST_WAITING_NEWS = 50
_MOST_SECRETS_AT_ONCE = 16


class _MachineVault(Vault):
    """Gives a machine only the secrets that were kept for it, whichever names it asks for."""

    def __init__(self, vault: Vault, machine: Machine) -> None:
        super().__init__()
        self._vault, self._group = vault, machine.secrets

    def secret(self, name: str) -> str | None:
        return self._vault.secret(f"{self._group}:{name}")

    def keep_secret(self, name: str, value: str, group: str = "") -> KeyProblem | None:
        return self._vault.keep_secret(f"{self._group}:{name}", value, self._group)


class _FarConnection(EngineProcess):
    def __init__(self, vault: Vault) -> None:
        super().__init__(vault)
        self._secrets = threading.Semaphore(_MOST_SECRETS_AT_ONCE)
        self.outbox.put(wire.OwnerClock(local_offsets()))

    def news_in(self, message: wire.FromEngine, size: int) -> News | None:
        if size > MOST_UNASKED_BYTES and not isinstance(message, wire.Replied):
            raise wire.ProtocolError
        if isinstance(message, wire.Answer) and isinstance(
            self.calls.get(message.number), ApplyRepair | ApplyUndo
        ):
            self.outbox.put(wire.Acknowledged(message.number))
        return super().news_in(message, size)

    def want_secret(self, wanted: wire.SecretWanted) -> None:
        if not self._secrets.acquire(blocking=False):
            raise wire.ProtocolError
        super().want_secret(wanted)

    def give_secret(self, wanted: wire.SecretWanted) -> None:
        try:
            super().give_secret(wanted)
        finally:
            self._secrets.release()


class RemoteLink(EngineLink):
    """A link that connects on demand. It asks the owner things only after `attend`."""

    _connection_class = _FarConnection

    def __init__(self, machine: Machine, vault: Vault, environ: Mapping[str, str] | None = None) -> None:
        super().__init__((), _MachineVault(vault, machine), environ)
        self.machine = machine
        self.is_connected = False
        self.failure: ConnectionFailed | None = None  # of the latest try
        self._job = Job()
        self._ask: Asker | None = None

    @property
    def needs_owner(self) -> bool:
        """Whether calls fail at once, leaving the machine alone, until the owner attends."""
        return self.failure is not None and self.failure.trouble is not FailureKind.PASSING

    @property
    def is_attended(self) -> bool:
        """Whether the next connection may ask the owner."""
        return self._ask is not None

    def attend(self, job: Job, ask: Asker | None) -> None:
        """Lets the next connection ask. `ask` and the steps of `job` are called on another thread."""
        self._job, self._ask, self.failure = job, ask, None

    def close(self) -> None:
        self._job.cancel()
        super().close()

    def _start(self) -> Process:
        job, ask = self._job, self._ask
        try:
            if self.failure and self.needs_owner:
                raise self.failure
            process = start_engine(self.machine, self.environ or os.environ, job, ask)
        except Cancelled:
            raise EngineFailure(_("Memlight is not connected to {name}.", name=self.machine.name)) from None
        except (Refused, OSError) as cause:
            self.failure = (
                cause
                if isinstance(cause, ConnectionFailed)
                else ConnectionFailed(str(cause), FailureKind.LASTING)
            )
            raise EngineFailure(str(cause)) from None
        finally:
            if self._job is job:
                self._job, self._ask = Job(), None
        self.is_connected, self.failure = True, None
        return process

    def _why_lost(self, cause: str, calls: Mapping[int, Request[Any]]) -> str:
        if not self.is_connected:
            return cause
        self.is_connected = False
        sentence = _("The connection to {name} was lost. {cause}", name=self.machine.name, cause=cause)
        if any(isinstance(request, ApplyRepair | ApplyUndo) for request in calls.values()):
            promise = _("The change is finished or taken back there, and the next connection tells which.")
            return f"{sentence} {promise}"
        return sentence

    def _tell(self, news: News) -> None:
        # A flood then waits in the pipe, and not in our memory.
        while self.news.qsize() > _MOST_WAITING_NEWS and self._connection and not self._connection.is_closed:
            time.sleep(0.05)
        super()._tell(news)
