"""What the engine tells without being asked."""

from datetime import datetime

from msgspec import Struct

from memlight.model.target import Target
from memlight.model.vocabulary import State


class Notice(Struct, frozen=True, tag=True):
    """Something that the owner should know and no light tells, such as a repair that was cut short."""

    sentence: str


class AgentChanged(Struct, frozen=True, tag=True):
    """Says that a watched agent's files have changed, so that it is worth checking again."""

    target: Target


class Alarm(Struct, frozen=True, tag=True):
    """A new failure to notify of. It holds no memory text or path, since the screen may be locked."""

    target: Target
    title: str
    body: str
    at: datetime
    failures: frozenset[State]  # those that are new


Event = Notice | AgentChanged | Alarm
