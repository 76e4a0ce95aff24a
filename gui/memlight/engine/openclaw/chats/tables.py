"""The chats in an agent's database, since 2026.8. No query can reach the credentials beside them."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from memlight.engine.openclaw.chats.events import moment, unpacked
from memlight.engine.openclaw.chats.limits import (
    MAX_EVENT_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_RECENT_EVENTS,
    MAX_TRANSCRIPT_BYTES,
)
from memlight.engine.openclaw.chats.lines import LineTranscript, TranscriptCache
from memlight.engine.openclaw.chats.tools import WRAPPER, WRITERS
from memlight.engine.openclaw.chats.transcript import (
    ContextEnd,
    EndCause,
    FlushRecord,
    Placed,
    Spoken,
    Transcript,
)
from memlight.engine.openclaw.database import DatabaseOwner, reading
from memlight.files.paths import is_absent

_READABLE = ("session_nodes", "session_windows", "session_transcript_", "transcript_event", "sqlite_master")
_LONGEST_LOOK = 0.05  # seconds; an open look keeps OpenClaw from emptying its write-ahead log
_TEXTS_AT_ONCE = 2000
_LAST = 2**62
_SEARCH = "session_transcript_fts"
_SEARCH_ROWS = f"{_SEARCH}_content"
_SPOKEN = (
    "SELECT rowid, CAST({session_id} AS BLOB), CAST({message_id} AS BLOB), substr(CAST({text} AS BLOB), 1, ?)"
    f" FROM {_SEARCH_ROWS}"
    " WHERE rowid < ? AND {role} = ? AND {timestamp} >= ? ORDER BY rowid DESC LIMIT ?"
)
_OF_SESSION = "FROM transcript_events e WHERE e.session_id = w.session_id ORDER BY seq"
_FIRST_OF_RECENT_SESSIONS = (
    f"SELECT min((SELECT e.rowid {_OF_SESSION} LIMIT 1)) FROM session_windows w"
    f" WHERE (SELECT e.created_at {_OF_SESSION} DESC LIMIT 1) >= ?"
)
WRITE_RESULT_WORDS = (
    '"toolResult"',
    *(f'"toolName":"{name}"' for name in (*WRITERS, WRAPPER)),
    '"isError":true',
)
# What became of a session, by the reason that is noted for the one after it.
_SUCCEEDED = {
    None: EndCause.RESET,
    "reset": EndCause.RESET,
    "rollover": EndCause.RESET,
    "compaction": EndCause.COMPACTED,
}


def only_chats(action: int, table: str | None, *_more: str | None) -> int:
    barred = action == sqlite3.SQLITE_READ and not (table or "").startswith(_READABLE)
    return sqlite3.SQLITE_DENY if barred else sqlite3.SQLITE_OK


def is_write_result(outline: str) -> str:
    """A condition that takes WRITE_RESULT_WORDS. A wrapped call counts only if it failed."""
    has = f"instr({outline}, ?)"
    return f"{has} AND ({' OR '.join([has] * len(WRITERS))} OR {has} AND {has})"


class ChatTables:
    def __init__(self, path: Path, owner: DatabaseOwner, cache: TranscriptCache) -> None:
        self._path, self._owner, self._cache, self.gaps = path, owner, cache, cache.gaps
        self._open = ExitStack()
        self._connection: sqlite3.Connection | None = None
        self._opened = 0.0
        self._write_results: dict[datetime, list[tuple[str, int]]] = {}
        self._unopened = is_absent(path)
        self._names = {name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
        columns = {row[1] for row in self.rows("PRAGMA table_info(transcript_events)")}
        packed = "event_zstd" in columns
        bounded = f"CASE WHEN length({{0}}) <= {MAX_EVENT_BYTES} THEN {{0}} END"
        stored = ("CAST(event_json AS BLOB)", "event_zstd" if packed else "NULL")
        self.payload = ", ".join(map(bounded.format, stored))
        # A compressed event has its type, id and tool's name in plain text beside it.
        self.outline = "coalesce(event_json, navigation_json)" if packed else "event_json"
        self._search = self._search_columns()
        self.sessions = self._sessions() if self._names & {"session_windows", "transcript_events"} else {}

    def rows(self, query: str, *values: object) -> list[Any]:
        """Runs a query. Empty, and counted as a gap, where the database cannot answer."""
        if self._unopened:
            return []
        if time.monotonic() - self._opened > _LONGEST_LOOK:
            self.close()
        try:
            if not self._connection:
                self._connection = self._open.enter_context(reading(self._path, self._owner))
                self._connection.set_authorizer(only_chats)
                self._opened = time.monotonic()
            return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            self.gaps.add(self._path)
            self.close()
            # Waiting for a lock once is enough.
            self._unopened = "locked" in str(error)
            return []

    def close(self) -> None:
        self._connection = None
        self._open.close()

    def _optional(self, table: str, query: str) -> list[Any]:
        return self.rows(query) if table in self._names else []

    def _sessions(self) -> dict[str, "TableTranscript"]:
        """The sessions by id, last used first."""
        current = {each for (each,) in self.rows("SELECT current_session_id FROM session_nodes")}
        windows = self.rows(
            "SELECT session_id, session_key, previous_session_id, reason, created_at,"
            " (SELECT max(seq) FROM transcript_events e WHERE e.session_id = w.session_id)"
            " FROM session_windows w ORDER BY updated_at DESC"
        )
        endings = {
            row[2]: ContextEnd(_SUCCEEDED.get(row[3], EndCause.UNKNOWN), moment(row[4])) for row in windows
        }
        state = "session_transcript_index_state"
        indexed = dict(
            self._optional(state, f"SELECT session_id, indexed_seq FROM {state} WHERE NOT needs_rebuild")
        )
        cold = "session_transcript_cold_archives"
        query = f"SELECT session_id, w.updated_at FROM {cold} LEFT JOIN session_windows w USING (session_id)"
        for session, updated in self._optional(cold, query):
            self.gaps.add(session, until=moment(updated))
        sessions = {}
        for session, key, *_rest, last in windows:
            if isinstance(session, str) and isinstance(key, str) and isinstance(last, int):
                ending = None if session in current else endings.get(session, ContextEnd(EndCause.RESET))
                reached = indexed.get(session)
                is_indexed = bool(self._search) and isinstance(reached, int) and reached >= last
                sessions[session] = TableTranscript(self, session, key, ending, is_indexed)
        for session, record in self._flush_records():
            with suppress(LookupError, TypeError, msgspec.DecodeError):
                sessions[session].flush = msgspec.json.decode(record, type=FlushRecord)
        return sessions

    def _flush_records(self) -> list[Any]:
        if "entry_json" not in {row[1] for row in self.rows("PRAGMA table_info(session_nodes)")}:
            return []
        return self.rows(
            "SELECT current_session_id, json_extract(entry_json, '$.memoryFlush') FROM session_nodes"
            " WHERE instr(entry_json, '\"memoryFlush\"') AND json_valid(entry_json)"
        )

    def archives(self) -> list[LineTranscript]:
        table = "session_transcript_archives"
        rows = self._optional(
            table, f"SELECT session_id, generation, session_key, reason, created_at FROM {table}"
        )
        return [
            LineTranscript(
                str(session),
                str(key),
                ContextEnd(EndCause.DELETED if reason == "deleted" else EndCause.RESET, moment(at)),
                moment(at),
                partial(self._archive, session, generation),
                self._cache,
            )
            for session, generation, key, reason, at in rows
        ]

    def _archive(self, session: str, generation: str) -> bytes | None:
        for encoding, content in self.rows(
            "SELECT encoding, CAST(archive_blob AS BLOB) FROM session_transcript_archives"
            " WHERE session_id = ? AND generation = ? AND length(archive_blob) <= ?",
            *(session, generation, MAX_TRANSCRIPT_BYTES),
        ):
            return unpacked(content, MAX_TRANSCRIPT_BYTES) if encoding == "zstd" else bytes(content)
        return None

    def _search_columns(self) -> dict[str, str]:
        """The columns of FTS5's plain table (c0, c1, …), which is twice as quick to scan."""
        described = self._optional(_SEARCH_ROWS, f"PRAGMA table_info({_SEARCH})")
        columns = {name: f"c{number}" for number, name, *_more in described}
        return columns if columns.keys() >= {"text", "session_id", "message_id", "role", "timestamp"} else {}

    def spoken(
        self, role: str, since: datetime | None, wanted: Callable[[Transcript], bool]
    ) -> Iterator[list[Spoken]]:
        """Yields messages in batches, newest first, from the search table, so no event is decoded."""
        sessions = list(filter(wanted, self.sessions.values()))
        indexed = {each.session.encode(): each for each in sessions if each.is_indexed}
        before, earliest = _LAST, since.timestamp() * 1000 if since else 0
        while indexed:
            query = _SPOKEN.format_map(self._search)
            if not (rows := self.rows(query, MAX_MESSAGE_BYTES + 1, before, role, earliest, _TEXTS_AT_ONCE)):
                break
            before = rows[-1][0]
            yield [
                (indexed[session], message, text)
                for _row, session, message, text in rows
                if session in indexed and text
            ]
        yield from (each.spoken(role, since) for each in sessions if not each.is_indexed)

    def _find_write_results(self, since: datetime) -> list[tuple[str, int]]:
        """Finds write results among the newest events. Recent ones beyond those count as a gap."""
        earliest = since.timestamp() * 1000
        ((last,),) = self.rows("SELECT coalesce(max(rowid), 0) FROM transcript_events") or [(0,)]
        first = last - MAX_RECENT_EVENTS
        ((start,),) = self.rows(_FIRST_OF_RECENT_SESSIONS, earliest) or [(0,)]
        rows = self.rows(
            "SELECT session_id, seq FROM transcript_events WHERE rowid > ? AND created_at >= ?"
            f" AND {is_write_result(self.outline)} ORDER BY rowid DESC",
            *(last if start is None else max(first, start - 1), earliest, *WRITE_RESULT_WORDS),
        )
        older = "SELECT created_at >= ? FROM transcript_events WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1"
        if self.rows(older, earliest, first) == [(1,)]:
            self.gaps.add(self._path, "older events")
        return rows

    def used_since(self, since: datetime) -> list[Transcript]:
        latest = f"SELECT e.created_at {_OF_SESSION} DESC LIMIT 1"
        query = f"SELECT session_id FROM session_windows w WHERE ({latest}) >= ?"
        rows = self.rows(query, since.timestamp() * 1000) if self.sessions else []
        return [self.sessions[session] for (session,) in rows if session in self.sessions]

    def write_results(self, since: datetime) -> Iterator[tuple[Transcript, Placed]]:
        if since not in self._write_results:
            self._write_results[since] = self._find_write_results(since) if self.sessions else []
        for session, position in self._write_results[since]:
            if transcript := self.sessions.get(session):
                yield from ((transcript, each) for each in transcript.at(position))


