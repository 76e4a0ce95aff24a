"""The memory plugins other than OpenClaw's own: what differs between them, and which an agent uses."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import Keys, as_list, as_text
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.model.language import listed

ACTIVE_MEMORY, WIKI = "active-memory", "memory-wiki"


class MemoryPlugin(Struct, frozen=True):
    name: str
    tools: tuple[str, ...]  # that read its memories
    recalls: bool | None = None  # the default of its `autoRecall`; None where no such setting is known
    lookup: str | None = None  # a tool that takes a `query`, and changes and counts nothing
    add: str | None = None  # a tool that keeps a `text`
    delete: str | None = None  # a tool that deletes a `memoryId`
    leaves_search: bool = False  # it has no `memory_search`, so OpenClaw's own can still serve the notes
    drops_memory_file: bool = False  # it gives no word on trust, so MEMORY.md and USER.md are left out
    is_hosted: bool = False  # by default


KNOWN = {
    "memory-lancedb": MemoryPlugin(
        "LanceDB",
        ("memory_recall",),
        True,
        lookup="memory_recall",
        add="memory_store",
        delete="memory_forget",
        leaves_search=True,
    ),
    "memory-lancedb-pro": MemoryPlugin(
        "LanceDB Pro", ("memory_recall", "memory_search", "memory_get"), False, drops_memory_file=True
    ),
    "openclaw-mem0": MemoryPlugin(
        "Mem0", ("memory_search", "memory_get", "memory_list"), True, drops_memory_file=True, is_hosted=True
    ),
    "openclaw-supermemory": MemoryPlugin("Supermemory", ("supermemory_search",), True, is_hosted=True),
    "openviking": MemoryPlugin("OpenViking", ("memory_recall",)),
    WIKI: MemoryPlugin("the wiki", ("wiki_search", "wiki_get")),
}


def described(plugin: str) -> MemoryPlugin:
    """An unknown plugin's id stands for its name and its tools."""
    return KNOWN.get(plugin) or MemoryPlugin(plugin, (plugin,))


def entry(plugin: str) -> Keys:
    return "plugins", "entries", plugin


def grant(plugin: str) -> Keys:
    return *entry(plugin), "hooks", "allowConversationAccess"


def allow(draft: ConfigDraft, plugin: str) -> None:
    draft.set(grant(plugin), True)


def is_on(agent: Agent, plugin: str, *, by_default: bool = True) -> bool:
    config = agent.config
    enabled = config.get(*entry(plugin), "enabled")
    barred = config.get("plugins", "enabled") is False or plugin in as_list(config.get("plugins", "deny"))
    return not barred and (by_default if enabled is None else enabled is True)


def stores(agent: Agent) -> list[str]:
    """The plugins in use that keep memories of their own. QMD only indexes the notes."""
    engine = as_text(agent.config.get("plugins", "slots", "contextEngine"))
    chosen = (agent.other_memory_plugin, engine if engine in KNOWN else None)
    return [plugin for plugin in chosen if plugin and plugin != "qmd" and is_on(agent, plugin)]


def editable_store(agent: Agent) -> str | None:
    """The plugin whose tools are known to look up, add and delete a memory."""
    return next((plugin for plugin in stores(agent) if described(plugin).add), None)


def replacing_search(agent: Agent) -> str | None:
    """The plugin because of which OpenClaw's own search is not loaded. That stays loaded for dreaming."""
    plugin = agent.other_memory_plugin
    stays = plugin in stores(agent) and agent.release.traits.search_beside_plugin and agent.dreams
    return None if plugin and stays and described(plugin).leaves_search else plugin


def is_set_to_recall(agent: Agent, plugin: str) -> bool | None:
    """Whether its own settings have it add memories unasked. None where its default is not known."""
    chosen = agent.config.get(*entry(plugin), "config", "autoRecall")
    return described(plugin).recalls if chosen is None else chosen is not False


def may_listen(agent: Agent, plugin: str) -> bool:
    """Whether OpenClaw lets the plugin see chats. A context engine builds the prompt itself, with no hook."""
    needs_grant = plugin == agent.other_memory_plugin and agent.release.traits.recall_needs_grant
    return not needs_grant or agent.config.get(*grant(plugin)) is True


def is_kept_from_prompts(agent: Agent, plugin: str) -> bool:
    is_barred = agent.config.get(*entry(plugin), "hooks", "allowPromptInjection") is False
    return is_barred and plugin == agent.other_memory_plugin


def drops_memory_file(agent: Agent) -> bool:
    asked = stores(agent) if agent.release.traits.plugin_judges_trust else ()
    return any(described(plugin).drops_memory_file for plugin in asked)


def ungranted(agent: Agent) -> str | None:
    """The plugin that is set to recall by itself, but was never allowed to. A “no” is the owner's choice."""
    for plugin in stores(agent):
        wants_to = plugin in KNOWN and is_set_to_recall(agent, plugin)
        is_declined = agent.config.get(*grant(plugin)) is False or is_kept_from_prompts(agent, plugin)
        if wants_to and not (is_declined or may_listen(agent, plugin)):
            return plugin
    return None


def stores_and_wiki(agent: Agent) -> list[str]:
    return [*stores(agent), WIKI] if wiki_folder(agent) else stores(agent)


def names_of(plugins: Iterable[str]) -> str:
    return listed(described(each).name for each in plugins)


def wiki_root(agent: Agent) -> Path | None:
    """The folder with the wiki that all agents share, or with one wiki for each."""
    if not is_on(agent, WIKI, by_default=False):
        return None
    if written := as_text(agent.config.get(*entry(WIKI), "config", "vault", "path")):
        return expand(written, agent.profile.home)
    return agent.profile.state_dir / "wiki" / ("" if _has_own_wiki(agent) else "main")


def _has_own_wiki(agent: Agent) -> bool:
    return as_text(agent.config.get(*entry(WIKI), "config", "vault", "scope")) == "agent"


def wiki_folder(agent: Agent) -> Path | None:
    root = wiki_root(agent)
    return root / agent.id if root and _has_own_wiki(agent) else root
