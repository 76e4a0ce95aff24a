"""The config for one harmless run of OpenClaw's command line: the user's own, minus all that could act."""

import copy
from collections.abc import Sequence
from typing import Any

from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.config.draft import literal
from memlight.engine.openclaw.config.loader import Keys, as_dict, dig
from memlight.engine.openclaw.runtime.scripted_model import MODEL, PROVIDER

_MODEL_KEYS = ("models", "modelPolicy", "utilityModel", "runtime", "agentRuntime", "embeddedHarness")


class Overlay:
    """An edited copy of the config. An `$include` would join the user's allowed tools to ours."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._own = agent, agent.member.keys
        self.values = copy.deepcopy(agent.config.written)
        if not agent.release.traits.simple_search:
            # With dreaming off, a search counts as no recall and cannot promote a note.
            self._set(("plugins", "entries", BUILT_IN_MEMORY, "config", "dreaming"), {"enabled": False})
        if (plugin := agent.other_memory_plugin) and not plugins.replacing_search(agent):
            # With dreaming off, the notes' own search is loaded only in the slot.
            self._set(("plugins", "slots", "memory"), BUILT_IN_MEMORY)
            self._set((*plugins.entry(plugin), "enabled"), False)

    def _set(self, keys: Keys, value: Any) -> None:
        node: Any = self.values
        for key in keys[:-1]:
            if dig(node, key) is None:
                node[key] = {}
            node = node[key]
        node[keys[-1]] = value

    def _drop(self, *keys: Any) -> None:
        as_dict(dig(self.values, *keys[:-1])).pop(keys[-1], None)

    def for_turn(self, tools: Sequence[str]) -> "Overlay":
        agent = self._agent
        if agent.release.traits.indexes_chats and self.values.get("bindings"):
            # Bindings decide this when it is unset, and the index's identity depends on it.
            self._set((*agent.search_keys, "rememberAcrossConversations"), agent.remembers_conversations)
        for section in ("channels", "bindings", "broadcast", "gateway", "mcp"):
            self._drop(section)
        self._drop("plugins", "entries", "active-memory")
        self._drop(*self._own, "tools")
        self.values["tools"] = {"allow": list(tools)} if tools else {"deny": ["*"]}
        if agent.release.traits.tool_search:
            self.values["tools"]["toolSearch"] = False
        self._set(("agents", "defaults", "skipBootstrap"), True)
        self._set((*self._own, "sandbox"), {"mode": "off"})
        if agent.model:
            self._set((*self._own, "model"), {"primary": agent.model, "fallbacks": []})
        return self

    def for_group(self, limits: dict[str, Any]) -> "Overlay":
        """Allows every tool, less what a `groups` list denies. Only for a model that calls none.

        The channel is OpenClaw's bundled one, and has no token.
        """
        self.for_turn(["*"])
        self._drop("tools", "allow")
        self.values["tools"]["profile"] = "full"
        self.values["channels"] = {"telegram": {"groups": limits}}
        self._set((*self._agent.search_keys, "provider"), "none")  # so that no note is sent anywhere
        return self

    def with_model(self, provider: dict[str, Any]) -> "Overlay":
        self._set(("models", "providers", PROVIDER), provider)
        if self._agent.injects and self._agent.setting("contextInjection") == "never":
            # The agent's own runtime ignores this setting, but the one that runs our model would obey it.
            self._set((*self._own, "contextInjection"), "always")
        for scope in (("agents", "defaults"), self._own):
            for key in _MODEL_KEYS:
                self._drop(*scope, key)
            self._set((*scope, "model"), {"primary": MODEL, "fallbacks": []})
        return self

    def without_search(self) -> "Overlay":
        """Switches search off, so that nothing syncs an index whose state is still evidence."""
        self._set((*self._agent.search_keys, "enabled"), False)
        return self

    def pinned(self) -> "Overlay":
        """Names the workspace outright, for a run in another state folder."""
        self._set((*self._own, "workspace"), literal(self._agent.workspace))
        self._drop(*self._own, "agentDir")
        return self

    def apart(self) -> "Overlay":
        """Keeps the session inside a throw-away state folder."""
        self._drop("session", "store")
        return self.pinned()
