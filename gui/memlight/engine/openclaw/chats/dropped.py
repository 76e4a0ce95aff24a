"""How a chat that goes on loses words: by a limit on its history, or because OpenClaw masks a secret."""

import math
import re
from itertools import islice

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent, Delivery
from memlight.engine.openclaw.chats.keys import ChatKey, ChatKind
from memlight.engine.openclaw.chats.transcript import ContextEnd, EndCause
from memlight.engine.openclaw.chats.turns import Turn
from memlight.engine.openclaw.config.loader import Keys

# Three stars after a secret's label, or the two ends of a long key.
_LABEL = r"pass|token|key|secret|auth|credential|bearer"
_STARS = re.compile(rf"""(?:{_LABEL})\w*["']?\s*[=: ]\s*["']?\*\*\*(?![\w*])""", re.I)
_ENDS = re.compile(r"\b(?=\S{0,10}[\d_-])[\w-]{6}…[\w-]{4}\b", re.A)


class HistoryLimit(Struct, frozen=True):
    keys: Keys
    messages: int

    @property
    def setting(self) -> str:
        return ".".join(map(str, self.keys))


def history_limit(agent: Agent, room: ChatKey) -> HistoryLimit | None:
    """The narrowest setting that holds for the chat. Other runtimes keep a history of their own."""
    if not room.channel or agent.delivery is not Delivery.BUILT_IN:
        return None
    holders: list[Keys] = [("channels", room.channel)]
    if agent.release.traits.trims_history_in_batches:
        holders.insert(0, ("channels", room.channel, "accounts", room.account or "default"))
    direct: list[Keys] = [("dms", room.peer, "historyLimit"), ("dmHistoryLimit",)]
    for name in direct if room.kind is ChatKind.DIRECT else [("historyLimit",)]:
        for keys in ((*holder, *name) for holder in holders):
            if isinstance(value := agent.config.get(*keys), int):
                return HistoryLimit(keys, value) if value > 0 else None
    return None


def ending_by_limit(agent: Agent, turn: Turn) -> ContextEnd | None:
    """Whether the next turn goes without this one. A newer release lets half as many again pile up first."""
    if not (limit := history_limit(agent, turn.room)):
        return None
    most = (
        math.ceil(limit.messages * 1.5) if agent.release.traits.trims_history_in_batches else limit.messages
    )
    events = turn.transcript.decoded(turn.transcript.stored(turn.position))
    count = sum(1 for _each in islice((event for _at, event in events if event.role == "user"), most + 1))
    if count <= limit.messages:
        return None
    return ContextEnd(EndCause.LIMITED if count > most else EndCause.UNKNOWN)


def masked_sentences(text: str, words: str) -> list[str]:
    """The sentences with a masked secret, if the words ask for one. The rest of them is still there."""
    sentences = re.split(r"\n|(?<=[.!?])\s", text) if re.search(_LABEL, words, re.I) else []
    return [each for each in sentences if _STARS.search(each) or _ENDS.search(each)]
