"""Each agent's checks and repairs over time. Trouble with this file never stops a check."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from memlight.api.history import Event, LightState, MemorySize
from memlight.engine.store.database import Database
from memlight.engine.store.store import Store
from memlight.engine.store.timeline import keyed, since, with_changes
from memlight.model.findings import Diagnosis
from memlight.model.language import _
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Layer, Outcome
from memlight.model.work import Refused

FORMAT = 1
MAX_ROWS_PER_AGENT = 2_000
MAX_ROWS = 10_000
_MAX_CONTEXT_CHARS = 500
_EVERY_KIND = ""
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS events (
        id INTEGER PRIMARY KEY, agent TEXT, session_kind TEXT, first REAL, last REAL, body TEXT
    );
    CREATE TABLE IF NOT EXISTS sizes (
        id INTEGER PRIMARY KEY, agent TEXT, session_kind TEXT, first REAL, last REAL, body TEXT
    );
    CREATE INDEX IF NOT EXISTS events_by_agent ON events (agent);
    CREATE INDEX IF NOT EXISTS sizes_by_agent ON sizes (agent);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_Row = tuple[float, float, str]


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.path = store.data_dir / "history.sqlite"
        self._database = Database(self.path, _SCHEMA, FORMAT, store.notices)

    def record_check(self, target: Target, diagnosis: Diagnosis, context: Mapping[str, str]) -> None:
        check = {
            "type": "check",
            "depth": diagnosis.depth,
            "verdict": diagnosis.verdict,
            "lights": {f.layer: LightState(f.light, f.state, f.reason) for f in diagnosis.findings},
            "context": {name: _bounded(value) for name, value in context.items()},
        }
        facts = diagnosis[Layer.BOOTSTRAP].facts
        raw, limit = facts.get("rawChars"), None if facts.get("onDemand") else facts.get("limitChars")
        where = self._agent(target), target.session_kind.value, diagnosis.checked_at

        def record(database: sqlite3.Connection) -> None:
            _add(database, "events", *where, check, fold=True)
            if isinstance(raw, int):
                size = {"raw_chars": raw, "limit_chars": limit if isinstance(limit, int) else None}
                _add(database, "sizes", *where, size, fold=True)

        self._database.use(record, write=True)

    def record_repair(self, target: Target, action: Action, outcome: Outcome) -> datetime:
        """Returns its time, by which `revise_repair` finds it."""
        return self._record(target, {"type": "repair", "action": action, "outcome": outcome})

    def revise_repair(self, target: Target, at: datetime, outcome: Outcome) -> None:
        query = "UPDATE events SET body = json_set(body, '$.outcome', ?) WHERE agent = ? AND first = ?"
        values = outcome.value, self._agent(target), at.timestamp()
        self._database.use(lambda database: database.execute(query, values), write=True)

    def record_undo(self, target: Target, action: Action) -> None:
        self._record(target, {"type": "undo", "action": action})

    def _record(self, target: Target, event: dict[str, object]) -> datetime:
        where = self._agent(target), _EVERY_KIND, datetime.now(UTC)
        self._database.use(lambda database: _add(database, "events", *where, event, fold=False), write=True)
        return where[2]

    def timeline(self, target: Target) -> tuple[Event, ...]:
        """The agent's events, newest first."""
        return tuple(with_changes(self._events(target)))[::-1]

    def since(self, target: Target, layer: Layer) -> datetime | None:
        """When the layer was first seen in the state that it was last seen in."""
        return since(self._events(target), layer)

    def sizes(self, target: Target) -> tuple[MemorySize, ...]:
        """The sizes of MEMORY.md, oldest first. A size that lasted gives two points."""
        points = []
        for first, last, body in self._rows("sizes", target):
            with suppress(ValueError, TypeError, msgspec.ValidationError):
                for time in dict.fromkeys((first, last)):
                    points.append(msgspec.convert(json.loads(body) | {"time": _time(time)}, MemorySize))
        return tuple(points)

    def erase(self, target: Target) -> None:
        """Erases one agent's history. Raises Refused if it cannot."""
        agent = self._agent(target)

        def delete(database: sqlite3.Connection) -> bool:
            database.execute("DELETE FROM events WHERE agent = ?", (agent,))
            database.execute("DELETE FROM sizes WHERE agent = ?", (agent,))
            return True

        if not self._database.use(delete, write=True):
            raise Refused(_("The history in {path} could not be erased.", path=self.path))

    def _agent(self, target: Target) -> str:
        return self._store.agent(target).folder.name

    def _rows(self, table: str, target: Target) -> list[_Row]:
        query = (
            f"SELECT first, last, body FROM {table} WHERE agent = ? AND session_kind IN (?, ?) ORDER BY id"
        )
        values = self._agent(target), target.session_kind.value, _EVERY_KIND
        return (
            self._database.use(lambda database: database.execute(query, values).fetchall(), write=False) or []
        )

    def _events(self, target: Target) -> list[Event]:
        events = []
        for first, last, body in self._rows("events", target):
            # A row with names that only a later release knows is passed over.
            with suppress(ValueError, TypeError, msgspec.ValidationError):
                fields = json.loads(body) | {"time": _time(first), "last_time": _time(last)}
                events.append(keyed(msgspec.convert(fields, Event)))
        return events


def _add(
    database: sqlite3.Connection,
    table: str,
    agent: str,
    kind: str,
    time: datetime,
    body: object,
    *,
    fold: bool,
) -> None:
    # The standard `json` is used because it can carry paths that are not valid Unicode.
    text = json.dumps(msgspec.to_builtins(body), sort_keys=True, separators=(",", ":"))
    seconds = time.timestamp()
    latest = database.execute(
        f"SELECT id, body FROM {table} WHERE agent = ? AND session_kind IN (?, ?) ORDER BY id DESC LIMIT 1",
        (agent, kind, _EVERY_KIND),
    ).fetchone()
    if fold and latest and latest[1] == text:
        database.execute(f"UPDATE {table} SET last = max(last, ?) WHERE id = ?", (seconds, latest[0]))
        return
    database.execute(
        f"INSERT INTO {table} VALUES (NULL, ?, ?, ?, ?, ?)", (agent, kind, seconds, seconds, text)
    )
    database.execute(
        f"DELETE FROM {table} WHERE agent = :agent"
        f" AND id <= (SELECT id FROM {table} WHERE agent = :agent ORDER BY id DESC LIMIT 1 OFFSET :rows)",
        {"agent": agent, "rows": MAX_ROWS_PER_AGENT},
    )
    database.execute(
        f"DELETE FROM {table} WHERE id <= (SELECT id FROM {table} ORDER BY id DESC LIMIT 1 OFFSET ?)",
        (MAX_ROWS,),
    )


def _bounded(value: str) -> str:
    return value if len(value) <= _MAX_CONTEXT_CHARS else value[:_MAX_CONTEXT_CHARS] + "…"


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
