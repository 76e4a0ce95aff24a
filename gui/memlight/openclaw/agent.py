"""One agent's settings, resolved from the config as its release of OpenClaw would."""

import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.openclaw.config import Config, Key, Keys, as_list, as_text, dig, load_config
from memlight.openclaw.errors import Unlearned
from memlight.openclaw.profiles import Profile
from memlight.openclaw.program import Program, find_programs
from memlight.openclaw.release import NEWEST, parse_release
from memlight.openclaw.roster import Member, Roster

BUILT_IN_MEMORY = "memory-core"
BUILT_IN_RUNTIMES = ("", "auto", "openclaw", "pi", "default")
SEARCH_TOOL, READ_TOOL = "memory_search", "memory_get"
_GROUPS = {
    SEARCH_TOOL: ("group:memory", "group:openclaw", "group:plugins", BUILT_IN_MEMORY),
    READ_TOOL: ("group:memory", "group:openclaw", "group:plugins", BUILT_IN_MEMORY),
    "write": ("group:fs",),
    "edit": ("group:fs",),
    "apply_patch": ("group:fs",),
}


class Installation:
    """A profile with its program and config. A config that cannot be used reads as empty, with a `problem`."""

    def __init__(
        self, environ: Mapping[str, str], profile: Profile, chosen_program: str | None = None
    ) -> None:
        self.environ, self.profile = environ, profile
        self.programs = find_programs(environ, profile, chosen_program)
        self.program: Program | None = self.programs[0] if self.programs else None
        self.problem: Unlearned | None = None
        try:
            self.config = load_config(profile)
        except Unlearned as problem:
            self.config, self.problem = Config({}, {}, {}, profile.env), problem
        last_used = parse_release(self.config.get("meta", "lastTouchedVersion"))
        self.known_release = (self.program and self.program.release) or last_used
        self.release = self.known_release or NEWEST
        self.roster = Roster(profile, self.config, self.release)
        if self.known_release and (rejection := self.roster.rejection()):
            message = _("OpenClaw will refuse the settings in {path}. {why}")
            self.problem = Unlearned(
                Reason.CONFIG_UNREADABLE, message.format(path=profile.config_path, why=rejection)
            )
        elif not profile.exists:
            message = _("There is no OpenClaw set-up in {path}.").format(path=profile.state_dir)
            self.problem = Unlearned(Reason.OPENCLAW_NOT_FOUND, message)


def names_tool(entry: object, tool: str) -> bool:
    name = as_text(entry).lower()
    return name in _GROUPS[tool] or fnmatchcase(tool, name)


