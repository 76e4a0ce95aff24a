"""One event of a transcript. Only the fields named here are ever decoded."""

import io
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct, field

from memlight.engine.openclaw.chats.limits import MAX_EVENT_BYTES


class ContentBlock(Struct, gc=False):
    type: str = ""
    text: Any = None
    id: Any = None
    name: Any = None
    arguments: Any = None


class Sender(Struct, rename="camel", gc=False):
    sender_is_owner: Any = None
    sender_name: Any = None


class Message(Struct, rename="camel", gc=False):
    role: str
    content: str | list[ContentBlock] | None = None
    sender: Sender | None = field(default=None, name="__openclaw")
    provenance: Any = None
    api: Any = None
    custom_type: Any = None
    tool_call_id: Any = None
    tool_name: Any = None
    is_error: Any = None
    details: Any = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        texts = (block.text for block in self.content if block.type.endswith("text"))
        return "\n".join(text for text in texts if isinstance(text, str))


class Event(Struct, rename="camel", gc=False):
    type: str
    id: str = ""
    timestamp: str | float | None = None
    message: Message | None = None
    cwd: Any = None
    reason: Any = None
    summary: Any = None
    first_kept_entry_id: Any = None

    @property
    def role(self) -> str:
        return self.message.role if self.message else ""

    @property
    def at(self) -> datetime | None:
        return moment(self.timestamp)


def moment(stamp: object) -> datetime | None:
    """Parses ISO text or milliseconds. None for a time at which no chat can have been held."""
    try:
        if isinstance(stamp, str):
            at = datetime.fromisoformat(stamp)
            at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        elif isinstance(stamp, int | float):
            at = datetime.fromtimestamp(stamp / 1000, UTC)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return at if 1970 < at.year < 9000 else None


_decode = msgspec.json.Decoder(Event).decode


def read_event(raw: bytes | None) -> Event | None:
    """Decodes an event. None for one that is damaged, too large or of an unknown shape."""
    if raw is None or len(raw) > MAX_EVENT_BYTES:
        return None
    try:
        event = _decode(raw)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    return None if event.type == "message" and not (event.message and event.id) else event


def unpacked(packed: bytes, limit: int) -> bytes | None:
    """Decompresses a frame. None if it is damaged or grows past the limit."""
    import zstandard

    try:
        reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(packed), read_across_frames=True)
        content = bytearray()
        while len(content) <= limit and (more := reader.read(2**16)):
            content += more
    except zstandard.ZstdError:
        return None
    return bytes(content) if 0 < len(content) <= limit else None
