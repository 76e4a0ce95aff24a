"""Handles the requests about other machines."""

import shutil
import sys
from contextlib import suppress

from memlight.api.machines import FindMachineHints, LeaveMachine, MachineHint
from memlight.bundled import PACKAGE
from memlight.engine.handlers.state import EngineState, handles
from memlight.engine.openclaw.agent.elsewhere import leads_in
from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.discovery.profiles import find_profiles
from memlight.files.paths import is_folder
from memlight.model.work import Job


@handles(FindMachineHints)
def _find_leads(state: EngineState, request: FindMachineHints, job: Job) -> tuple[MachineHint, ...]:
    environ = state.services.environ
    profiles = find_profiles(environ, state.services.store.settings.load().state_dirs)
    return tuple(lead for each in profiles for lead in leads_in(Installation(environ, each).config, each.env))


@handles(LeaveMachine)
def _leave(state: EngineState, request: LeaveMachine, job: Job) -> None:
    # Nothing may be written to these folders while they go.
    sys.dont_write_bytecode = True
    if state.watcher:
        state.watcher.stop()
    store = state.services.store
    folders = [store.config_dir, store.data_dir] if request.history else []
    # A Memlight that the owner installed there is not ours to remove.
    if request.program and PACKAGE.parents[1].parts[-2:] == ("memlight", "engines"):
        folders.append(PACKAGE.parents[1])
    for folder in filter(is_folder, folders):
        shutil.rmtree(folder)
        if folder.parent.name == "memlight":
            with suppress(OSError):
                folder.parent.rmdir()
