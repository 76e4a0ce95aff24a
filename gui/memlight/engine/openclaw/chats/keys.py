"""What a session key says of its chat. The stored `chat_type` can be wrong, so only the key counts."""

import re
from enum import StrEnum

from msgspec import Struct

_AUTOMATIC = re.compile(
    r"(?:^|:)(?:cron|subagent|hook|heartbeat|active-memory|dreaming-narrative[^:]*)(?::|$)"
)
_PEER = re.compile(r"(?:([^:]+):(?:([^:]+):)?)??(direct|dm|group|channel):(.*?)(?::(?:thread|topic):\d+)?$")
_SPELLED = {"whatsapp": "WhatsApp", "imessage": "iMessage", "msteams": "Teams", "googlechat": "Google Chat"}


class ChatKind(StrEnum):
    MAIN = "main"
    DIRECT = "direct"
    GROUP = "group"
    OTHER = "other"
    AUTOMATIC = "automatic"
    PROBE = "probe"


class ChatKey(Struct, frozen=True):
    kind: ChatKind
    channel: str = ""  # as the config names it
    is_job: bool = False  # a scheduled one
    peer: str = ""
    account: str = ""

    @property
    def service(self) -> str:
        return _SPELLED.get(self.channel) or self.channel.capitalize()


def belongs_to(key: str | None, agent: str) -> bool:
    """Whether a session is this agent's. Several agents can share one store."""
    return not key or not key.startswith("agent:") or key.lower().startswith(f"agent:{agent.lower()}:")


def room_of(key: str | None) -> ChatKey:
    rest = re.sub("^agent:[^:]*:", "", key or "")
    if "incognito-memlight-" in rest or rest.startswith("dashboard:memlight-"):
        return ChatKey(ChatKind.PROBE)
    if _AUTOMATIC.search(rest):
        return ChatKey(ChatKind.AUTOMATIC, is_job=rest.startswith("cron:"))
    if peer := _PEER.match(rest):
        kind = ChatKind.DIRECT if peer[3] in ("direct", "dm") else ChatKind.GROUP
        return ChatKey(kind, peer[1] or "", peer=peer[4], account=peer[2] or "")
    return ChatKey(ChatKind.MAIN if rest == "main" else ChatKind.OTHER)
