"""Which tools the config lets an agent use."""

from fnmatch import fnmatchcase

from memlight.openclaw.config import Keys, as_list, as_text
from memlight.openclaw.installation import AgentSettings
from memlight.openclaw.search_settings import BUILT_IN_MEMORY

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


class ToolPolicy(AgentSettings):
    @property
    def tool_policies(self) -> tuple[Keys, Keys]:
        """The shared one and the agent's own. An older release's unlisted agent has only the first."""
        unlisted = self.member.keys == ("agents", "defaults")
        return ("tools",), ("tools",) if unlisted else (*self.member.keys, "tools")

    def profile_lacks(self, tool: str) -> bool:
        profile = self.own("tools", "profile") or self.config.get("tools", "profile")
        added = self.own("tools", "alsoAllow") or self.config.get("tools", "alsoAllow")
        return profile in ("minimal", "messaging") and not any(
            names_tool(entry, tool) for entry in as_list(added)
        )

    @property
    def policy_places(self) -> list[Keys]:
        """Every section whose `allow` and `deny` apply to this agent."""
        models = (self.model, self.model.partition("/")[0])
        by_provider = [(*keys, "byProvider", name) for keys in self.tool_policies for name in models]
        return [*self.tool_policies, *by_provider]

    def may_use(self, tool: str) -> bool:
        for keys in self.policy_places:
            allowed = as_list(self.config.get(*keys, "allow"))
            if any(names_tool(entry, tool) for entry in as_list(self.config.get(*keys, "deny"))):
                return False
            if allowed and not any(names_tool(entry, tool) for entry in allowed):
                return False
        return not self.profile_lacks(tool)
