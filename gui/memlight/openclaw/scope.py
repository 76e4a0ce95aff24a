"""Which kinds of session get MEMORY.md, and which shared chats an agent really has."""

import re

from memlight.model.vocabulary import SessionKind
from memlight.openclaw.agent import Agent
from memlight.openclaw.config import as_dict, as_list, dig
from memlight.openclaw.disk import read_text
from memlight.openclaw.release import Release
from memlight.openclaw.roster import normal_id

SHARED = (SessionKind.GROUP, SessionKind.CHANNEL)


def receives_memory(kind: SessionKind, release: Release) -> bool:
    return kind is SessionKind.MAIN or (kind in SHARED and not release.current)


def session_suffix(kind: SessionKind, name: str) -> str:
    """OpenClaw tells the kind from the key. No such room exists, and nothing is delivered."""
    prefixes = {
        SessionKind.GROUP: "telegram:group:",
        SessionKind.CHANNEL: "discord:channel:",
        SessionKind.MAIN: "",
    }
    return prefixes.get(kind, f"{kind}:") + name


def _channels_of(agent: Agent) -> dict[str, dict[str, object]]:
    bindings = as_list(agent.config.get("bindings"))
    routed = {}
    for name, channel in as_dict(agent.config.get("channels")).items():
        here = [binding for binding in bindings if dig(binding, "match", "channel") == name]
        taken_whole = any(as_dict(dig(binding, "match")).keys() == {"channel"} for binding in here)
        by_default = agent.installation.roster.default.id == agent.id and not taken_whole
        bound = any(normal_id(dig(binding, "agentId")) == agent.id for binding in here)
        if name != "defaults" and dig(channel, "enabled") is not False and (bound or by_default):
            routed[name] = as_dict(channel)
    return routed


def group_channels(agent: Agent) -> list[str]:
    """Channels on which this agent is set up for group chats, or has been in one."""
    channels = _channels_of(agent)
    try:
        sessions = (
            read_text(agent.profile.state_dir / "agents" / agent.id / "sessions/sessions.json")
            if channels
            else ""
        )
    except OSError:
        sessions = ""
    visited = set(re.findall(r'"agent:[^:"]+:([^:"]+):(?:group|channel):', sessions))
    found = []
    for name, channel in channels.items():
        accounts = [channel | as_dict(account) for account in as_dict(channel.get("accounts")).values()] or [
            channel
        ]
        for account in accounts:
            policy = account.get("groupPolicy") or agent.config.get("channels", "defaults", "groupPolicy")
            rooms = any(account.get(key) for key in ("groups", "guilds", "channels", "groupAllowFrom"))
            if policy != "disabled" and (policy == "open" or rooms or name in visited):
                found.append(name)
    return list(dict.fromkeys(found))


def open_channels(agent: Agent) -> list[str]:
    """Channels on which anyone may start a direct chat, which OpenClaw counts as private."""
    return [name for name, channel in _channels_of(agent).items() if channel.get("dmPolicy") == "open"]
