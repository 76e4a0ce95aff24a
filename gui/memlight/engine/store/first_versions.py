"""The versions that the first release kept: of MEMORY.md alone, each in a plain file."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from memlight.engine.store.store import AgentStore
from memlight.files import notices
from memlight.files.looking import listing
from memlight.files.private import Damaged, read_private, set_aside
from memlight.model.patterns import compile_later

# Format, place in the order, time, digest.
_NAME = compile_later(r"v1-\d{10}-(\d{1,11})-([0-9a-f]{32})")
_SHRUNK_TO = 0.6


class FirstVersion(Struct):
    file: Path
    at: datetime
    content: bytes
    lost_at: datetime | None = (
        None  # set where the next version is much shorter, and that is still to be told
    )


def _read(agent: AgentStore, file: Path, digest: str) -> bytes | None:
    with suppress(Damaged):
        content = read_private(file)
        if content is None or hashlib.sha256(content).hexdigest().startswith(digest):
            return content
    agent.notices.add(notices.damaged(file, set_aside(file)))
    return None


def first_versions(agent: AgentStore, folder: Path) -> list[FirstVersion]:
    """Oldest first."""
    found: list[FirstVersion] = []
    digests = []
    try:
        for parts in filter(None, map(_NAME.fullmatch, listing(folder))):
            if (content := _read(agent, folder / parts[0], parts[2])) is not None:
                found.append(
                    FirstVersion(folder / parts[0], datetime.fromtimestamp(int(parts[1]), UTC), content)
                )
                digests.append(parts[2])
    except OSError as error:
        agent.notices.add(notices.unreadable(folder, error))
        return []
    settled = agent.losses.load().versions
    for index in reversed(range(len(found) - 1)):
        if len(found[index + 1].content) <= _SHRUNK_TO * len(found[index].content):
            found[index].lost_at = found[index + 1].at
        if digests[index] in settled:
            break
    return found
