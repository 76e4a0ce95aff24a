"""Chats as OpenClaw stores them, written without it: tables since 2026.8, files of JSON lines before."""

import json
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

import zstandard

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.chat_search import ChatSearch
from tests.support.homes import write
from tests.support.openclaw.install import NEWEST

DAY = 86_400
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS auth_profile_store (store_json);
CREATE TABLE IF NOT EXISTS session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT);
CREATE TABLE IF NOT EXISTS session_windows (
  session_id TEXT PRIMARY KEY, session_key TEXT, previous_session_id, reason, created_at, updated_at);
CREATE TABLE IF NOT EXISTS transcript_events (
  session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB, navigation_json TEXT,
  PRIMARY KEY (session_id, seq));
CREATE TABLE IF NOT EXISTS transcript_event_identities (
  session_id TEXT, event_id TEXT, seq INTEGER, event_type TEXT, PRIMARY KEY (session_id, event_id));
CREATE INDEX IF NOT EXISTS by_type ON transcript_event_identities (session_id, event_type, seq DESC);
CREATE TABLE IF NOT EXISTS session_transcript_index_state (session_id, indexed_seq, needs_rebuild);
CREATE TABLE IF NOT EXISTS session_transcript_archives (
  session_id, generation, session_key, reason, encoding, archive_blob, created_at);
CREATE VIRTUAL TABLE IF NOT EXISTS session_transcript_fts USING fts5 (
  text, session_id UNINDEXED, message_id UNINDEXED, role UNINDEXED, timestamp UNINDEXED);
