"""How memory plugins other than OpenClaw's own hand memories to a group chat."""

from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.plugins import ACTIVE_MEMORY
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.config.loader import Keys, as_list

SHARED_CHAT_TYPES = ("group", "channel")


def plugin_tools(agent: Agent) -> dict[str, str]:
    """Maps each tool that reads memory to its plugin."""
    in_use = plugins.stores_and_wiki(agent)
    return {tool: plugin for plugin in in_use for tool in plugins.described(plugin).tools}


def recall_switch(plugin: str) -> Keys | None:
    """The setting that stops a plugin from adding memories to messages, in every chat."""
    known = plugins.described(plugin).recalls is not None
    return (*plugins.entry(plugin), "config", "autoRecall") if known else None


def _recalls(agent: Agent, plugin: str) -> bool:
    """Whether the plugin adds memories unasked. An unknown one is taken to, if it may."""
    if plugins.is_kept_from_prompts(agent, plugin) or not plugins.may_listen(agent, plugin):
        return False
    return plugins.is_set_to_recall(agent, plugin) is not False


def active_memory_setting(key: str) -> Keys:
    return *plugins.entry(ACTIVE_MEMORY), "config", key


def _active_memory_runs(agent: Agent, chat_id: str | None) -> bool:
    def listed(key: str) -> set[str]:
        return {str(each).strip().lower() for each in as_list(agent.config.get(*active_memory_setting(key)))}

    if (
        not plugins.is_on(agent, ACTIVE_MEMORY)
        or agent.config.get(*active_memory_setting("enabled")) is False
    ):
        return False
    if agent.id not in map(normal_id, listed("agents")):
        return False
    allowed, denied = listed("allowedChatIds"), listed("deniedChatIds")
    if chat_id and (chat_id.lower() in denied or (allowed and chat_id.lower() not in allowed)):
        return False
    return not listed("allowedChatTypes").isdisjoint(SHARED_CHAT_TYPES)


def recalling_plugins(agent: Agent, chat_id: str | None) -> list[str]:
    """The plugins that add memories to a group unasked. `chat_id` is None for any group."""
    found = [plugin for plugin in plugins.stores(agent) if _recalls(agent, plugin)]
    return [*found, ACTIVE_MEMORY] if _active_memory_runs(agent, chat_id) else found
