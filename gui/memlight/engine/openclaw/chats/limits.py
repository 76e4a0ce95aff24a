"""How much of the chats is read, and a count of what was left out."""

from collections.abc import Hashable
from datetime import datetime

MAX_EVENT_BYTES = 4 * 2**20
MAX_MESSAGE_BYTES = 256 * 2**10
MAX_TRANSCRIPT_BYTES = 64 * 2**20
MAX_WORDS_BYTES = 64 * 2**20  # of all that people said
MAX_TURN_EVENTS = 1000
# Every check looks for failed saves, so that look is bounded more tightly.
MAX_RECENT_EVENTS = 300_000
MAX_RECENT_BYTES = 64 * 2**20
MAX_RECENT_TURNS = 1000
MAX_RECENT_WORDS_BYTES = 4 * 2**20


class Gaps:
    """Counts what is damaged, of an unknown shape or past a limit, each thing once."""

    def __init__(self) -> None:
        self._places: dict[Hashable, datetime | None] = {}

    def add(self, *place: Hashable, until: datetime | None = None) -> None:
        """Notes a gap. `until` is the time of the newest thing in it, where that is known."""
        self._places[place] = until

    def count_since(self, since: datetime) -> int:
        return sum(until is None or until >= since for until in self._places.values())

    def __len__(self) -> int:
        return len(self._places)