"""


def database(agent):
    path = agent.home.state / "agents" / agent.name / "agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def sessions_folder(agent):
    return agent.home.state / "agents" / agent.name / "sessions"


def sql(agent, statement, *values):
    with closing(sqlite3.connect(database(agent))) as connection, connection:
        return connection.execute(statement, values).fetchall()


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _words(message):
    content = message.get("content", "")
    return content if isinstance(content, str) else "\n".join(each.get("text", "") for each in content)


class Chat:
    """Each method adds what OpenClaw would. Nothing is on disk until `store`."""

    def __init__(self, agent, key="main", *, ago=3600, folder=None):
        self.agent, self.key, self.session = agent, f"agent:{agent.name}:{key}", str(uuid.uuid4())
        self.in_tables = agent.home.release == NEWEST
        self.now, self.events, self._times = time.time() - ago, [], []
        self.add("session", id=self.session, cwd=str(folder or agent.workspace))

    def add(self, kind, **fields):
        self.now += 0.01
        self.events.append({"type": kind, "id": str(uuid.uuid4()), "timestamp": _iso(self.now), **fields})
        self._times.append(int(self.now * 1000))
        return self

    def message(self, role, content, **fields):
        return self.add("message", message={"role": role, "content": content, **fields})

    def says(self, text, owner=True, name=None, **fields):
        sender = {"senderIsOwner": owner, "senderName": name}
        sender = {key: value for key, value in sender.items() if value is not None}
        return self.message("user", text, **({"__openclaw": sender} if sender else {}), **fields)

    def answers(self, text="I will remember that.", **fields):
        usage = {"input": 9000, "output": 20, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 9020}
        return self.message("assistant", [{"type": "text", "text": text}], usage=usage, **fields)

    def _result(self, call, tool, text, details, failed):
        content = [{"type": "text", "text": text}]
        return self.message(
            "toolResult", content, toolCallId=call, toolName=tool, details=details, isError=failed
        )

    def calls(self, tool, arguments, text="", *, error=None, details=None):
        call = f"call{len(self.events)}"
        details = {"status": "error", "tool": tool, "error": error} if error else details or {}
        text = text or json.dumps(details)
        wrapped = self.in_tables and tool.startswith(("memory_", "sessions_"))
        name, given = ("tool_call", {"id": tool, "args": arguments}) if wrapped else (tool, arguments)
        self.message("assistant", [{"type": "toolCall", "id": call, "name": name, "arguments": given}])
        if wrapped:
            result = {"content": [{"type": "text", "text": text}], "details": details}
            inner = {"parentToolCallId": call, "toolName": tool, "input": arguments, "result": result}
            inner["isError"] = bool(error)
            self.message("custom", "", customType="openclaw.nested-tool.v1", details=inner)
            details = {"tool": {"name": tool}, "result": result}
        return self._result(call, name, text, details, bool(error) and self.agent.home.release != "2026.3.24")

    def writes(self, path, content, **more):
        done = "" if more else f"Successfully wrote {len(content)} bytes to {path}"
        return self.calls("write", {"path": path, "content": content}, done, **more)

    def fails_to_edit(self, text, path="MEMORY.md"):
        edit = {"oldText": "no such text", "newText": text}
        arguments = edit if self.agent.home.release == "2026.3.24" else {"edits": [edit]}
        return self.calls(
            "edit", {"path": path, **arguments}, error=f"Could not find the exact text in {path}."
        )

    def is_denied(self):
        return self._result(f"call{len(self.events)}", "write", "Tool write not found", {}, True)

    def searches(self, *snippets, **details):
        results = [{"path": "memory/note.md", "snippet": each} for each in snippets]
        return self.calls("memory_search", {"query": "words"}, details={"results": results, **details})

    def compacts(self, summary="Small talk.", kept=1):
        return self.add("compaction", summary=summary, firstKeptEntryId=self.events[-kept]["id"])

    def store(self, ended=None, *, indexed=True):
        """`ended` is "reset" or "deleted"."""
        if self.in_tables and ended == "reset":
            self.add("reset", reason="new")
        lines = [_compact(event) for event in self.events]
        if not self.in_tables:
            return self._store_file("".join(f"{line}\n" for line in lines), ended)
        with closing(sqlite3.connect(database(self.agent))) as connection, connection:
            connection.executescript(_SCHEMA)
            if ended == "deleted":
                blob = zstandard.compress("\n".join(lines).encode())
                row = (self.session, "0", self.key, ended, "zstd", blob, self._times[-1])
                connection.execute("INSERT INTO session_transcript_archives VALUES (?,?,?,?,?,?,?)", row)
                write(sessions_folder(self.agent) / f"{self._archive_name(ended)}.{'0' * 32}.zst", blob)
            else:
                self._store_rows(connection, lines, indexed)
        return self

    def _store_rows(self, connection, lines, indexed):
        session, run = self.session, connection.execute
        run("REPLACE INTO session_nodes VALUES (?,?)", (self.key, session))
        run(
            "INSERT INTO session_windows VALUES (?,?,NULL,NULL,?,?)",
            (session, self.key, *self._times[:1] * 2),
        )
        run(
            "INSERT INTO session_transcript_index_state VALUES (?,?,?)",
            (session, len(lines) - 1, not indexed),
        )
        for seq, (event, line, at) in enumerate(zip(self.events, lines, self._times, strict=True)):
            message = event.get("message", {})
            row = (session, seq, line, at, None, None)
            if len(line) > 1024:
                outline = {key: message[key] for key in ("role", "toolName", "isError") if key in message}
                outline = _compact({"model": {"type": event["type"], "id": event["id"], "message": outline}})
                row = (session, seq, None, at, zstandard.compress(line.encode()), outline)
            run("INSERT INTO transcript_events VALUES (?,?,?,?,?,?)", row)
            run(
                "INSERT INTO transcript_event_identities VALUES (?,?,?,?)",
                (session, event["id"], seq, event["type"]),
            )
            if indexed and message.get("role") in ("user", "assistant") and (text := _words(message).strip()):
                row = (text, session, event["id"], message["role"], at)
                run("INSERT INTO session_transcript_fts VALUES (?,?,?,?,?)", row)

    def _archive_name(self, ended):
        return f"{self.session}.jsonl.{ended}.{_iso(self.now).replace(':', '-')}"

    def _store_file(self, content, ended):
        folder = sessions_folder(self.agent)
        self.path = write(folder / (self._archive_name(ended) if ended else f"{self.session}.jsonl"), content)
        index = folder / "sessions.json"
        entries = json.loads(index.read_text()) if index.exists() else {}
        if not ended:
            entries[self.key] = {"sessionId": self.session, "sessionFile": str(self.path)}
        write(index, json.dumps(entries))
        if self.agent.home.release != "2026.3.24":
            started = {"type": "session.started", "sessionId": self.session, "sessionKey": self.key}
            write(folder / f"{self.session}.trajectory.jsonl", _compact(started) + "\n")
        return self


def snapshot(agent):
    return AgentSnapshot(agent.services, agent.target)


def heard(agent, words):
    seen = snapshot(agent)
    return ChatSearch(seen.agent).heard(seen, words)


def fates(found):
    return [(each.write, each.context, each.lookup) for each in found.said]


def story(found):
    return " ".join(f"{each.lead} {each.quote} {each.sequel}" for each in found.story)
