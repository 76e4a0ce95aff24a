"""The engine on another machine, whose connection can be cut at any moment."""

import os
import threading
from typing import Any, BinaryIO, NoReturn

from msgspec import structs

from memlight.api import wire
from memlight.api.events import Notice
from memlight.api.repairs import ApplyRepair, ApplyUndo
from memlight.api.request import Request
from memlight.engine.check.layers.workspace import file_system_of
from memlight.engine.openclaw.discovery.profiles import find_profiles
from memlight.engine.server import Server, run
from memlight.engine.services import Services
from memlight.engine.store.pending_results import PendingResults
from memlight.engine.store.store import Store
from memlight.files.paths import is_file, real, small_text
from memlight.model.clock import use_offsets
from memlight.model.language import _
from memlight.model.work import Job

# The first answer waits this long for an earlier engine's last words. After that, they come when they come.
_TELLING_SECONDS = 10.0


def _lasting(services: Services, *, in_container: bool) -> Services:
    """In a container, moves the store into OpenClaw's folder, which outlives the container."""
    if not in_container and any(map(is_file, ("/.dockerenv", "/run/.containerenv"))):
        in_container = (
            file_system_of(real(services.store.data_dir), small_text("/proc/self/mounts")) == "overlay"
        )
    if not in_container:
        return services
    profiles = find_profiles(services.environ)
    folder = min(profiles, key=lambda profile: not profile.exists).state_dir / "memlight"
    return structs.replace(services, store=Store(folder / "config", folder / "data"))


def _ending(request: Request[Any], answer: wire.Answer | None) -> str:
    is_repair = isinstance(request, ApplyRepair)
    match answer:
        case wire.Replied() if is_repair:
            ending = _("The change was made all the same. “Undo last repair” takes it back.")
        case wire.Replied():
            ending = _("The repair was taken back all the same.")
        case wire.Stopped():
            ending = _("Nothing was changed.")
        case wire.Declined():
            ending = answer.cause
        case _:
            ending = _("Memlight was stopped there too. “Undo last repair” shows what is in place.")
    if is_repair:
        return _("The connection was lost during a repair. {ending}", ending=ending)
    return _("The connection was lost during an undo. {ending}", ending=ending)


class RemoteServer(Server):
    def __init__(self, output: BinaryIO, *, in_container: bool) -> None:
        super().__init__(output, lambda services: _lasting(services, in_container=in_container))
        self.heartbeat_seconds = wire.REMOTE_HEARTBEAT_SECONDS
        self._pending = PendingResults(self.services.store.data_dir)
        self._unheard: dict[int, str] = {}
        self._has_told = False

    def _receive(self, message: wire.ToEngine) -> None:
        if isinstance(message, wire.OwnerClock):
            use_offsets(message.offsets)
            return
        if not self._has_told:
            self._has_told = True
            teller = threading.Thread(target=self._tell, args=(self._pending.names(),), daemon=True)
            teller.start()
            teller.join(_TELLING_SECONDS)
        if not isinstance(message, wire.Acknowledged):
            super()._receive(message)
        elif name := self._unheard.pop(message.number, None):
            self._pending.forget(name)

    def _tell(self, names: list[str]) -> None:
        for sentence in filter(None, map(self._pending.take, names)):
            self._send(Notice(sentence))

    def _answer(self, number: int, request: Request[Any], job: Job) -> bytes:
        if not isinstance(request, ApplyRepair | ApplyUndo):
            return super()._answer(number, request, job)
        name = self._unheard[number] = self._pending.new_name()
        with self._pending.under_way(name, _ending(request, None)) as note:
            line = super()._answer(number, request, job)
            note(_ending(request, wire.decode(line, wire.Answer)))
        return line


def main(mark: str, place: str) -> NoReturn:
    """Serves requests. `mark` tells the desk where the shell's output ends and the engine's begins."""

    def greet(output: BinaryIO) -> RemoteServer:
        server = RemoteServer(output, in_container=place == "container")
        os.dup2(1, 2)  # to nowhere: nobody reads it from now on, and a full pipe would stop us
        output.write(f"\n{mark} ready\n".encode())
        output.flush()
        return server

    run(greet)
