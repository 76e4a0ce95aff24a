"""Connects to OpenClaw for one piece of work, and clears up what earlier work left."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import structs

from memlight.engine.agent import canary
from memlight.engine.agent.agent_list import token_name
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.openclaw.runtime.transport import reach
from memlight.files import notices
from memlight.files.notices import UnusableFile
from memlight.files.paths import is_absent, is_folder
from memlight.files.private import (
    DamagedFile,
    locked,
    make_private_folder,
    read_private,
    set_aside,
    write_private,
)
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

_TURN_SECONDS = 120
_SEED_BYTES = 32


def _unavailable(cause: BaseException | None, sentence: str) -> CheckUnavailable:
    full = isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT)
    return CheckUnavailable(Reason.DISK_FULL if full else Reason.FILE_UNREADABLE, sentence)


@contextmanager
def _using(folder: Path) -> Iterator[None]:
    """Stops the check if Memlight cannot note in this folder what it must clear up afterwards."""
    try:
        yield
    except OSError as error:
        raise _unavailable(error, notices.unwritable(folder, error)) from error


class _SessionStore:
    """Keeps the gateway's credentials and the names of test sessions in Memlight's store."""

    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._snapshot = snapshot

    def kept_token(self) -> str | None:
        return self._snapshot.services.vault.secret(token_name(self._snapshot.target))

    def device_seed(self) -> bytes:
        store = self._snapshot.services.store
        with _using(store.data_dir):
            path = store.profile_folder(self._snapshot.target) / "device"
            with suppress(DamagedFile):
                if (seed := read_private(path)) and len(seed) == _SEED_BYTES:
                    return seed
            if not is_absent(path):
                store.notices.add(notices.damaged(path, set_aside(path)))
            write_private(path, seed := os.urandom(_SEED_BYTES))
        return seed

    def opened(self, session: str) -> None:
        self._snapshot.kept.leftovers.update(
            lambda left: structs.replace(left, sessions=(*left.sessions, session))
        )

    def closed(self, session: str) -> None:
        self._snapshot.kept.leftovers.update(
            lambda left: structs.replace(
                left, sessions=tuple(other for other in left.sessions if other != session)
            )
        )


@contextmanager
def command_line(snapshot: AgentSnapshot, job: Job) -> Iterator[CommandLine]:
    """Opens OpenClaw's command line, one at a time for each profile, as its local runs demand."""
    services = snapshot.services
    deadline = time.monotonic() + _TURN_SECONDS * services.patience
    with ExitStack() as held:
        with _using(services.store.data_dir):
            folder = services.store.profile_folder(snapshot.target)
            while True:
                try:
                    held.enter_context(locked(folder / "asking.lock", wait=False))
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise CheckUnavailable(Reason.BUSY) from None
                    job.sleep(0.2)
            scratch = folder / "scratch"
            if is_folder(scratch):
                shutil.rmtree(scratch, ignore_errors=True)
            elif not is_absent(scratch):
                set_aside(scratch)
            make_private_folder(scratch)
        try:
            yield CommandLine(snapshot.agent.installation, scratch, services.patience)
        except UnusableFile as error:
            raise _unavailable(error.__cause__, str(error)) from error


@contextmanager
def runtime_for(snapshot: AgentSnapshot, job: Job) -> Iterator[Runtime]:
    keeper = _SessionStore(snapshot)
    with command_line(snapshot, job) as commands:
        # The file goes first, as that needs no OpenClaw.
        canary.remove_file(snapshot)
        with closing(reach(snapshot.agent, commands, keeper, keeper, job)) as runtime:
            left = snapshot.kept.leftovers.load()
            if left.sessions or left.canary:
                job.step(_("Clearing up after an earlier check"))
            for session in left.sessions:
                if runtime.forget(session, job):
                    keeper.closed(session)
            canary.remove(snapshot, runtime, job)
            yield runtime
