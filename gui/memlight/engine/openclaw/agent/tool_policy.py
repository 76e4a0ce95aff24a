"""Which tools the config lets an agent use."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from memlight.engine.openclaw.agent.model_choice import ModelChoice
from memlight.engine.openclaw.agent.router import routed_channels
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.config.loader import Keys, as_dict, as_list, as_text, dig

SEARCH_TOOL, READ_TOOL = "memory_search", "memory_get"
_SESSION_TOOLS = ("sessions_send", "sessions_history", "sessions_search", "sessions_list", "session_status")
# The other names by which a list can mean a tool.
_GROUPS = {
    **dict.fromkeys((SEARCH_TOOL, READ_TOOL), ("group:memory", "group:openclaw", "group:plugins")),
    **dict.fromkeys(("read", "write", "edit", "apply_patch"), ("group:fs",)),
    **dict.fromkeys(_SESSION_TOOLS, ("group:sessions", "group:openclaw")),
    "exec": ("group:runtime", "bash"),
    "process": ("group:runtime",),
}
_IN_SANDBOX = ["group:fs", "group:runtime", "group:sessions"]  # by default, of the tools that matter here


def names_tool(entry: object, tool: str, plugin: str = "") -> bool:
    """Whether a policy's entry covers the tool. `plugin` provides it, if OpenClaw does not."""
    name = as_text(entry).lower()
    plugin = plugin or (BUILT_IN_MEMORY if tool in (SEARCH_TOOL, READ_TOOL) else "")
    by_plugin = bool(plugin) and name in (plugin, "group:plugins")
    return by_plugin or name in _GROUPS.get(tool, ()) or fnmatchcase(tool, name)


def lists_tool(entries: object, tool: str, plugin: str = "") -> bool:
    return any(names_tool(entry, tool, plugin) for entry in as_list(entries))


def permits(policy: object, tool: str, plugin: str = "") -> bool:
    """Whether one section's `allow`, `alsoAllow` and `deny` let the tool through."""
    allowed = as_list(dig(policy, "allow"))
    if lists_tool(dig(policy, "deny"), tool, plugin):
        return False
    return not allowed or lists_tool([*allowed, *as_list(dig(policy, "alsoAllow"))], tool, plugin)


class ToolPolicy(ModelChoice):
    @property
    def tool_policies(self) -> tuple[Keys, Keys]:
        """The keys of the shared policy and the agent's own, which an unlisted agent lacks."""
        unlisted = self.member.keys == ("agents", "defaults")
        return ("tools",), ("tools",) if unlisted else (*self.member.keys, "tools")

    @property
    def provider_policies(self) -> list[Keys]:
        """The keys of the entry that best fits the agent's model, in each of the two policies."""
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
        """The agent's own value, even an empty list, or else the shared one."""
        values = (self.config.get(*keys, key) for keys in reversed(places))
        return next((value for value in values if value is not None), None)

    def profile_lacks(self, tool: str, places: Sequence[Keys], plugin: str = "") -> bool:
        profile = self.nearest(places, "profile")
        narrow = profile == "minimal" or (profile == "messaging" and tool not in _SESSION_TOOLS)
        return narrow and not lists_tool(self.nearest(places, "alsoAllow"), tool, plugin)

    @property
    def sandboxed(self) -> bool:
        """Whether it is sandboxed. “non-main” covers direct chats outside the main session."""
        mode = self.setting("sandbox", "mode")
        chats_apart = self.config.get("session", "dmScope") not in (None, "main")
        return mode == "all" or (mode == "non-main" and chats_apart and bool(routed_channels(self)))

    def sandbox_lacks(self, tool: str) -> bool:
        return self.sandboxed and not self._sandbox_permits(tool)

    def _sandbox_permits(self, tool: str, plugin: str = "") -> bool:
        allowed, added, denied = (
            self.nearest(self.sandbox_policies, key) for key in ("allow", "alsoAllow", "deny")
        )
        policy = {"allow": _IN_SANDBOX if allowed is None else allowed, "alsoAllow": added, "deny": denied}
        return permits(policy, tool, plugin)

    @property
    def policy_places(self) -> list[Keys]:
        """Every section whose `allow` and `deny` apply to this agent."""
        return [*self.tool_policies, *self.provider_policies]

    def only_group_allows(self, tool: str) -> bool:
        """Whether only a group names the tool. With an allow list, an unnamed tool is not loaded.

        `group:memory` lets it through, but does not load it.
        """
        is_memory_tool = tool in (SEARCH_TOOL, READ_TOOL)
        if self.release.traits.loads_all_plugin_tools or not is_memory_tool or self.sandboxed:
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

    def may_use(self, tool: str, plugin: str = "", *, sandboxed: bool | None = None) -> bool:
        """Whether the tool is allowed: in a private chat, unless `sandboxed` is given."""
        if not all(permits(self.config.get(*keys), tool, plugin) for keys in self.policy_places):
            return False
        if any(
            self.profile_lacks(tool, each, plugin) for each in (self.tool_policies, self.provider_policies)
        ):
            return False
        if self.sandboxed if sandboxed is None else sandboxed:
            return self._sandbox_permits(tool, plugin)
        return not self.only_group_allows(tool)

    @property
    def has_sender_policies(self) -> bool:
        return any(self.config.get(*keys, "toolsBySender") for keys in self.tool_policies)

    def unnamed_sender_may_use(self, tool: str, plugin: str = "") -> bool:
        """Whether `tools.toolsBySender` allows it for senders whom the owner has not named."""
        return permits(
            self.nearest([(*keys, "toolsBySender") for keys in self.tool_policies], "*"), tool, plugin
        )
