"""The safety net: earlier versions of one agent's MEMORY.md, as plain private files."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from msgspec import Struct

from memlight.api.history import Version
from memlight.engine.store.store import AgentStore
from memlight.files.looking import is_folder
from memlight.files.private import locked, write_private
from memlight.model.language import _
from memlight.model.work import Refused

MAX_VERSIONS = 50
MAX_BYTES = 32 * 1024 * 1024
_CLEARLY_LARGER = 1.25
# Format, place in the order, time, digest. The order does not rest on the clock, which can be set back.
_NAME = re.compile(r"v1-(\d{10})-(\d{1,11})-([0-9a-f]{32})")


class _Stored(Struct, frozen=True):
    name: str
    number: int
    version: Version


class Versions:
    def __init__(self, agent: AgentStore) -> None:
        self._folder = agent.folder / "versions"
        self._lock = agent.folder / "versions.lock"

    def keep(self, content: bytes, now: datetime) -> Version:
        digest = _digest(content)
        with self._naming_the_cause(), locked(self._lock):
            stored = self._stored()
            if stored and stored[0].version.id == digest and stored[0].version.size == len(content):
                return stored[0].version
            name = f"v1-{stored[0].number + 1 if stored else 1:010d}-{int(now.timestamp())}-{digest}"
            write_private(self._folder / name, content)
            for earlier in stored:
                if earlier.version.id == digest and earlier.name != name:
                    (self._folder / earlier.name).unlink()
            stored = self._stored()
            for path in (
                *(self._folder / old.name for old in _surplus(stored)),
                *self._folder.glob(".*.tmp"),
            ):
                path.unlink()
            return stored[0].version

    def list(self) -> tuple[Version, ...]:
        """Newest first."""
        with self._naming_the_cause():
            return tuple(stored.version for stored in self._stored())

    def read(self, id: str) -> bytes:
        with self._naming_the_cause(), locked(self._lock):
            name = next((stored.name for stored in self._stored() if stored.version.id == id), None)
            if name is None:
                raise Refused(_("That version is no longer kept."))
            content = (self._folder / name).read_bytes()
        if _digest(content) != id:
            raise Refused(_("The kept version in {path} is damaged.").format(path=self._folder / name))
        return content

    def erase(self) -> None:
        with self._naming_the_cause(), locked(self._lock), suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def _stored(self) -> tuple[_Stored, ...]:
        stored = []
        for name in sorted(os.listdir(self._folder) if is_folder(self._folder) else (), reverse=True):
            if parts := _NAME.fullmatch(name):
                with suppress(FileNotFoundError):
                    time, size = (
                        datetime.fromtimestamp(int(parts[2]), UTC),
                        (self._folder / name).stat().st_size,
                    )
                    stored.append(_Stored(name, int(parts[1]), Version(parts[3], time, size)))
        return tuple(stored)

    @contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = _("Memlight cannot use its versions in {path}: {cause}.")
            raise Refused(message.format(path=self._folder, cause=error.strerror)) from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _surplus(newest_first: tuple[_Stored, ...]) -> Iterator[_Stored]:
    """Spares the newest, the largest, and the last one before each clear shrinking, however old they are."""
    spared = [newest_first[0]]
    for stored in newest_first:
        if stored.version.size > spared[-1].version.size * _CLEARLY_LARGER:
            spared.append(stored)
    spared.append(max(newest_first, key=lambda stored: stored.version.size))
    count, size = len(newest_first), sum(stored.version.size for stored in newest_first)
    for stored in reversed(newest_first):
        if (count > MAX_VERSIONS or size > MAX_BYTES) and stored not in spared:
            count, size = count - 1, size - stored.version.size
            yield stored
