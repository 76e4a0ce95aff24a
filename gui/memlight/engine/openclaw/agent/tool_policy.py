"""Which tools the config lets an agent use."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from memlight.engine.openclaw.agent.model_choice import ModelChoice
from memlight.engine.openclaw.agent.routing import routed_channels
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.config.reading import Keys, as_dict, as_list, as_text

SEARCH_TOOL, READ_TOOL = "memory_search", "memory_get"
_GROUPS = {
    SEARCH_TOOL: ("group:memory", "group:openclaw", "group:plugins", BUILT_IN_MEMORY),
    READ_TOOL: ("group:memory", "group:openclaw", "group:plugins", BUILT_IN_MEMORY),
    "write": ("group:fs",),
    "edit": ("group:fs",),
    "apply_patch": ("group:fs",),
}


def names_tool(entry: object, tool: str) -> bool:
    name = as_text(entry).lower()
    return name in _GROUPS[tool] or fnmatchcase(tool, name)


def lists_tool(entries: object, tool: str) -> bool:
    return any(names_tool(entry, tool) for entry in as_list(entries))


class ToolPolicy(ModelChoice):
    @property
    def tool_policies(self) -> tuple[Keys, Keys]:
        """The shared one and the agent's own. An older release's unlisted agent has only the first."""
        unlisted = self.member.keys == ("agents", "defaults")
        return ("tools",), ("tools",) if unlisted else (*self.member.keys, "tools")

    @property
    def provider_policies(self) -> list[Keys]:
        """In each of the two, only the entry that fits the agent's model best counts."""
        wanted = (self.chosen_model.lower(), self.model_provider)
        found: list[Keys] = []
        for keys in self.tool_policies:
            written = {name.strip().lower(): name for name in as_dict(self.config.get(*keys, "byProvider"))}
            found += [(*keys, "byProvider", written[name]) for name in wanted if name in written][:1]
        return found

    @property
    def sandbox_policies(self) -> list[Keys]:
        return [(*keys, "sandbox", "tools") for keys in self.tool_policies]

    def nearest(self, places: Sequence[Keys], key: str) -> Any:
        """The agent's own value replaces the shared one, even when it is an empty list."""
        values = (self.config.get(*keys, key) for keys in reversed(places))
        return next((value for value in values if value is not None), None)

    def profile_lacks(self, tool: str, places: Sequence[Keys]) -> bool:
        narrow = self.nearest(places, "profile") in ("minimal", "messaging")
        return narrow and not lists_tool(self.nearest(places, "alsoAllow"), tool)

    @property
    def sandboxed(self) -> bool:
        """“non-main” takes in direct chats too, once they are no longer the main session."""
        mode = self.setting("sandbox", "mode")
        chats_apart = self.config.get("session", "dmScope") not in (None, "main")
        return mode == "all" or (mode == "non-main" and chats_apart and bool(routed_channels(self)))

    def sandbox_lacks(self, tool: str) -> bool:
        if not self.sandboxed:
            return False
        allowed, added, denied = (
            self.nearest(self.sandbox_policies, key) for key in ("allow", "alsoAllow", "deny")
        )
        allowed = ["group:fs"] if allowed is None else allowed  # of the tools that matter here
        return lists_tool(denied, tool) or not (
            allowed == [] or lists_tool(allowed, tool) or lists_tool(added, tool)
        )

    @property
    def policy_places(self) -> list[Keys]:
        """Every section whose `allow` and `deny` apply to this agent."""
        return [*self.tool_policies, *self.provider_policies]

    def only_group_allows(self, tool: str) -> bool:
        """Once there is a list of allowed tools, OpenClaw loads a plugin's tool only if something names it.

        `group:memory` lets it through, but does not load it.
        """
        if (
            self.release.traits.loads_all_plugin_tools
            or tool not in (SEARCH_TOOL, READ_TOOL)
            or self.sandboxed
        ):
            return False
        sections = [as_dict(self.config.get(*keys)) for keys in self.policy_places]
        profiles = [self.nearest(each, "profile") for each in (self.tool_policies, self.provider_policies)]
        if "coding" in profiles or "full" in profiles or any(each.get("alsoAllow") for each in sections):
            return False
        allowed = [as_text(entry).lower() for each in sections for entry in as_list(each.get("allow"))]
        naming = [entry for entry in allowed if entry not in ("group:memory", "group:openclaw")]
        if not self.release.traits.wildcards_load_tools:
            naming = [entry for entry in naming if entry == "*" or "*" not in entry]
        return bool(allowed) and not lists_tool(naming, tool)

    def may_use(self, tool: str) -> bool:
        for keys in self.policy_places:
            allowed = as_list(self.config.get(*keys, "allow"))
            if lists_tool(self.config.get(*keys, "deny"), tool) or (
                allowed and not lists_tool(allowed, tool)
            ):
                return False
        profiles = (self.tool_policies, self.provider_policies)
        lacks = any(self.profile_lacks(tool, each) for each in profiles)
        return not (lacks or self.sandbox_lacks(tool) or self.only_group_allows(tool))
