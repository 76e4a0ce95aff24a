"""The safety net: earlier versions of one agent's MEMORY.md, as plain private files."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from msgspec import Struct

from memlight.api.history import Version
from memlight.engine.store.store import AgentStore
from memlight.files import notices
from memlight.files.looking import listing
from memlight.files.private import Damaged, locked, read_private, set_aside, write_private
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
        self._notices = agent.notices

    def keep(self, content: bytes, now: datetime) -> Version:
        digest = _digest(content)
        with self._naming_the_cause(), locked(self._lock):
            stored = self._stored()
            if stored and stored[0].version.id == digest and self._intact(stored[0]) is not None:
                return stored[0].version
            stored = self._stored()
            name = f"v1-{stored[0].number + 1 if stored else 1:010d}-{int(now.timestamp())}-{digest}"
            write_private(self._folder / name, content)
            for earlier in stored:
                if earlier.version.id == digest and self._intact(earlier) is not None:
                    (self._folder / earlier.name).unlink()
            stored = self._stored()
            for path in (
                *(self._folder / old.name for old in _surplus(stored)),
                *self._folder.glob(".*.tmp"),
            ):
                with suppress(OSError):
                    path.unlink()
            return stored[0].version

    def list(self) -> tuple[Version, ...]:
        """Newest first."""
        try:
            return tuple(stored.version for stored in self._stored())
        except OSError as error:
            self._notices.add(notices.unreadable(self._folder, error))
            return ()

    def read(self, id: str) -> bytes:
        with self._naming_the_cause(), locked(self._lock):
            stored = next((stored for stored in self._stored() if stored.version.id == id), None)
            if stored is None:
                raise Refused(_("That version is no longer kept."))
            content = self._intact(stored)
        if content is None:
            raise Refused(_("That version is damaged. It is set aside in {path}.").format(path=self._folder))
        return content

    def erase(self) -> None:
        with self._naming_the_cause(), locked(self._lock), suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def _intact(self, stored: _Stored) -> bytes | None:
        """Sets it aside if it is not."""
        path = self._folder / stored.name
        with suppress(Damaged):
            content = read_private(path)
            if content is None or _digest(content) == stored.version.id:
                return content
        self._notices.add(notices.damaged(path, set_aside(path)))
        return None

    def _stored(self) -> tuple[_Stored, ...]:
        stored = []
        for name in reversed(listing(self._folder)):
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
