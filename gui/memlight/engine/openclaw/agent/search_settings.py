"""An agent's settings for its search index, whose place in the config depends on the release."""

import os
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.config.loader import Key, Keys, as_list, as_text, dig
from memlight.model.lazy import lazy

BUILT_IN_MEMORY = "memory-core"
_DEFAULT_RESULTS = 6


class SearchSettings(AgentSettings):
    @property
    def other_memory_plugin(self) -> str | None:
        slot = as_text(self.config.get("plugins", "slots", "memory"))
        if self.config.get("memory", "backend") == "qmd" and not self.release.traits.built_in_index_only:
            return "qmd"
        return None if slot in ("", "none", BUILT_IN_MEMORY) else slot

    @property
    def memory_plugin_off(self) -> bool:
        plugins = self.config.get("plugins")
        return (
            dig(plugins, "enabled") is False
            or dig(plugins, "slots", "memory") == "none"
            or dig(plugins, "entries", BUILT_IN_MEMORY, "enabled") is False
            or BUILT_IN_MEMORY in as_list(dig(plugins, "deny"))
        )

    @property
    def dreaming_keys(self) -> Keys:
        """Where dreaming's settings are, which all agents share under the memory plugin."""
        plugin = as_text(self.config.get("plugins", "slots", "memory"))
        return (
            "plugins",
            "entries",
            BUILT_IN_MEMORY if plugin in ("", "none") else plugin,
            "config",
            "dreaming",
        )

    @property
    def dreams(self) -> bool:
        chosen = self.config.get(*self.dreaming_keys, "enabled")
        return self.release.traits.dreams_by_default if chosen is None else chosen is not False

    @lazy
    def index_path(self) -> Path:
        if self.release.traits.separate_index:
            return self.early_index_path
        return self.profile.state_dir / "agents" / self.id / "agent" / "openclaw-agent.sqlite"

    @property
    def early_index_path(self) -> Path:
        state = self.profile.state_dir
        moved = as_text(self.search_setting("store", "path")).replace("{agentId}", self.id)
        if moved.startswith("~/"):
            return self.profile.home / moved[2:]
        return Path(os.path.abspath(moved)) if moved else state / "memory" / f"{self.id}.sqlite"

    @property
    def search_keys(self) -> Keys:
        """Where this agent's own search settings are."""
        section = ("memory", "search") if self.release.traits.agent_entries else ("memorySearch",)
        return *self.member.keys, *section

    @property
    def shared_search_keys(self) -> Keys:
        if self.release.traits.agent_entries:
            return "memory", "search"
        return "agents", "defaults", "memorySearch"

    def search_setting(self, *keys: Key) -> Any:
        own = self.config.get(*self.search_keys, *keys)
        return self.config.get(*self.shared_search_keys, *keys) if own is None else own

    @property
    def search_enabled(self) -> bool:
        return self.search_setting("enabled") is not False and not self.memory_plugin_off

    @property
    def search_provider(self) -> str:
        return as_text(self.search_setting("provider")) or "auto"

    @property
    def embedding_model(self) -> str:
        return as_text(self.search_setting("model"))

    @property
    def splits_words_into_parts(self) -> bool:
        return self.tokenizer == "trigram"

    @property
    def searches_notes(self) -> bool:
        return "memory" in self.search_sources

    @property
    def indexes_notes(self) -> bool:
        return self.search_enabled and "memory" in self.index_sources

    @property
    def indexes_chats(self) -> bool:
        return "sessions" in self.index_sources

    @property
    def fades_dated_notes(self) -> bool:
        is_asked_for = self.search_setting("query", "hybrid", "temporalDecay", "enabled") is True
        return self.release.traits.fades_dated_notes or is_asked_for

    @property
    def result_count(self) -> int:
        """How many results a search gives the model."""
        count = self.search_setting("query", "maxResults")
        return count if isinstance(count, int) else _DEFAULT_RESULTS

    @property
    def keyword_only_on_purpose(self) -> bool:
        return self.search_provider == "none"

    @property
    def tokenizer(self) -> str:
        return as_text(self.search_setting("store", "fts", "tokenizer")) or "unicode61"

    @property
    def search_sources(self) -> list[str]:
        """Transcripts count only where they are indexed at all; with nothing left, the notes do."""
        transcripts = (
            self.search_setting("experimental", "sessionMemory") is True or self.remembers_conversations
        )
        usable = ("memory", "sessions") if transcripts else ("memory",)
        chosen = as_list(self.search_setting("sources"))
        return [source for source in usable if source in chosen] or ["memory"]

    @property
    def index_sources(self) -> set[str]:
        return {*self.search_sources, *(["sessions"] if self.remembers_conversations else [])}

    @property
    def remembers_conversations(self) -> bool:
        chosen = self.search_setting("rememberAcrossConversations")
        if chosen is not None or not self.release.traits.indexes_chats:
            return chosen is True
        split = any(dig(binding, "session", "dmScope") for binding in as_list(self.config.get("bindings")))
        return self.config.get("session", "dmScope") in (None, "main") and not split

    @property
    def extra_paths(self) -> list[tuple[str, str]]:
        """Each extra path as written, with its pattern or an empty one."""
        return [
            (path, as_text(dig(entry, "pattern")))
            for keys in dict.fromkeys((self.shared_search_keys, self.search_keys))
            for entry in as_list(self.config.get(*keys, "extraPaths"))
            if (path := as_text(entry) or as_text(dig(entry, "path")))
        ]