class TableTranscript(Transcript):
    """A transcript in the database. A position is an event's `seq`."""

    def __init__(
        self, tables: ChatTables, session: str, key: str, ending: ContextEnd | None, is_indexed: bool
    ) -> None:
        super().__init__(session, key, ending, tables.gaps)
        self._tables, self.is_indexed = tables, is_indexed

    def _page(self, condition: str, *values: object) -> list[tuple[int, bytes | None]]:
        query = (
            f"SELECT seq, {self._tables.payload} FROM transcript_events WHERE session_id = ? AND {condition}"
        )
        return [
            (position, unpacked(packed, MAX_EVENT_BYTES) if isinstance(packed, bytes) else plain)
            for position, plain, packed in self._tables.rows(query, self.session, *values)
            if isinstance(position, int)
        ]

    @property
    def last_position(self) -> int:
        return _LAST

    def at(self, position: int) -> Iterator[Placed]:
        return self.decoded(self._page("seq = ?", position))

    def stored(self, start: int, backwards: bool = False) -> Iterator[tuple[int, bytes | None]]:
        condition = "seq <= ? ORDER BY seq DESC LIMIT ?" if backwards else "seq >= ? ORDER BY seq LIMIT ?"
        size = 4
        while page := self._page(condition, start, size):
            yield from page
            start, size = page[-1][0] + (-1 if backwards else 1), min(size * 2, 32)

    def _positions(self, column: str, field: str, value: str, after: int = -1) -> list[int]:
        if self.is_indexed:
            table, condition = "transcript_event_identities", f"{column} = ?"
        else:
            table, condition = "transcript_events", f"instr({self._tables.outline}, ?)"
            value = f'"{field}":"{value}"'
        query = f"SELECT seq FROM {table} WHERE session_id = ? AND {condition}"
        rows = self._tables.rows(query, self.session, value)
        return sorted(position for (position,) in rows if isinstance(position, int) and position > after)

    def position_of(self, event_id: str) -> int | None:
        return next(iter(self._positions("event_id", "id", event_id)), None)

    def cuts(self, after: int) -> Iterator[Placed]:
        kinds = ("reset", "compaction")
        for position in sorted(
            each for kind in kinds for each in self._positions("event_type", "type", kind, after)
        ):
            yield from (each for each in self.at(position) if each[1].type in kinds)
