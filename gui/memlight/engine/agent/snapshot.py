"""One look at the disk for one agent. Each part is read when first needed, and then stays as it was seen."""

import hashlib
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent import plugins, relevant_settings
from memlight.engine.openclaw.disk import FileKind, RootFile, content_hash, root_file
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.memory.extra_files import ExtraFiles, extra_files
from memlight.engine.openclaw.memory.index import Index, read_index
from memlight.engine.openclaw.memory.markers import old_markers
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, Notes, copied_day
from memlight.engine.openclaw.memory.startup import Startup, predict_startup, startup_names
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY, WorkspaceState, read_workspace_state
from memlight.engine.records.markdown import RecordLocation, locate
from memlight.engine.services import Services
from memlight.files.paths import listing, look
from memlight.files.stamps import FileCache
from memlight.model.lazy import lazy
from memlight.model.target import Target
from memlight.model.vocabulary import Reason

CANARY = f"{NOTES_FOLDER}/memlight-check.md"
# How long a running gateway may take to index a change before the index counts as stale.
INDEXING_SECONDS = 60


class IndexDrift(Struct, frozen=True):
    """The files on which disk and index differ."""

    changed: tuple[str, ...]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    pending: frozenset[str]
    removed_copies: tuple[str, ...] = ()  # Memlight's own, whose going is no loss

    @property
    def all(self) -> tuple[str, ...]:
        return self.changed + self.added + self.removed + self.removed_copies


def digest_of(*parts: object) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(ascii(part).encode())
    return digest.digest()


