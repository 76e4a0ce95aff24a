"""Which chat channels lead to an agent."""

from typing import Any

from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.config.reading import as_dict, as_list, dig

_NOT_CHANNELS = ("defaults", "modelByChannel")


def bindings(agent: AgentSettings, channel: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """What is routed to this agent on a channel, and what to other agents."""
    own: list[dict[str, Any]] = []
    others: list[dict[str, Any]] = []
    for binding in as_list(agent.config.get("bindings")):
        if dig(binding, "match", "channel") == channel:
            (own if normal_id(binding.get("agentId")) == agent.id else others).append(binding["match"])
    return own, others


def routed_channels(agent: AgentSettings) -> dict[str, dict[str, Any]]:
    routed = {}
    for name, channel in as_dict(agent.config.get("channels")).items():
        own, others = bindings(agent, name)
        taken_whole = any(
            match.keys() <= {"channel", "accountId"}
            and (match.get("accountId") == "*" or not dig(channel, "accounts"))
            and match.get("accountId") in (None, "*", "default")
            for match in others
        )
        by_default = agent.installation.roster.default.id == agent.id and not taken_whole
        if name not in _NOT_CHANNELS and dig(channel, "enabled") is not False and (own or by_default):
            routed[name] = as_dict(channel)
    return routed