class Agent:
    def __init__(self, installation: Installation, agent_id: str) -> None:
        self.installation, self.id = installation, agent_id
        self.profile, self.config, self.release = (
            installation.profile,
            installation.config,
            installation.release,
        )
        member = installation.roster.member(agent_id)
        self.problem = installation.problem
        if not member and not self.problem:
            self.problem = Unlearned(Reason.AGENT_NOT_FOUND, agent_id)
        self.member = member or Member(agent_id, ("agents", "entries", agent_id), {})
        self.workspace = installation.roster.workspace(self.member)

    def own(self, *keys: Key) -> Any:
        return dig(self.member.settings, *keys)

    def setting(self, *keys: Key) -> Any:
        own = self.own(*keys)
        return self.config.get("agents", "defaults", *keys) if own is None else own

    def _budget(self, key: str, default: int) -> int:
        value = self.config.get("agents", "defaults", key) if self.release.early else self.setting(key)
        return int(value) if isinstance(value, int | float) and 1 <= value < 2**53 else default

    @property
    def file_budget(self) -> int:
        return self._budget("bootstrapMaxChars", 20_000)

    @property
    def total_budget(self) -> int:
        return self._budget("bootstrapTotalMaxChars", 150_000 if self.release.early else 60_000)

    @property
    def injects(self) -> bool:
        return self.release.early or self.setting("contextInjection") != "never"

    @property
    def reloads_settings(self) -> bool:
        return self.config.get("gateway", "reload", "mode") != "off"

    @property
    def other_memory_plugin(self) -> str | None:
        slot = as_text(self.config.get("plugins", "slots", "memory"))
        if self.config.get("memory", "backend") == "qmd" and not self.release.current:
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
    def model(self) -> str:
        model = self.setting("model")
        return as_text(model) or as_text(dig(model, "primary"))

    @property
    def other_runtime(self) -> str | None:
        """Where the config names one. The gateway also knows of those that a model implies."""
        named = (
            self.setting("models", self.model, "agentRuntime", "id")
            or self.config.get("models", "providers", self.model.partition("/")[0], "agentRuntime", "id")
            or self.setting("agentRuntime", "id")
            or self.setting("embeddedHarness", "runtime")
        )
        if self.own("runtime", "type") == "acp":
            return "acp"
        provider = self.model.partition("/")[0]
        through_codex = (
            provider == "openai" and self.config.get("plugins", "entries", "codex", "enabled") is True
        )
        if as_text(named) in ("", "auto") and (
            through_codex or provider == "codex" or provider.endswith("-cli")
        ):
            return "codex" if through_codex else provider
        return None if as_text(named) in BUILT_IN_RUNTIMES else as_text(named)

    @property
    def sandbox_hides_writes(self) -> bool:
        return self.setting("sandbox", "mode") == "all" and self.setting("sandbox", "workspaceAccess") != "rw"

    @property
    def tool_policies(self) -> tuple[Keys, Keys]:
        return ("tools",), (*self.member.keys, "tools")

    def profile_lacks(self, tool: str) -> bool:
        profile = self.own("tools", "profile") or self.config.get("tools", "profile")
        added = self.own("tools", "alsoAllow") or self.config.get("tools", "alsoAllow")
        return profile in ("minimal", "messaging") and not any(
            names_tool(entry, tool) for entry in as_list(added)
        )

    def may_use(self, tool: str) -> bool:
        models = (self.model, self.model.partition("/")[0])
        by_provider = [(*keys, "byProvider", name) for keys in self.tool_policies for name in models]
        for keys in (*self.tool_policies, *by_provider):
            allowed = as_list(self.config.get(*keys, "allow"))
            if any(names_tool(entry, tool) for entry in as_list(self.config.get(*keys, "deny"))):
                return False
            if allowed and not any(names_tool(entry, tool) for entry in allowed):
                return False
        return not self.profile_lacks(tool)

    @property
    def can_read_notes(self) -> bool:
        return self.search_enabled and self.may_use(READ_TOOL)

    @cached_property
    def index_path(self) -> Path:
        if self.release.early:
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
        return (*self.member.keys, *(("memory", "search") if self.release.current else ("memorySearch",)))

    @property
    def shared_search_keys(self) -> Keys:
        return ("memory", "search") if self.release.current else ("agents", "defaults", "memorySearch")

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
    def keyword_only_on_purpose(self) -> bool:
        return self.search_provider == "none"

    @property
    def tokenizer(self) -> str:
        return as_text(self.search_setting("store", "fts", "tokenizer")) or "unicode61"

    @property
    def search_sources(self) -> list[str]:
        """Transcripts count only where they are indexed at all; with nothing left, OpenClaw uses the notes."""
        transcripts = (
            self.search_setting("experimental", "sessionMemory") is True or self.remembers_conversations
        )
        usable = ("memory", "sessions") if transcripts else ("memory",)
        return [source for source in usable if source in as_list(self.search_setting("sources"))] or [
            "memory"
        ]

    @property
    def index_sources(self) -> set[str]:
        return {*self.search_sources, *(["sessions"] if self.remembers_conversations else [])}

    @property
    def remembers_conversations(self) -> bool:
        chosen = self.search_setting("rememberAcrossConversations")
        if chosen is not None or not self.release.current:
            return chosen is True
        split = any(dig(binding, "session", "dmScope") for binding in as_list(self.config.get("bindings")))
        return self.config.get("session", "dmScope") in (None, "main") and not split

    @property
    def extra_paths(self) -> list[tuple[str, str]]:
        """Each as written, with its pattern or an empty one."""
        entries = [
            entry
            for keys in dict.fromkeys((self.shared_search_keys, self.search_keys))
            for entry in as_list(self.config.get(*keys, "extraPaths"))
        ]
        pairs = [
            (as_text(entry) or as_text(dig(entry, "path")), as_text(dig(entry, "pattern")))
            for entry in entries
        ]
        return [pair for pair in pairs if pair[0]]