class AgentSnapshot:
    def __init__(
        self,
        services: Services,
        target: Target,
        workspace: Path | None = None,
        *,
        notes: Notes | None = None,
        held: FileCache | None = None,
    ) -> None:
        """`workspace` is OpenClaw's own word, which overrules the prediction.

        `notes` were read earlier and are still current. `held` is told of each file that is read.
        """
        self._notes, self._held = notes, held
        self.services, self.target = services, target
        self.at = datetime.now(UTC)
        self.kept = services.store.agent(target)
        self.preferences = self.kept.preferences.load()
        self.seen = self.kept.seen.load()
        self.agent = services.agent(target)
        self.predicted_workspace = self.agent.workspace
        if self.agent.problem and self.seen.workspace:
            workspace = Path(self.seen.workspace)
        self.workspace = self.agent.workspace = workspace or self.agent.workspace

    @property
    def reads_chats(self) -> bool:
        """Whether chats may be read. A switch that cannot be read counts as off."""
        return self.kept.switches.load().read_chats and not self.kept.switches.doubt()

    def require_settings(self) -> None:
        if self.agent.problem:
            raise self.agent.problem

    @lazy
    def listing(self) -> frozenset[str]:
        self.agent.require_workspace()
        try:
            names = frozenset(listing(self.workspace))
        except OSError as error:
            raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{self.workspace}: {error.strerror}") from error
        if not self.seen.workspace and MEMORY not in names:
            # Without usable settings the folder is a guess, and an empty guess proves nothing.
            self.require_settings()
        return names

    @lazy
    def files(self) -> dict[str, RootFile]:
        try:
            files = {
                name: root_file(self.workspace, name, self.listing)
                for name in startup_names(self.agent.release)
            }
            is_lower_case = files[MEMORY].kind is FileKind.ABSENT and "memory.md" in self.listing
            if is_lower_case and self.agent.release.traits.reads_lower_case_name:
                files[MEMORY] = root_file(self.workspace, "memory.md", self.listing)
        except OSError as error:
            raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{error.filename}: {error.strerror}") from error
        return files | self.extra_files.loaded

    @lazy
    def extra_files(self) -> ExtraFiles:
        return extra_files(self.agent)

    @lazy
    def old_markers(self) -> list[Path]:
        return old_markers(self.agent)

    @property
    def memory(self) -> RootFile:
        return self.files[MEMORY]

    @lazy
    def state(self) -> WorkspaceState:
        return read_workspace_state(self.agent, self.workspace)

    @lazy
    def startup(self) -> Startup:
        self.require_settings()
        return predict_startup(self.agent, self.files, self.state)

    @lazy
    def notes(self) -> Notes:
        if self._notes is not None and self._notes.workspace == self.workspace:
            return self._notes
        return Notes(self.agent, self.workspace, self.listing, self._held)

    @property
    def note_count(self) -> int:
        """Without the startup files, of which each release indexes others."""
        return len(self.notes.keys() - {CANARY, *GUARDED})

    @lazy
    def _index(self) -> Index | CheckUnavailable:
        return attempt(read_index, self.agent)

    @property
    def index(self) -> Index:
        self.require_settings()
        if plugin := plugins.replacing_search(self.agent):
            raise CheckUnavailable(Reason.OTHER_PLUGIN, plugin)
        if isinstance(self._index, CheckUnavailable):
            raise self._index
        return self._index

    @property
    def indexes_notes(self) -> bool:
        return self.agent.indexes_notes

    @lazy
    def gateway_running(self) -> bool:
        gateway = self.agent.profile.gateway()
        return bool(gateway and gateway.alive)

    @lazy
    def drift(self) -> IndexDrift:
        indexed, disk = self.index.hashes, self.notes.hashes
        unreadable = tuple(self.notes.unreadable)
        differing = [name for name in disk if indexed.get(name) != disk[name] and name != CANARY]
        gone = [name for name in indexed.keys() - {*disk, CANARY} if not name.startswith(unreadable)]
        # Pictures and sound are indexed only on request, and are no notes.
        gone = [name for name in gone if name.endswith(".md")]
        return IndexDrift(
            tuple(sorted(name for name in differing if name in indexed)),
            tuple(sorted(name for name in differing if name not in indexed)),
            tuple(sorted(name for name in gone if not copied_day(name))),
            frozenset(filter(self._changed_lately, differing + gone) if self.gateway_running else ()),
            tuple(sorted(filter(copied_day, gone))),
        )

    def _changed_lately(self, name: str) -> bool:
        path = self.workspace / name
        # A deletion shows in the time of the nearest folder that is left.
        witnesses = [next(filter(look, (path, *path.parents)))]
        if name not in self.index.hashes:
            # A file that was moved or copied here keeps its time, but its folder's changes.
            witnesses += [
                self.workspace / folder for folder in Path(name).parents[:-1] if folder.name != ".."
            ]
        for witness in witnesses:
            with suppress(OSError):
                if abs(time.time() - witness.stat().st_mtime) < INDEXING_SECONDS:
                    return True
        return False

    @lazy
    def locations(self) -> dict[str, RecordLocation]:
        """Where each tracked record stands now, by its id."""
        return {record.id: locate(record, self.notes) for record in self.preferences.records}

    @lazy
    def startup_digest(self) -> bytes:
        """A digest of everything that a fresh session's prompt depends on."""
        files = attempt(
            lambda: [(f.kind, f.content is None, content_hash(f.content or b"")) for f in self.files.values()]
        )
        trust = attempt(lambda: self.state.records)
        settings = relevant_settings.on_startup(self.agent)
        return digest_of(settings, self.agent.release, self.workspace, files, trust, *self.old_markers)

    @lazy
    def notes_listed(self) -> str | CheckUnavailable:
        """Every note's name and hash."""
        return attempt(lambda: "".join(sorted(n + h for n, h in self.notes.hashes.items() if n != CANARY)))

    @lazy
    def digest(self) -> bytes:
        """A digest of all the settings and files that were seen."""
        return digest_of(
            self.startup_digest, self.agent.config.values, self.notes_listed, self.preferences.records
        )

    @property
    def unindexed_digest(self) -> str:
        """A digest of what a sync would send, and of where to."""
        waiting = [self.notes.hashes.get(name) for name in self.drift.all]
        return digest_of(relevant_settings.on_search(self.agent), waiting).hex()

    @property
    def index_is_current(self) -> bool:
        return not (self.index.damaged or (self.indexes_notes and (self.drift.all or self.notes.unreadable)))
