"""The backup's file: a zip of plain files, with a manifest that says what they are and proves them whole."""

import hashlib
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

from memlight.files.formats import GARBLED, Format, NewerFormat
from memlight.files.paths import is_file, require_reachable
from memlight.model.backup import LARGEST_AGENT, LARGEST_FILE, MOST_FILES, BackedUpAgent, is_safe_name
from memlight.model.language import _
from memlight.model.work import Job, Refused

MANIFEST, README = "memlight-backup.json", "README.txt"
LARGEST_BACKUP = 2**30
# Text shrinks to about a third. A file that shrinks far more is stored as it is, so none of ours is refused.
MOST_RATIO, _RATIO_FROM = 100, 2**16
_FORMAT, _LEVEL = Format(), 6
_ABOUT = _(
    "This is a backup of the memory of OpenClaw agents, made by Memlight.\n\n"
    "Each folder in “agents” has one agent’s files, which any text editor opens.\n"
    "To put them back, drop the zip file itself on Memlight’s window.\n"
    "It is not encrypted. Memlight restores it only while it is unchanged.\n"
)


class ArchivedAgent(Struct, frozen=True):
    folder: str
    about: BackedUpAgent
    files: dict[str, tuple[int, str]]  # each one's size and SHA-256


class Manifest(Struct, frozen=True):
    made_at: datetime
    agents: tuple[ArchivedAgent, ...]
    is_whole: bool  # nothing had to be left out


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_too_dense(size: int, compressed: int) -> bool:
    return size > _RATIO_FROM and size > MOST_RATIO * compressed


def _too_large(name: str) -> Refused:
    message = _(
        "{file} is beyond the limits of a backup: {count:,} files, 1 GB, 256 MB an agent, 32 MB a file."
    )
    return Refused(message.format(file=name, count=MOST_FILES))


class ArchiveWriter:
    def __init__(self, archive: ZipFile) -> None:
        self._zip, self._agents, self._at = archive, list[ArchivedAgent](), datetime.now(UTC)
        self._stamp = self._at.astimezone().timetuple()[:6]

    def _add(self, name: str, content: bytes) -> None:
        entry = ZipInfo(name, self._stamp)
        entry.external_attr = (stat.S_IFREG | 0o600) << 16
        is_dense = len(content) > _RATIO_FROM and _is_too_dense(
            2 * len(content), len(zlib.compress(content, _LEVEL))
        )
        self._zip.writestr(entry, content, ZIP_STORED if is_dense else ZIP_DEFLATED, _LEVEL)

    def add_agent(self, about: BackedUpAgent, files: Iterable[tuple[str, bytes]]) -> None:
        """If `files` raises, what was written of them stays in the zip, which is then of no use."""
        folder, listed = f"agents/{about.id}", {}
        if any(each.folder == folder for each in self._agents):
            folder += f".{len(self._agents) + 1}"
        for name, content in files:
            self._add(f"{folder}/{name}", content)
            listed[name] = len(content), _digest(content)
        self._agents.append(ArchivedAgent(folder, about, listed))

    def finish(self, *, is_whole: bool) -> None:
        manifest = _FORMAT.dump(
            msgspec.to_builtins(Manifest(self._at, tuple(self._agents), is_whole)), indent=None
        )
        self._add(README, _ABOUT.encode())
        self._add(MANIFEST, manifest)
        self._zip.comment = _digest(manifest).encode()


class Archive:
    """A backup that is open for reading. Nothing is ever unpacked to a name that the zip gives."""

    def __init__(self, name: str, archive: ZipFile) -> None:
        self._name, self._zip = name, archive
        self._require_within_limits()
        self.manifest = self._manifest()
        listed = [f"{agent.folder}/{name}" for agent in self.manifest.agents for name in agent.files]
        if sorted([*listed, MANIFEST, README]) != sorted(archive.namelist()):
            raise self._altered()
        for agent in self.manifest.agents:
            if sum(archive.getinfo(f"{agent.folder}/{x}").file_size for x in agent.files) > LARGEST_AGENT:
                raise _too_large(self._name)

    def _refusal(self, message: str, **values: object) -> Refused:
        return Refused(message.format(file=self._name, **values))

    def _altered(self) -> Refused:
        return self._refusal(_("{file} has been changed since Memlight made it, so it is not used."))

    def _require_within_limits(self) -> None:
        entries = self._zip.infolist()
        if MANIFEST not in self._zip.NameToInfo:
            raise self._refusal(_("{file} is no backup of Memlight’s."))
        sizes = [each.file_size for each in entries]
        if len(sizes) > MOST_FILES or sum(sizes) > LARGEST_BACKUP or max(sizes) > LARGEST_FILE:
            raise _too_large(self._name)
        for each in entries:
            if not is_safe_name(each.orig_filename) or stat.S_IFMT(each.external_attr >> 16) not in (
                0,
                stat.S_IFREG,
            ):
                message = _("{file} holds a link, or a name that leads out of its folder: {name}")
                raise self._refusal(message, name=each.orig_filename[:200])
            if _is_too_dense(each.file_size, each.compress_size):
                message = _("{file} holds a file that unpacks to over {ratio} times its size: {name}")
                raise self._refusal(message, ratio=MOST_RATIO, name=each.filename[:200])
            if each.flag_bits & 1 or each.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise self._altered()

    def _read(self, name: str) -> bytes:
        # With a size, so that no more is unpacked than the entry has owned up to.
        with self._zip.open(entry := self._zip.getinfo(name)) as file:
            return file.read(entry.file_size + 1)

    def _manifest(self) -> Manifest:
        try:
            fields = _FORMAT.parse(content := self._read(MANIFEST))
            manifest = msgspec.convert(fields, Manifest)
        except NewerFormat:
            raise self._refusal(
                _("{file} was made by a newer Memlight. Update Memlight to restore it.")
            ) from None
        except (*GARBLED, msgspec.ValidationError):
            raise self._altered() from None
        if self._zip.comment != _digest(content).encode():
            raise self._altered()
        return manifest

    def files(self, agent: ArchivedAgent) -> Iterator[tuple[str, bytes]]:
        for name, (_size, digest) in agent.files.items():
            if _digest(content := self._read(f"{agent.folder}/{name}")) != digest:
                raise self._altered()
            yield name, content

    def verify(self, job: Job) -> None:
        self._read(README)
        for agent in self.manifest.agents:
            for _file in self.files(agent):
                job.stop_if_cancelled()


@contextmanager
def open_archive(path: Path, name: str = "") -> Iterator[Archive]:
    """Refuses whatever is not a sound backup, by `name` or the file's own. `verify` reads all of it."""
    name = name or path.name
    try:
        require_reachable(path)
        if not is_file(path):
            raise Refused(_("There is no file {path}.", path=path))
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise Refused(_("{file} is no backup of Memlight’s.", file=name))
            if file.seek(0, 2) > LARGEST_BACKUP:
                raise _too_large(name)
            with ZipFile(file) as archive:
                yield Archive(name, archive)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Refused(_("{file} is cut short or damaged, so it is not used.", file=name)) from None
    except OSError as error:
        raise Refused(_("Memlight cannot read {path}: {cause}.", path=name, cause=error.strerror)) from error


def verified_manifest(path: Path, job: Job, name: str = "") -> Manifest:
    """Reads the whole backup, and refuses one that is not sound."""
    with open_archive(path, name) as archive:
        archive.verify(job)
    return archive.manifest
