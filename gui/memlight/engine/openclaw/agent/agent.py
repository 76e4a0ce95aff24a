"""One agent's settings, resolved from the config as its release of OpenClaw would."""

import re
from enum import StrEnum

from memlight.engine.openclaw.agent.model_choice import CLAUDE_CLI, CODEX
from memlight.engine.openclaw.agent.search_settings import SearchSettings
from memlight.engine.openclaw.agent.tool_policy import READ_TOOL, SEARCH_TOOL, ToolPolicy
from memlight.engine.openclaw.config.loader import as_dict, as_list, as_text


class Delivery(StrEnum):
    """How MEMORY.md reaches the model, which depends on the runtime."""

    BUILT_IN = "built_in"
    CLAUDE_PROMPT = "claude_prompt"  # the same loader and prompt, handed to the program `claude`
    CODEX_TOOLS = "codex_tools"  # only its name is sent, and the memory tools fetch the text
    CODEX_MESSAGE = "codex_message"  # cut as usual, and sent ahead of the first message
    UNKNOWN = "unknown"

    @property
    def by_codex(self) -> bool:
        return self in (Delivery.CODEX_TOOLS, Delivery.CODEX_MESSAGE)


class Agent(SearchSettings, ToolPolicy):
    def _budget(self, key: str, default: int) -> int:
        is_shared = self.release.traits.shared_startup_settings
        value = self.config.get("agents", "defaults", key) if is_shared else self.setting(key)
        return int(value) if isinstance(value, int | float) and 1 <= value < 2**53 else default

    @property
    def file_budget(self) -> int:
        return self._budget("bootstrapMaxChars", 20_000)

    def may_have_smaller_budget(self, length: int) -> bool:
        """Whether a release between the tested ones might cut at its default of 12,000."""
        known = self.release.tested or self.release.traits.settled_default_budget
        return length > 12_000 and not (known or self.setting("bootstrapMaxChars"))

    @property
    def total_budget(self) -> int:
        return self._budget("bootstrapTotalMaxChars", self.release.traits.total_budget)

    @property
    def injects(self) -> bool:
        """Whether startup files are injected. Claude CLI and Codex pay no heed to the switch."""
        heeded = self.delivery in (Delivery.BUILT_IN, Delivery.UNKNOWN)
        never = heeded and self.setting("contextInjection") == "never"
        return self.release.traits.shared_startup_settings or not never

    @property
    def seeds_workspace(self) -> bool:
        """Whether a session first puts OpenClaw's starter files in place of those that are missing."""
        return self.config.get("agents", "defaults", "skipBootstrap") is not True

    @property
    def loads_heartbeat_file(self) -> bool:
        """Whether HEARTBEAT.md is loaded. 2026.7 omits it for a default agent with no heartbeat."""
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
    def delivery(self) -> Delivery:
        if self.other_runtime is None:
            return Delivery.BUILT_IN
        if self.other_runtime == CLAUDE_CLI:
            return Delivery.CLAUDE_PROMPT
        if self.other_runtime != CODEX or not self.release.traits.runtime_by_model:
            return Delivery.UNKNOWN
        hidden = as_list(self.config.get("plugins", "entries", CODEX, "config", "codexDynamicToolsExclude"))
        offered = any(self.may_use(tool) and tool not in hidden for tool in (SEARCH_TOOL, READ_TOOL))
        looks_up = offered and self.search_enabled and not self.sandbox_hides_writes
        return Delivery.CODEX_TOOLS if looks_up else Delivery.CODEX_MESSAGE

    @property
    def sandbox_hides_writes(self) -> bool:
        return self.sandboxed and self.setting("sandbox", "workspaceAccess") != "rw"

    @property
    def can_read_notes(self) -> bool:
        return self.search_enabled and self.may_use(READ_TOOL)
