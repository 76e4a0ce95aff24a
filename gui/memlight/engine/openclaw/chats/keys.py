"""What a session key says of its chat. The stored `chat_type` can be wrong, so only the key counts."""

import re
from enum import StrEnum

from msgspec import Struct

_AUTOMATIC = re.compile(
    r"(?:^|:)(?:cron|subagent|hook|heartbeat|active-memory|dreaming-narrative[^:]*)(?::|$)"
)
_PEER = re.compile(r"(?:([^:]+):(?:[^:]+:)?)??(direct|dm|group|channel):")
_SPELLED = {"whatsapp": "WhatsApp", "imessage": "iMessage", "msteams": "Teams", "googlechat": "Google Chat"}


class Kind(StrEnum):
    MAIN = "main"
    DIRECT = "direct"
    GROUP = "group"
    OTHER = "other"
    AUTOMATIC = "automatic"
    PROBE = "probe"


class Room(Struct, frozen=True):
    kind: Kind
    channel: str = ""  # as the config names it

    @property
    def service(self) -> str:
        return _SPELLED.get(self.channel) or self.channel.capitalize()


def belongs_to(key: str | None, agent: str) -> bool:
    """Several agents can be set to share one store."""
    return not key or not key.startswith("agent:") or key.lower().startswith(f"agent:{agent.lower()}:")


def room_of(key: str | None) -> Room:
    rest = re.sub("^agent:[^:]*:", "", key or "")
    if "incognito-memlight-" in rest:
        return Room(Kind.PROBE)
    if _AUTOMATIC.search(rest):
        return Room(Kind.AUTOMATIC)
    if peer := _PEER.match(rest):
        return Room(Kind.DIRECT if peer[2] in ("direct", "dm") else Kind.GROUP, peer[1] or "")
    return Room(Kind.MAIN if rest == "main" else Kind.OTHER)
