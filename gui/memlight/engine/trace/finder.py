"""Lists every file in which a memory of this agent's could be, and finds words in them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memlight.api.memory import Match
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.openclaw.disk import MAX_FILES
from memlight.engine.openclaw.memory.candidates import (
    holds_memory,
    other_agents_folders,
    other_memory_folders,
    workspaces_in_use,
)
from memlight.engine.openclaw.memory.generated import is_report, template_lines
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, copied_day, is_dated
from memlight.engine.openclaw.memory.startup import startup_names
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.services import Services
from memlight.engine.text.encoding import TEXT_ENDINGS
from memlight.engine.trace.file_search import FileName, FileSearch, RankedMatches
from memlight.files.paths import is_file, is_folder, names_in, real
from memlight.files.stamps import FileCache
from memlight.files.walk import files_under, is_visible
from memlight.model.lazy import lazy
from memlight.model.target import Target

# For the files that OpenClaw takes no notice of. A workspace may hold whole projects.
MOST_FURTHER_NAMES = 20_000
MOST_FURTHER_BYTES = 32 * 2**20
LARGEST_FURTHER_FILE = 2 * 2**20


def other_workspaces(snapshot: AgentSnapshot) -> list[Path]:
    named = (
        snapshot.target.expected_workspace,
        snapshot.preferences.confirmed_workspace,
        snapshot.seen.workspace,
        *snapshot.seen.former_workspaces,
    )
    known = [Path(name) for name in named if name]
    # Those with a MEMORY.md go through the test of whether another agent has taken them over.
    folders = other_memory_folders(snapshot.agent, map(str, known))
    folders += [folder for folder in known if is_folder(folder) and not holds_memory(folder)]
    distinct = {real(folder): folder for folder in folders}
    distinct.pop(real(snapshot.workspace), None)
    return list(distinct.values())


def _texts_under(workspace: Path, name: str) -> Iterator[str]:
    return (f"{name}/{inner}" for inner, entry in files_under(workspace / name) if _is_text(entry.name))


def _is_text(name: str) -> bool:
    return name.lower().endswith(TEXT_ENDINGS) and not name.startswith(".")


def _own_files(snapshot: AgentSnapshot) -> list[str]:
    """The agent's memory files, those that reach it best first."""
    notes = snapshot.notes
    newest_first = sorted(notes, reverse=True)
    names = [MEMORY, *sorted(newest_first, key=is_dated), *startup_names(snapshot.agent.release)]
    names += (*snapshot.extra_files.loaded, *notes.unreadable)
    for name in sorted(notes.skipped):
        folder = is_folder(snapshot.workspace / name)
        names += islice(_texts_under(snapshot.workspace, name), MAX_FILES) if folder else [name]
    names += filter(_is_text, sorted(snapshot.listing))
    return [
        name for name in dict.fromkeys(names) if name != CANARY and (name in snapshot.listing or "/" in name)
    ]


def _files_in(folder: Path) -> list[str]:
    """The files that a move between workspaces takes along."""
    roots = [name for name in names_in(folder) if name.lower().endswith(".md")]
    names = [
        *sorted(roots, key=lambda name: name != MEMORY),
        *islice(_texts_under(folder, NOTES_FOLDER), MAX_FILES),
    ]
    return [name for name in names if name != CANARY and not copied_day(name)]


