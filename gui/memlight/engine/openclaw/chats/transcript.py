"""One session's events, however they are stored. None is loaded whole as objects: one can hold years."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from memlight.engine.openclaw.chats.events import Event, read_event
from memlight.engine.openclaw.chats.limits import Gaps
from memlight.model.lazy import lazy

Placed = tuple[int, Event]
SessionKey = str | Callable[[], str | None]  # one that takes a look at the disk is learned when asked for
Spoken = tuple["Transcript", bytes, bytes]  # with a message's id and text


class EndCause(StrEnum):
    """Why a chat let go of what was said in it."""

    ASKED = "asked"
    DAILY = "daily"
    IDLE = "idle"
    RESET = "reset"  # for a reason that was not noted
    DELETED = "deleted"
    COMPACTED = "compacted"
    LIMITED = "limited"  # by a setting for how many messages a chat keeps
    MASKED = "masked"  # it held a secret, which OpenClaw does not store
    UNKNOWN = "unknown"  # nor is it known that it did


class ContextEnd(Struct, frozen=True):
    cause: EndCause
    at: datetime | None = None
    summary: str = ""
    position: int = 0  # of a compaction


class FlushRecord(Struct, frozen=True, rename="camel"):
    """What a chat's entry says of the agent's latest turn to take notes. No transcript has that turn."""

    kind: str = "succeeded"
    compaction_count: int | None = None  # how many had gone before the last one that succeeded

    @property
    def has_failed(self) -> bool:
        return self.kind == "failed"


class Transcript(ABC):
    """One session's events. Positions rise in their order, and hold until the store is closed."""

    def __init__(self, session: str, key: SessionKey, ending: ContextEnd | None, gaps: Gaps) -> None:
        self.session, self.ending, self.gaps = session, ending, gaps
        self._key = key
        self.flush: FlushRecord | None = None

    @lazy
    def key(self) -> str | None:
        return self._key() if callable(self._key) else self._key

    @abstractmethod
    def stored(self, start: int, backwards: bool = False) -> Iterator[tuple[int, bytes | None]]:
        """Yields the raw events from that position on."""

    @property
    @abstractmethod
    def last_position(self) -> int: ...

    @abstractmethod
    def position_of(self, event_id: str) -> int | None: ...

    @abstractmethod
    def cuts(self, after: int) -> Iterator[Placed]:
        """The resets and compactions."""

    def decoded(self, stored: Iterable[tuple[int, bytes | None]]) -> Iterator[Placed]:
        for position, raw in stored:
            if event := read_event(raw):
                yield position, event
            else:
                self.gaps.add(self.session, position)

    def spoken(self, role: str, since: datetime | None) -> list[Spoken]:
        """The messages of one role, newest first."""
        found = [
            (self, event.id.encode(), event.message.text.encode("utf-8", "replace"))
            for _position, event in self.decoded(self.stored(0))
            if event.message and event.message.role == role and (not since or (event.at or since) >= since)
        ]
        return found[::-1]

    @property
    def _header(self) -> Event | None:
        _position, raw = next(self.stored(0), (0, None))
        return read_event(raw)

    @property
    def began(self) -> datetime | None:
        return header.at if (header := self._header) else None

    @property
    def folder(self) -> str:
        """Where the agent worked when the session began."""
        header = self._header
        return header.cwd if header and isinstance(header.cwd, str) else ""
