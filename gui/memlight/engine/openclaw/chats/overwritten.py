"""Text that the agent's own writes took out of its memory files, as far as its chats still show it."""

from collections.abc import Iterator
from datetime import datetime

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.places import place_of
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.config.loader import as_text, dig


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
