"""The agent's writes as its chats show them: those that went wrong, and the text that they replaced."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.events import read_event
from memlight.engine.openclaw.chats.limits import MAX_RECENT_EVENTS
from memlight.engine.openclaw.chats.places import place_of
from memlight.engine.openclaw.chats.store import Chats, locations
from memlight.engine.openclaw.chats.tables import WRITE_RESULT_WORDS, is_write_result, only_chats
from memlight.engine.openclaw.chats.tools import may_be_failed_save
from memlight.engine.openclaw.config.loader import as_text, dig
from memlight.engine.openclaw.database import reading


class WriteWatcher:
    """Notices failed saves, which change no file, by reading just the new chat events."""

    def __init__(self) -> None:
        self._last: int | None = None

    def went_wrong(self, agent: Agent) -> bool:
        results = is_write_result("coalesce(event_json, navigation_json)")
        try:
            with reading(locations(agent)[1], agent.installation) as connection:
                connection.set_authorizer(only_chats)
                (last,) = connection.execute(
                    "SELECT coalesce(max(rowid), 0) FROM transcript_events"
                ).fetchone()
                seen, self._last = self._last, last
                rows = connection.execute(
                    f"SELECT CAST(event_json AS BLOB) FROM transcript_events WHERE rowid > ? AND {results}",
                    (max(last if seen is None else seen, last - MAX_RECENT_EVENTS), *WRITE_RESULT_WORDS),
                ).fetchall()
        except sqlite3.Error:
            return False
        if seen is not None and last - seen > MAX_RECENT_EVENTS:
            return True  # more than was read
        events = (read_event(raw) for (raw,) in rows)
        # One that is compressed is left to the check.
        return any(not (event and event.message) or may_be_failed_save(event.message) for event in events)


def overwritten(agent: Agent, since: datetime) -> Iterator[tuple[str, datetime, str]]:
    """A file's name, a time, and lines that a write removed from it or once put there."""
    with Chats(agent) as chats:
        for transcript, (_position, event) in chats.write_results(since):
            lines = as_text(dig(event.message and event.message.details, "patch")).split("\n")
            removed = "\n".join(line[1:] for line in lines[2:] if line.startswith("-"))
            if event.at and removed and lines[0].startswith("--- "):
                place = place_of(agent, lines[0][4:], transcript.folder, ())
                if place.is_read:
                    yield place.name, event.at, removed
        # OpenClaw keeps no patch of a long file, and older releases none of any `write`.
        for turn in chats.turns_that_wrote(since):
            for save in turn.saves:
                place = place_of(agent, save.path, turn.transcript.folder, ())
                if save.error is None and save.text and place.is_read:
                    yield place.name, turn.at, save.text
