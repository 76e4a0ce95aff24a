"""How memory plugins other than OpenClaw's own hand memories to a group chat."""

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.config.loader import Keys, as_list, as_text

ACTIVE_MEMORY = "active-memory"
SHARED_CHAT_TYPES = ("group", "channel")
_WIKI = "memory-wiki"


class _Plugin(Struct, frozen=True):
    tools: tuple[str, ...]
    # The default of its `autoRecall`; None where no such setting is known.
    recalls: bool | None = None


_KNOWN = {
    "memory-lancedb": _Plugin(("memory_recall",), True),
    "memory-lancedb-pro": _Plugin(("memory_recall", "memory_search", "memory_get"), False),
    "openclaw-mem0": _Plugin(("memory_search", "memory_get", "memory_list"), True),
    "openclaw-supermemory": _Plugin(("supermemory_search",), True),
    "openviking": _Plugin(("memory_recall",)),
    _WIKI: _Plugin(("wiki_search", "wiki_get")),
}


def _entry(plugin: str) -> Keys:
    return "plugins", "entries", plugin


def _is_on(agent: Agent, plugin: str, *, by_default: bool = True) -> bool:
    config = agent.config
    enabled = config.get(*_entry(plugin), "enabled")
    barred = config.get("plugins", "enabled") is False or plugin in as_list(config.get("plugins", "deny"))
    return not barred and (by_default if enabled is None else enabled is True)


def _stores(agent: Agent) -> list[str]:
    """The plugins in use that keep memories of their own. QMD only indexes the notes."""
    engine = as_text(agent.config.get("plugins", "slots", "contextEngine"))
    chosen = (agent.other_memory_plugin, engine if engine in _KNOWN else None)
    return [plugin for plugin in chosen if plugin and plugin != "qmd" and _is_on(agent, plugin)]


def plugin_tools(agent: Agent) -> dict[str, str]:
    """Maps each tool that reads memory to its plugin. An unknown plugin's id stands for its tools."""
    plugins = [*_stores(agent), _WIKI] if _is_on(agent, _WIKI, by_default=False) else _stores(agent)
    return {tool: plugin for plugin in plugins for tool in _KNOWN.get(plugin, _Plugin((plugin,))).tools}


def recall_switch(plugin: str) -> Keys | None:
    """The setting that stops a plugin from adding memories to messages, in every chat."""
    known = plugin in _KNOWN and _KNOWN[plugin].recalls is not None
    return (*_entry(plugin), "config", "autoRecall") if known else None


def _recalls(agent: Agent, plugin: str) -> bool:
    """Whether the plugin adds memories unasked. An unknown one is taken to, if it may."""
    hooks = (*_entry(plugin), "hooks")
    granted = agent.config.get(*hooks, "allowConversationAccess") is True
    # A context engine builds the prompt itself, and needs no hook.
    if plugin == agent.other_memory_plugin and (
        agent.config.get(*hooks, "allowPromptInjection") is False
        or (agent.release.traits.recall_needs_grant and not granted)
    ):
        return False
    chosen = agent.config.get(*_entry(plugin), "config", "autoRecall")
    if chosen is None:
        return plugin not in _KNOWN or _KNOWN[plugin].recalls is not False
    return chosen is not False


def active_memory_setting(key: str) -> Keys:
    return *_entry(ACTIVE_MEMORY), "config", key


def _active_memory_runs(agent: Agent, chat_id: str | None) -> bool:
    def listed(key: str) -> set[str]:
        return {str(each).strip().lower() for each in as_list(agent.config.get(*active_memory_setting(key)))}

    if not _is_on(agent, ACTIVE_MEMORY) or agent.config.get(*active_memory_setting("enabled")) is False:
        return False
    if agent.id not in map(normal_id, listed("agents")):
        return False
    allowed, denied = listed("allowedChatIds"), listed("deniedChatIds")
    if chat_id and (chat_id.lower() in denied or (allowed and chat_id.lower() not in allowed)):
        return False
    return not listed("allowedChatTypes").isdisjoint(SHARED_CHAT_TYPES)


def recalling_plugins(agent: Agent, chat_id: str | None) -> list[str]:
    """The plugins that add memories to a group unasked. `chat_id` is None for any group."""
    plugins = [plugin for plugin in _stores(agent) if _recalls(agent, plugin)]
    return [*plugins, ACTIVE_MEMORY] if _active_memory_runs(agent, chat_id) else plugins
