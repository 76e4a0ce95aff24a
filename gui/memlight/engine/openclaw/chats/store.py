"""All chats of one agent. Use it in a `with`, as often as needed: between those it holds nothing open."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Self

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.folder import transcripts_in
from memlight.engine.openclaw.chats.keys import ChatKind, belongs_to, room_of
from memlight.engine.openclaw.chats.limits import (
    MAX_MESSAGE_BYTES,
    MAX_RECENT_BYTES,
    MAX_RECENT_TURNS,
    MAX_RECENT_WORDS_BYTES,
    MAX_WORDS_BYTES,
    Gaps,
)
from memlight.engine.openclaw.chats.lines import LineTranscript, TranscriptCache
from memlight.engine.openclaw.chats.message_frames import answer_words, own_words
from memlight.engine.openclaw.chats.tables import ChatTables
from memlight.engine.openclaw.chats.tools import may_be_failed_save
from memlight.engine.openclaw.chats.transcript import Placed, Spoken, Transcript
from memlight.engine.openclaw.chats.turns import Turn, turn_around
from memlight.engine.openclaw.config.loader import as_text
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.files.paths import look, names_in

Mention = tuple[Transcript, bytes]  # and the id of a message in it
_INDEX, _DATABASE = "sessions.json", "openclaw-agent.sqlite"


def _own_database(agent: Agent, shared: Path) -> Path:
    """Of the agents that share a store, one has the plain name, and each other a file with its id."""
    own = re.compile(rf"{re.escape(shared.stem)}\.{re.escape(agent.id)}(\.\d+)?\.sqlite")
    return shared.with_name(min(filter(own.fullmatch, names_in(shared.parent)), key=len, default=shared.name))


def locations(agent: Agent) -> tuple[Path, Path]:
    """The list of sessions that older releases keep, and the database of newer ones."""
    moved = as_text(agent.config.get("session", "store")).replace("{agentId}", agent.id)
    usual = agent.profile.state_dir / "agents" / agent.id / "sessions" / _INDEX
    index = expand(moved, agent.profile.home) if moved else usual
    if index.name != _INDEX:
        return index.with_suffix(".json"), _own_database(agent, index.with_suffix(".sqlite"))
    if index.parts[-4::2] == ("agents", "sessions"):
        return index, index.parent.parent / "agent" / _DATABASE
    return index, _own_database(agent, index.with_name(_DATABASE))


class Chats:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.gaps = agent, Gaps()
        self._index, self._database = locations(agent)
        self._cache = TranscriptCache(self.gaps)
        self._tables = ChatTables(self._database, agent.installation, self._cache)
        archives = self._tables.archives()
        self._tables.close()
        known = {*self._tables.sessions, *(each.session for each in archives)}
        self._lines = archives + transcripts_in(self._index, known, self._cache)
        self._lines.sort(key=lambda each: each.changed or datetime.max.replace(tzinfo=UTC), reverse=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_raised: object) -> None:
        self._tables.close()
        self._cache.clear()

    def stamp(self) -> list[object]:
        """Changes whenever a chat does, but not by the empty log that a look at the database leaves."""
        going_on = [self._index.parent / each.session for each in self._lines if not each.ending]
        paths = [self._database, Path(f"{self._database}-wal"), self._index.parent, self._index, *going_on]
        return [
            (seen.st_size, seen.st_mtime_ns) if isinstance(seen, os.stat_result) and seen.st_size else None
            for seen in map(look, paths)
        ]

    def _lines_since(self, since: datetime | None) -> list[LineTranscript]:
        return [each for each in self._lines if not since or (each.changed or since) >= since]

    def _is_own(self, transcript: Transcript, *left_out: ChatKind) -> bool:
        return belongs_to(transcript.key, self.agent.id) and room_of(transcript.key).kind not in left_out

    def _spoken(self, role: str, since: datetime | None, in_jobs: bool) -> Iterator[list[Spoken]]:
        def is_wanted(transcript: Transcript) -> bool:
            if in_jobs:
                return self._is_own(transcript) and room_of(transcript.key).is_job
            return self._is_own(transcript, ChatKind.AUTOMATIC, ChatKind.PROBE)

        yield from self._tables.spoken(role, since, is_wanted)
        yield from (each.spoken(role, since) for each in filter(is_wanted, self._lines_since(since)))

    def failed_flushes(self, since: datetime) -> int:
        """How many chats in use since then have a turn to take notes that failed."""
        every = (*self._tables.sessions.values(), *self._lines)
        failed = {each for each in every if each.flush and each.flush.has_failed and self._is_own(each)}
        return len(failed and failed & {*self._tables.used_since(since), *self._lines_since(since)})

    def words(
        self, since: datetime | None = None, *, of_agent: bool = False, in_jobs: bool = False
    ) -> Iterator[tuple[Mention, bytes]]:
        """What people said, or what the agent answered them or said `in_jobs`, roughly newest first."""
        unframed = answer_words if of_agent else own_words
        room = MAX_RECENT_WORDS_BYTES if since else MAX_WORDS_BYTES
        batches = self._spoken("assistant" if of_agent else "user", since, in_jobs)
        for transcript, message, text in chain.from_iterable(batches):
            if len(text) > MAX_MESSAGE_BYTES:
                self.gaps.add(transcript.session, message)
            elif words := unframed(text.decode("utf-8", "replace")).encode():
                if (room := room - len(words)) < 0:
                    self.gaps.add("older messages")
                    return
                yield (transcript, message), words

    def turn(self, mention: Mention) -> Turn | None:
        transcript, message = mention
        position = transcript.position_of((message or b"").decode("utf-8", "replace"))
        if position is None:
            self.gaps.add(transcript.session, message)
        return None if position is None else turn_around(transcript, position)

    def transcript(self, session: str) -> Transcript | None:
        # An older release adds to a file's name when its chat ends.
        in_lines = (each for each in self._lines if each.session.startswith(session))
        return self._tables.sessions.get(session) or next(in_lines, None)

    def turns_since(self, since: datetime) -> Iterator[Turn]:
        """Every turn that went on after that time, whoever began it."""
        room = MAX_RECENT_TURNS
        used = (*self._tables.used_since(since), *self._lines_since(since))
        for transcript in (each for each in used if self._is_own(each, ChatKind.PROBE)):
            for position, event in transcript.decoded(transcript.stored(transcript.last_position, True)):
                if event.role != "user":
                    continue
                if (room := room - 1) < 0:
                    self.gaps.add("older turns")
                    return
                if (turn := turn_around(transcript, position)) and turn.last_at >= since:
                    yield turn
                if event.at and event.at < since:
                    break

    def write_results(self, since: datetime) -> Iterator[tuple[Transcript, Placed]]:
        yield from self._tables.write_results(since)
        room = MAX_RECENT_BYTES
        for transcript in self._lines_since(since):
            if room < 0:
                self.gaps.add(transcript.session)
                continue
            room -= len(transcript.content)
            yield from (
                (transcript, each) for each in transcript.write_results() if (each[1].at or since) >= since
            )

    def turns_that_wrote(self, since: datetime) -> Iterator[Turn]:
        """The turns with a write that failed or went to a note, whoever began them."""
        read_back_to: dict[Transcript, int] = {}
        room = MAX_RECENT_TURNS
        for transcript, (position, event) in self.write_results(since):
            if position >= read_back_to.get(transcript, position + 1):
                continue
            may_have_failed = event.message and may_be_failed_save(event.message)
            if may_have_failed and self._is_own(transcript, ChatKind.PROBE):
                if (room := room - 1) < 0:
                    self.gaps.add("older saves")
                    return
                if turn := turn_around(transcript, position):
                    read_back_to[transcript] = turn.position
                    yield turn