class Finder:
    def __init__(self, services: Services, target: Target) -> None:
        self._services, self.target = services, target
        self._held = FileCache()
        snapshot = AgentSnapshot(services, target, held=self._held)
        self.unreadable: list[str] = []
        self.passed_over: list[str] = []  # further files and folders, beyond the limits or out of reach
        self._files: list[FileName] = []
        self._last = "", 0, RankedMatches()  # a trace repeats the search that was made while typing
        config = (snapshot.agent.profile.config_path, *snapshot.agent.config.files)
        for path in (*config, snapshot.workspace, snapshot.workspace / NOTES_FOLDER):
            self._held.note(str(path))
        self._notes = snapshot.notes
        own = _own_files(snapshot)
        self._load(snapshot.workspace, own, None)
        self.unreadable += sorted(snapshot.notes.unreadable.keys() - self.unreadable)
        others = other_workspaces(snapshot)
        for folder in others:
            self._held.note(str(folder / NOTES_FOLDER))
            self._load(folder, _files_in(folder), folder)
        foreign = {
            *workspaces_in_use(snapshot.agent),
            *map(real, (*others, snapshot.target.state_dir, services.store.data_dir)),
        }
        self._load_further(snapshot.workspace, {*own, *snapshot.notes.copies, CANARY}, foreign)
        # What OpenClaw itself wrote is searched apart, and is never more than close.
        templates = {
            name: template_lines(snapshot.agent, name) for name in startup_names(snapshot.agent.release)
        }
        own_words = (each for each in self._files if not is_report(each[1]))
        generated = (
            each for each in self._files if is_report(each[1]) or (templates.get(each[1]) and not each[0])
        )
        self._search = FileSearch(self._held, snapshot.workspace, own_words, templates)
        self._generated = FileSearch(self._held, snapshot.workspace, generated)
        self._workspace, self._agents = snapshot.workspace, other_agents_folders(snapshot.agent)

    def _load(self, workspace: Path, names: list[str], folder: Path | None) -> None:
        prefix = f"{workspace}/"
        for name in names:
            path = prefix + name
            self._held.note(path.rpartition("/")[0])
            try:
                self._held.read(path)
                self._files.append((folder, name))
            except OSError:
                if is_file(path) or ("/" in name and not folder):
                    self.unreadable.append(path if folder else name)

    def _load_further(self, workspace: Path, known: set[str], foreign: set[Path]) -> None:
        root, bytes_left = real(workspace), MOST_FURTHER_BYTES
        unfinished = {""}

        def enters(folder: str) -> bool:
            if is_entered := is_visible(folder) and root / folder not in foreign:
                self._held.note(str(workspace / folder))
                unfinished.add(f"{folder}/")
            return is_entered

        def visited(folder: str, error: OSError | None) -> None:
            unfinished.discard(folder)
            if error and folder:
                self.passed_over.append(folder)

        further = (each for each in files_under(workspace, enters, visited) if each[0] not in known)
        for count, (name, entry) in enumerate(further):
            if count == MOST_FURTHER_NAMES:
                self.passed_over += [name.removesuffix(entry.name) or "./", *sorted(unfinished)]
                return
            if _is_text(entry.name) and entry.is_file(follow_symlinks=False):
                try:
                    raw = self._held.read(entry.path, min(LARGEST_FURTHER_FILE, bytes_left))
                    bytes_left -= len(raw)
                    self._files.append((None, name))
                except OSError:
                    self.passed_over.append(name)

    @property
    def file_count(self) -> int:
        return len(self._files)

    def is_current(self) -> bool:
        return self._held.is_current()

    def snapshot(self) -> AgentSnapshot:
        """A new snapshot that reuses the notes already read. Valid only while this is current."""
        return AgentSnapshot(self._services, self.target, notes=self._notes)

    def rank(self, words: str, limit: int = 20) -> RankedMatches:
        if self._last[:2] != (words, limit):
            own = self._search.rank(words, limit)
            listed = {(each.path, each.start_line) for each in (*own.fitting, *own.close)}
            generated = self._generated.rank(words, limit).fitting if len(listed) < limit else ()
            last = [each for each in generated if (each.path, each.start_line) not in listed]
            self._last = words, limit, RankedMatches(own.fitting, (*own.close, *last[: limit - len(listed)]))
        return self._last[2]

    def matches(self, words: str, limit: int = 20) -> tuple[Match, ...]:
        """The passages that fit the words, best first."""
        return self.rank(words, limit).fitting

    @lazy
    def _of_other_agents(self) -> FileSearch:
        files = (
            (folder, name)
            for folder in self._agents
            for name in _files_in(folder)
            if name in GUARDED or ("/" in name and not is_report(name))
        )
        return FileSearch(self._held, self._workspace, files)

    def in_other_agents(self, words: str, limit: int) -> list[tuple[str, Match]]:
        """The passages of the owner's other agents that fit the words, each with its agent's name."""
        found = self._of_other_agents.rank(words, limit).fitting
        return [(self._agents[match.folder], match) for match in found if match.folder]
