"""Where a file that the agent wrote lies, and whether anything brings it back to the agent from there."""

import os
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.tools import NOTE_ENDINGS
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, is_dated
from memlight.engine.openclaw.memory.startup import startup_names
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.files.paths import is_file, real

_IN_SANDBOX = "/workspace/"


class WrittenFile(Struct, frozen=True):
    name: str  # relative to the workspace, if it lies there
    is_read: bool  # loaded or indexed
    is_copy: bool = False  # in a sandbox's copy of the workspace

    @property
    def is_note(self) -> bool:
        return self.name.lower().endswith(NOTE_ENDINGS)

    @property
    def is_meant_as_memory(self) -> bool:
        """Whether its name marks it as memory. Agents keep other files under memory/ too."""
        is_copy_of_memory = os.path.basename(self.name) == MEMORY or is_dated(self.name)
        under_notes = self.name.lower().startswith((f"{NOTES_FOLDER}/", f"{NOTES_FOLDER}.", "memories"))
        return self.is_read or is_copy_of_memory or (under_notes and self.is_note)


def place_of(agent: Agent, written: str, begun_in: str, indexed: Container[str]) -> WrittenFile:
    """Resolves a written path. `begun_in` is the session's folder, which a move leaves stale."""
    written = written.removeprefix("@").replace("\0", "")
    workspace = agent.workspace
    if agent.sandboxed and written.startswith(_IN_SANDBOX):
        written = written.removeprefix(_IN_SANDBOX)
    if written.startswith("~/"):
        written = str(agent.profile.home / written[2:])
    if not os.path.isabs(written) and begun_in:
        if Path(begun_in).is_relative_to(agent.profile.state_dir / "sandboxes"):
            return WrittenFile(written, is_read=False, is_copy=True)
        if is_file(Path(begun_in, written)) and not is_file(workspace / written):
            written = os.path.join(begun_in, written)
    path = Path(os.path.normpath(workspace / written))
    name = os.path.relpath(real(path.parent) / path.name, real(workspace))
    if path.is_relative_to(workspace):
        name = str(path.relative_to(workspace))
    is_note = name.startswith(f"{NOTES_FOLDER}/") and name.endswith(".md")
    is_read = is_note or name in startup_names(agent.release) or name in indexed
    return WrittenFile(str(path) if name.startswith("../") else name, is_read)
