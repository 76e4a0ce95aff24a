"""Dreaming: OpenClaw's nightly job, which adds lines to MEMORY.md and leaves its trust record behind."""

import re

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import Keys, as_text, dig
from memlight.engine.openclaw.disk import content_hash

MARK = "openclaw-memory-promotion"
_MARKER = re.compile(rf"<!--\s*{MARK}:".encode(), re.I)
_HEADING = re.compile(rb"\n## Promoted From Short-Term Memory \(")
_NIGHTS_LOOKED_BACK = 60


def _settings(agent: Agent) -> Keys:
    """The keys of dreaming's settings, which all agents share under the memory plugin."""
    plugin = as_text(agent.config.get("plugins", "slots", "memory"))
    return ("plugins", "entries", BUILT_IN_MEMORY if plugin in ("", "none") else plugin, "config", "dreaming")


def switch_off(draft: "ConfigDraft", agent: Agent) -> None:
    draft.set((*_settings(agent), "enabled"), False)


def is_on(agent: Agent) -> bool:
    chosen = agent.config.get(*_settings(agent), "enabled")
    return agent.release.traits.dreams_by_default if chosen is None else chosen is not False


def adds_to_memory(agent: Agent) -> bool:
    promoting = agent.config.get(*_settings(agent), "phases", "deep")
    promotes = dig(promoting, "enabled") is not False and dig(promoting, "limit") != 0
    has_jobs = agent.config.get("cron", "enabled") is not False
    return is_on(agent) and promotes and has_jobs and not agent.memory_plugin_off


def has_promoted(content: bytes) -> bool:
    return bool(_MARKER.search(content))


def was_first_to_edit(content: bytes, recorded_hash: str) -> bool:
    """Whether the recorded text is all there, with a section of dreaming's straight after it."""
    starts = [heading.start() for heading in _HEADING.finditer(content)][-_NIGHTS_LOOKED_BACK:]
    # Dreaming ends the last line first, if the agent has not.
    before = (text for start in starts for text in (content[:start], content[:start].removesuffix(b"\n")))
    return has_promoted(content) and recorded_hash in map(content_hash, before)
