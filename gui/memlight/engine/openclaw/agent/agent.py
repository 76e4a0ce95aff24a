"""One agent's settings, resolved from the config as its release of OpenClaw would."""

import re

from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY, SearchSettings
from memlight.engine.openclaw.agent.tool_policy import READ_TOOL, SEARCH_TOOL, ToolPolicy
from memlight.engine.openclaw.config.reading import as_dict, as_text

__all__ = ["BUILT_IN_MEMORY", "BUILT_IN_RUNTIMES", "READ_TOOL", "SEARCH_TOOL", "Agent", "Installation"]

BUILT_IN_RUNTIMES = ("", "auto", "openclaw", "pi", "default")


class Agent(SearchSettings, ToolPolicy):
    def _budget(self, key: str, default: int) -> int:
        value = (
            self.config.get("agents", "defaults", key)
            if self.release.traits.shared_startup_settings
            else self.setting(key)
        )
        return int(value) if isinstance(value, int | float) and 1 <= value < 2**53 else default

    @property
    def file_budget(self) -> int:
        return self._budget("bootstrapMaxChars", 20_000)

    @property
    def total_budget(self) -> int:
        return self._budget("bootstrapTotalMaxChars", self.release.traits.total_budget)

    @property
    def injects(self) -> bool:
        return self.release.traits.shared_startup_settings or self.setting("contextInjection") != "never"

    @property
    def loads_heartbeat_file(self) -> bool:
        """2026.7 leaves HEARTBEAT.md out for a default agent that has no heartbeat."""
        roster = self.installation.roster
        if self.release.traits.loads_every_startup_file or self.id != roster.default.id:
            return True
        beating = [member.id for member in roster.members if "heartbeat" in member.settings]
        heartbeat = as_dict(self.config.get("agents", "defaults", "heartbeat")) | as_dict(
            self.own("heartbeat")
        )
        return (
            self.id in (beating or [self.id])
            and heartbeat.get("includeSystemPromptSection") is not False
            and bool(re.search("[1-9]", as_text(heartbeat.get("every", "30m"))))
        )

    @property
    def reloads_settings(self) -> bool:
        return as_text(self.config.get("gateway", "reload", "mode")) != "off"

    @property
    def other_runtime(self) -> str | None:
        """Where the config names one. The gateway also knows of those that a model implies."""
        provider = self.model.partition("/")[0]
        named = (
            self.setting("models", self.model, "agentRuntime", "id")
            or self.setting("models", f"{provider}/*", "agentRuntime", "id")
            or self.config.get("models", "providers", provider, "agentRuntime", "id")
            or self.setting("agentRuntime", "id")
            or self.setting("embeddedHarness", "runtime")
        )
        if self.own("runtime", "type") == "acp":
            return "acp"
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
        return self.sandboxed and self.setting("sandbox", "workspaceAccess") != "rw"

    @property
    def can_read_notes(self) -> bool:
        return self.search_enabled and self.may_use(READ_TOOL)
