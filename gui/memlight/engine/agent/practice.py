"""Sample agents with typical faults, in a home folder of their own."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import msgspec

from memlight.bundled import RESOURCES
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw import sample_setup
from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.discovery.profiles import find_profiles
from memlight.engine.openclaw.discovery.program import search_folders
from memlight.engine.services import Services
from memlight.engine.store.store import Store
from memlight.files.paths import is_absent
from memlight.files.private import make_private_folder, write_private
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.work import Refused

_SAMPLES = RESOURCES / "practice"


class _Sample(msgspec.Struct, frozen=True):
    id: str
    name: str
    files: dict[str, str]  # each file under the agent's folder, and the resource that it is a copy of
    workspace: str = "workspace"
    encodings: dict[str, str] = {}
    settings: dict[str, Any] = {}  # for a current release


class _Practice(Services, frozen=True):
    pass


def is_practice(services: Services) -> bool:
    return isinstance(services, _Practice)


def _folder(services: Services) -> Path:
    data = services.store.data_dir
    return data.parent if is_practice(services) else data / "practice"


def end_practice(services: Services) -> None:
    """Takes the real services or the practice ones."""
    try:
        if not is_absent(folder := _folder(services)):
            shutil.rmtree(folder)
    except OSError as error:
        message = _("The practice folder {path} could not be removed: {cause}.")
        raise Refused(message.format(path=folder, cause=error.strerror or error)) from error


def practice_services(services: Services) -> Services:
    """The services for practice. No key, profile or gateway of the real set-up is passed on."""
    folder = _folder(services)
    environ = {
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "PATH": os.pathsep.join(map(str, search_folders(services.environ))),
        "LANG": "C.UTF-8",
    }
    return _Practice(environ, Store(folder / "config", folder / "data"), services.vault, services.patience)


def start_practice(services: Services) -> Services:
    chosen = services.store.settings.load()
    real = Installation(services.environ, find_profiles(services.environ)[0], chosen.program)
    end_practice(services)
    folder, practice = _folder(services), practice_services(services)
    try:
        make_private_folder(folder / "tmp")
        practice.store.settings.set(
            program=str(real.program.path) if real.program else None, theme=chosen.theme
        )
        _build(practice, folder / "home")
    except OSError as error:
        message = _("The practice agents could not be made in {path}: {cause}.")
        raise Refused(message.format(path=folder, cause=error.strerror)) from error
    return practice


def _build(practice: Services, home: Path) -> None:
    samples = msgspec.json.decode((_SAMPLES / "agents.json").read_bytes(), type=list[_Sample])
    entries = {}
    for sample in samples:
        for name, resource in sample.files.items():
            text = (_SAMPLES / resource).read_text("utf-8")
            path = home / sample.id / name
            make_private_folder(path.parent)
            path.write_bytes(text.encode(sample.encodings.get(name, "utf-8")))
        make_private_folder(home / sample.id / sample.workspace)
        name = _("Practice: {fault}", fault=_(sample.name))
        entries[sample.id] = {
            "name": name,
            "workspace": f"~/{sample.id}/{sample.workspace}",
            **sample.settings,
        }
    state = home / sample_setup.STATE
    installation = practice.agent(Target(state, samples[0].id)).installation
    config = sample_setup.config(installation.release, entries, home)
    write_private(state / sample_setup.CONFIG, json.dumps(config, indent=2).encode())
    for sample in () if installation.program else samples:
        snapshot = AgentSnapshot(practice, Target(state, sample.id))
        sample_setup.write_stand_in_index(snapshot.agent, snapshot.notes)
