"""What the free check of one agent depends on, and whether any of it has changed."""

from collections.abc import Iterator
from pathlib import Path

from memlight.engine.agent.snapshot import CANARY
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.writes import WriteWatcher
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.extra_files import listed_names
from memlight.engine.openclaw.memory.index import Index, read_index
from memlight.engine.openclaw.memory.markers import marker_places
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.startup import startup_names
from memlight.engine.openclaw.memory.trust import DATABASE, WorkspaceState, read_workspace_state
from memlight.engine.services import Services
from memlight.engine.text.encoding import TEXT_ENDINGS
from memlight.files.paths import is_file, is_folder, is_link, names_in, real
from memlight.files.stamps import Stamp, stamp
from memlight.files.walk import files_under, is_visible
from memlight.model.target import Target

_MOST_FOLDERS = 2000


def _is_note(name: str) -> bool:
    return name.lower().endswith((*TEXT_ENDINGS, ".icloud")) and not name.startswith(".#")


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if is_folder(folder))


class AgentWatch:
    """Tells whether an agent's files or rows have changed. Its own looks never count as a change."""

    def __init__(self, services: Services, target: Target) -> None:
        self._services, self._target = services, target
        self.folders: set[str] = set()  # each is watched by itself, never with what is under it
        self.files: dict[str, Stamp] = {}
        self.databases: set[str] = set()
        self._note_folders: set[str] = set()
        self._awaited: set[str] = set()
        self._config: set[Path] = set()
        self._database_stamps: list[Stamp] = []
        self._rows: tuple[Index | None, WorkspaceState | None] = (None, None)
        self._writes = WriteWatcher()
        self.files_changed()
        self.databases_written()
        self.rows_changed()

    def _await(self, path: Path) -> None:
        """Notices the path come and go, even while its folder does not exist."""
        for each in {real(path.parent) / path.name, real(path)}:
            folder = _nearest_folder(each.parent)
            self.folders.add(str(folder))
            self._awaited.update(map(str, (each, *each.parents)))

    def _root_matters(self, name: str) -> bool:
        return name in self._startup or name.lower().lstrip(".").startswith(("memor", "notes."))

    def _walk(self, root: Path) -> Iterator[str]:
        def visited(folder: str, error: OSError | None) -> None:
            if not error:
                self._note_folders.add(str(root / folder))

        found = files_under(
            root, lambda each: is_visible(each) and len(self._note_folders) < _MOST_FOLDERS, visited
        )
        return (entry.path for _name, entry in found if _is_note(entry.name) or entry.is_symlink())

    def _snapshot(self, agent: Agent) -> Iterator[str]:
        self._workspace = workspace = real(agent.workspace)
        self._startup = startup_names(agent.release)
        # While the settings cannot be read, the files that they last included still matter.
        earlier = self._config if agent.problem else ()
        self._config = {agent.profile.config_path, *agent.config.files, *earlier}
        if agent.problem:
            state = agent.profile.config_path.parent
            self._config |= {state / name for name in names_in(state) if name.endswith((".json", ".json5"))}
        gateway = agent.profile.gateway()
        lock = [gateway.lock] if gateway and gateway.alive and gateway.lock else []  # it goes at a clean stop
        at_startup = [*(workspace / name for name in listed_names(agent)), *marker_places(agent)]
        for path in (*self._config, *agent.profile.variable_files, *lock, *at_startup):
            self._await(path)
            yield str(path)
        self._await(agent.workspace)
        self._await(workspace / NOTES_FOLDER)
        for name in filter(self._root_matters, names_in(workspace)):
            if name != NOTES_FOLDER or is_link(workspace / name):
                yield str(workspace / name)
        extra = [expand(written, agent.profile.home, workspace) for written, _pattern in agent.extra_paths]
        for root in (workspace / NOTES_FOLDER, *extra):
            self._await(root)
            if is_file(root):
                yield str(root)
            elif not is_link(root):
                yield from self._walk(real(root))
        self.folders |= self._note_folders

    def files_changed(self) -> bool:
        self._agent = agent = self._services.agent(self._target)
        self.folders, self._note_folders, self._awaited = set(), set(), set()
        files = {path: stamp(path) for path in self._snapshot(agent)}
        files.pop(str(self._workspace / CANARY), None)
        self.databases = set()
        for path in (agent.index_path, agent.profile.state_dir / DATABASE):
            self._await(path)
            self.databases |= {str(real(path)), f"{real(path)}-wal"}
        before, self.files = self.files, files
        return files != before

    def concerns_files(self, path: str) -> bool:
        folder, _slash, name = path.rpartition("/")
        if path in self.databases:
            return False
        if folder in self._note_folders:
            return _is_note(name) or path in self.files or path in self.folders or is_folder(path)
        return path in self._awaited or (folder == str(self._workspace) and self._root_matters(name))

    def databases_written(self) -> bool:
        # Reading a database can create an empty log beside it, and touch its owner.
        stamps = [stamp(path) for path in sorted(self.databases)]
        now: list[Stamp] = [(*each[:3], 0) if each and each[1] else None for each in stamps]
        before, self._database_stamps = self._database_stamps, now
        return now != before

    def rows_changed(self) -> bool:
        """Whether the index or a trust record has changed, or a save in a chat has gone wrong."""
        index = attempt(read_index, self._agent)
        state = attempt(read_workspace_state, self._agent, self._workspace)
        if isinstance(index, Index):
            index.hashes.pop(CANARY, None)
            index.sizes.clear()
        before = self._rows
        self._rows = (
            None if isinstance(index, CheckUnavailable) else index,
            None if isinstance(state, CheckUnavailable) else state,
        )
        reads_chats = self._services.store.agent(self._target).switches.load().read_chats
        return (reads_chats and self._writes.went_wrong(self._agent)) or self._rows != before
