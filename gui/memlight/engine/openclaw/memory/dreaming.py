"""Dreaming: OpenClaw's nightly job, which adds lines to MEMORY.md and leaves its trust record behind."""

import re

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import dig
from memlight.engine.openclaw.disk import content_hash

MARK = "openclaw-memory-promotion"
_MARKER = re.compile(rf"<!--\s*{MARK}:".encode(), re.I)
_HEADING = re.compile(rb"\n## Promoted From Short-Term Memory \(")
_NIGHTS_LOOKED_BACK = 60


def switch_off(draft: "ConfigDraft", agent: Agent) -> None:
    draft.set((*agent.dreaming_keys, "enabled"), False)


def adds_to_memory(agent: Agent) -> bool:
    promoting = agent.config.get(*agent.dreaming_keys, "phases", "deep")
    promotes = dig(promoting, "enabled") is not False and dig(promoting, "limit") != 0
    has_jobs = agent.config.get("cron", "enabled") is not False
    return agent.dreams and promotes and has_jobs and not agent.memory_plugin_off


def has_promoted(content: bytes) -> bool:
    return bool(_MARKER.search(content))


def was_first_to_edit(content: bytes, recorded_hash: str) -> bool:
    """Whether the recorded text is all there, with a section of dreaming's straight after it."""
    starts = [heading.start() for heading in _HEADING.finditer(content)][-_NIGHTS_LOOKED_BACK:]
    # Dreaming ends the last line first, if the agent has not.
    before = (text for start in starts for text in (content[:start], content[:start].removesuffix(b"\n")))
    return has_promoted(content) and recorded_hash in map(content_hash, before)
