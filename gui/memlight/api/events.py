"""What the engine tells without being asked."""

from datetime import datetime

from msgspec import Struct

from memlight.model.target import Target
from memlight.model.vocabulary import State


class Notice(Struct, frozen=True, tag=True):
    """Something that the owner should know and no light tells, such as a repair that was cut short."""

    sentence: str


class AgentChanged(Struct, frozen=True, tag=True):
    """A watched agent's free check is worth running again."""

    target: Target


class Alarm(Struct, frozen=True, tag=True):
    """Holds no memory text and no path: a notification can show on a locked screen."""

    target: Target
    title: str
    body: str
    at: datetime
    failures: frozenset[State]  # those that are new


Event = Notice | AgentChanged | Alarm
