"""The files that the hook `bootstrap-extra-files` adds to a gateway's chats, after the usual ones."""

import os
import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.loader import as_dict, as_list, as_text
from memlight.engine.openclaw.disk import MAX_FILES, FileKind, RootFile, root_file
from memlight.engine.openclaw.memory.notes import glob_matcher
from memlight.engine.openclaw.memory.startup import startup_names
from memlight.files.paths import real
from memlight.files.walk import files_under, is_visible

HOOK = "bootstrap-extra-files"


class PassedOver(StrEnum):
    NAME = "name"
    OUTSIDE = "outside"
    ABSENT = "absent"
    REFUSED = "refused"


class ExtraFiles(Struct, frozen=True):
    """Both by their paths from the workspace."""

    loaded: dict[str, RootFile]
    passed_over: dict[str, PassedOver]


def _patterns(agent: Agent) -> list[str]:
    hook = as_dict(agent.config.get("hooks", "internal", "entries", HOOK))
    if False in (hook.get("enabled"), agent.config.get("hooks", "internal", "enabled")):
        return []
    lists = (
        [as_text(each).strip() for each in as_list(hook.get(key))] for key in ("paths", "patterns", "files")
    )
    return next(filter(None, ([each for each in texts if each and "\0" not in each] for texts in lists)), [])


def _matches(workspace: Path, pattern: str) -> Iterator[str]:
    if pattern.startswith("../") or not (wildcard := re.search("[?*{}]", pattern)):
        yield pattern
        return
    root = pattern[: pattern.rfind("/", 0, wildcard.start()) + 1]
    rest = pattern.removeprefix(root)

    def enters(folder: str) -> bool:
        if "**" in rest:
            return is_visible(folder) or "/." in f"/{rest}"
        return folder.count("/") < rest.count("/")

    found = islice(files_under(workspace / root, enters), MAX_FILES)
    yield from (root + name for name, _entry in found if glob_matcher(rest)(name))


def listed_names(agent: Agent) -> list[str]:
    """What the hook's list stands for, less the files that are loaded anyway."""
    workspace, usual = agent.workspace, startup_names(agent.release)
    patterns = (os.path.relpath(workspace / pattern, workspace) for pattern in _patterns(agent))
    names = (name for pattern in patterns for name in _matches(workspace, pattern))
    return [name for name in dict.fromkeys(names) if name not in usual]


def extra_files(agent: Agent) -> ExtraFiles:
    extras = ExtraFiles({}, {})
    for name in listed_names(agent):
        if not real((agent.workspace / name).parent).is_relative_to(real(agent.workspace)):
            extras.passed_over[name] = PassedOver.OUTSIDE
        elif os.path.basename(name) not in startup_names(agent.release):
            extras.passed_over[name] = PassedOver.NAME
        elif (file := root_file(agent.workspace, name, frozenset([name]))).kind is FileKind.ABSENT:
            extras.passed_over[name] = PassedOver.ABSENT
        elif file.kind is FileKind.REGULAR and not file.error:
            extras.loaded[name] = file
        else:
            extras.passed_over[name] = PassedOver.REFUSED
    return extras
