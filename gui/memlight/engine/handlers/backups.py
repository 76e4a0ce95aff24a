"""Handles the requests about backups. The archive itself is the desk's, which may be another machine."""

from memlight.api.backups import BackupListing, ListForBackup, ReadForBackup, SendBackup
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.memory.backup_listing import backup_listing, read_page
from memlight.model.work import Job


@handles(ListForBackup)
def _list(state: EngineState, request: ListForBackup, job: Job) -> BackupListing:
    return backup_listing(
        AgentSnapshot(state.services, request.target), job, seeks_secrets=request.seeks_secrets
    )


@handles(ReadForBackup)
def _read(state: EngineState, request: ReadForBackup, job: Job) -> tuple[bytes | None, ...]:
    return tuple(read_page(AgentSnapshot(state.services, request.target).workspace, request.names))


@handles(SendBackup)
def _receive(state: EngineState, request: SendBackup, job: Job) -> int:
    if request.handle is None:
        return state.uploads.put(request.part)
    state.uploads.get(request.handle).files.update(request.part.files)
    return request.handle
