"""The settings that can bear on one agent. A change to any other takes no evidence about it away."""

from typing import Any

from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.config.loader import as_dict

_OF_NO_AGENT = ("meta", "wizard", "logging", "update", "ui", "gateway", "discovery")
_OF_STARTUP_ALONE = ("bootstrapMaxChars", "bootstrapTotalMaxChars", "contextInjection")


def _without(settings: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in as_dict(settings).items() if key not in keys}


def _settings(agent: AgentSettings, unused: tuple[str, ...]) -> tuple[object, ...]:
    return (
        _without(agent.config.values, (*_OF_NO_AGENT, "agents")),
        _without(agent.config.get("agents", "defaults"), unused),
        _without(agent.member.settings, unused),
        agent.installation.roster.default.id == agent.id,
    )


def on_startup(agent: AgentSettings) -> tuple[object, ...]:
    return _settings(agent, ())


def on_search(agent: AgentSettings) -> tuple[object, ...]:
    return _settings(agent, _OF_STARTUP_ALONE)
