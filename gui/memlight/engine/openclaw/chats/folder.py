"""The sessions folder: all chats of the releases before 2026.8, and the archives of any release."""

import os
import re
from collections.abc import Container
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from memlight.engine.openclaw.chats.events import moment, unpacked
from memlight.engine.openclaw.chats.limits import MAX_TRANSCRIPT_BYTES
from memlight.engine.openclaw.chats.lines import LineTranscript, TranscriptCache
from memlight.engine.openclaw.chats.transcript import ContextEnd, EndCause, FlushRecord
from memlight.files.paths import is_file, listing, look, read_bytes

_NAME = re.compile(
    r"(?P<stem>[^.]+)\.jsonl"
    r"(?:\.(?P<cause>reset|deleted)\.(?P<day>[\d-]{10}T)(?P<time>[\d-]{8}[.\d]*Z)(?:\.\w{32})?)?(?:\.zst)?"
)


class _Entry(Struct, rename="camel"):
    session_id: str = ""
    session_file: str | None = None
    usage_family_session_ids: list[str] = []
    memory_flush_compaction_count: int | None = None
    memory_flush_failure_count: int | None = None

    @property
    def flush(self) -> FlushRecord | None:
        count = self.memory_flush_compaction_count
        if self.memory_flush_failure_count:
            return FlushRecord("failed", count)
        return None if count is None else FlushRecord(compaction_count=count)


def _entries(index: Path) -> dict[str, _Entry] | None:
    try:
        return msgspec.json.decode(read_bytes(index).removeprefix(b"\xef\xbb\xbf"), type=dict[str, _Entry])
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None


def _content(path: Path) -> bytes | None:
    try:
        raw = read_bytes(path, MAX_TRANSCRIPT_BYTES)
    except OSError:
        return None
    return unpacked(raw, MAX_TRANSCRIPT_BYTES) if path.suffix == ".zst" else raw


def _key_in_log(log: Path) -> str | None:
    """Reads a session's key from the log of its runs, the only place where 2026.7 keeps it."""
    try:
        if not is_file(log):
            return None
        with open(log, "rb") as file:
            found = re.search(rb'"sessionKey": ?"([^"\\]+)"', file.readline(1024))
    except OSError:
        return None
    return found[1].decode("utf-8", "replace") if found else None


def transcripts_in(index: Path, known: Container[str], cache: TranscriptCache) -> list[LineTranscript]:
    """The folder's transcripts, except the `known` ones. `index` lists the chats that go on."""
    folder = index.parent
    try:
        names = listing(folder)
    except OSError:
        cache.gaps.add(folder)
        return []
    entries = _entries(index) if index.name in names else None
    if entries is None and index.name in names:
        cache.gaps.add(index)
    current: dict[str, str] = {}
    former: dict[str, str] = {}
    for key, entry in (entries or {}).items():
        # The file wins: 2026.3 can give a chat a new id and go on in the old file.
        current[os.path.basename(entry.session_file or f"{entry.session_id}.jsonl")] = key
        former |= dict.fromkeys((entry.session_id, *entry.usage_family_session_ids), key)
    found = []
    for name in names:
        if not (parts := _NAME.fullmatch(name)) or (stem := parts["stem"]) in known:
            continue
        ending = None
        if parts["cause"]:
            ending = ContextEnd(
                EndCause(parts["cause"]), moment(parts["day"] + parts["time"].replace("-", ":"))
            )
        elif name not in current:
            ending = ContextEnd(EndCause.UNKNOWN if entries is None else EndCause.RESET)
        status = look(folder / name)
        changed = moment(status.st_mtime * 1000) if isinstance(status, os.stat_result) else None
        whose = current.get(f"{stem}.jsonl") or former.get(stem)
        learn = partial(_key_in_log, folder / f"{stem}.trajectory.jsonl")
        load = partial(_content, folder / name)
        found.append(LineTranscript(name, whose or learn, ending, changed, load, cache))
        found[-1].flush = entries[current[name]].flush if entries and name in current else None
    return found
