"""By which tools and plugins a group chat can reach private memory, although its prompt has none."""

from collections.abc import Collection

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.agent.tool_policy import READ_TOOL, SEARCH_TOOL, permits
from memlight.engine.openclaw.config.loader import as_text
from memlight.engine.openclaw.groups.group_chats import Group
from memlight.engine.openclaw.groups.plugin_recall import plugin_tools, recalling_plugins
from memlight.engine.openclaw.groups.policies import policies

# An `edit` that fails quotes the file.
_FILE_TOOLS = ("read", "edit", "exec")
# These ask the owner's own chat, which has MEMORY.md, or read what it was given.
_CHAT_TOOLS = ("sessions_send", "sessions_history", "sessions_search")


class MemoryAccess(Struct, frozen=True):
    tools: tuple[str, ...]
    plugins: tuple[str, ...]  # that recall unasked

    def __bool__(self) -> bool:
        return bool(self.tools or self.plugins)


def _is_sandboxed(agent: Agent, group: Group) -> bool:
    mode = agent.setting("sandbox", "mode")
    return bool(mode == "all" or (mode == "non-main" and not group.shares_main_session))


def _sees_private_chats(agent: Agent, sandboxed: bool) -> bool:
    if sandboxed and agent.setting("sandbox", "sessionToolsVisibility") != "all":
        return False
    chosen = as_text(agent.config.get("tools", "sessions", "visibility")).lower()
    return chosen in ("agent", "all") if chosen else agent.release.traits.sees_all_sessions


def memory_tools(agent: Agent, group: Group) -> dict[str, str]:
    """The tools that would give this group private memory, each with its plugin, if any."""
    sandboxed = _is_sandboxed(agent, group)
    tools = dict.fromkeys((SEARCH_TOOL, READ_TOOL) if agent.search_enabled else (), BUILT_IN_MEMORY)
    tools |= plugin_tools(agent)
    if not sandboxed or agent.setting("sandbox", "workspaceAccess") in ("ro", "rw"):
        tools |= dict.fromkeys(_FILE_TOOLS, "")
    if _sees_private_chats(agent, sandboxed):
        tools |= dict.fromkeys(_CHAT_TOOLS, "")
    return tools


def reach(agent: Agent, group: Group, offered: Collection[str] | None = None) -> MemoryAccess:
    """How a group reaches memory. `offered` is OpenClaw's own list of its tools."""
    sandboxed, limits = _is_sandboxed(agent, group), policies(group)

    def predicted(tool: str, plugin: str) -> bool:
        return (
            agent.may_use(tool, plugin, sandboxed=sandboxed)
            and agent.unnamed_sender_may_use(tool, plugin)
            and any(permits(policy, tool, plugin) for policy in limits)
        )

    def has(tool: str, plugin: str) -> bool:
        if offered is not None and tool in offered:
            return True
        # One session speaks for no other room, and for no sender with tools of their own.
        speaks_for_all = offered is not None and len(limits) == 1 and not agent.has_sender_policies
        return not speaks_for_all and predicted(tool, plugin)

    tools = tuple(tool for tool, plugin in memory_tools(agent, group).items() if has(tool, plugin))
    return MemoryAccess(tools, tuple(recalling_plugins(agent, group.chat_id)))
