"""Which kinds of session get MEMORY.md, and which shared chats an agent really has."""

import re
from typing import Any

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.routing import bindings, routed_channels
from memlight.engine.openclaw.config.reading import as_dict, dig
from memlight.engine.openclaw.release import Release
from memlight.files.looking import read_text
from memlight.model.vocabulary import SessionKind

SHARED = (SessionKind.GROUP, SessionKind.CHANNEL)


def receives_memory(kind: SessionKind, release: Release) -> bool:
    return kind is SessionKind.MAIN or (kind in SHARED and not release.traits.private_groups)


def session_suffix(kind: SessionKind, name: str) -> str:
    """OpenClaw tells the kind from the key. No such room exists, and nothing is delivered."""
    prefixes = {
        SessionKind.GROUP: "telegram:group:",
        SessionKind.CHANNEL: "discord:channel:",
        SessionKind.MAIN: "",
    }
    return prefixes.get(kind, f"{kind}:") + name


def _gets_no_group(agent: Agent, channel: str, account: dict[str, Any]) -> bool:
    """Only direct chats are bound to it, or each of the listed groups is bound to another agent."""
    own, others = bindings(agent, channel)
    if any(dig(match, "peer", "kind") not in ("direct", "dm") for match in own):
        return False
    groups = as_dict(account.get("groups")).keys()
    taken = {str(dig(match, "peer", "id")) for match in others}
    return agent.installation.roster.default.id != agent.id or bool(groups and groups <= taken)


def group_channels(agent: Agent) -> list[str]:
    """Channels on which this agent is set up for group chats, or has been in one."""
    channels = routed_channels(agent)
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
            serves = policy != "disabled" and (policy == "open" or rooms or name in visited)
            if serves and account.get("enabled") is not False and not _gets_no_group(agent, name, account):
                found.append(name)
    return list(dict.fromkeys(found))


def open_channels(agent: Agent) -> list[str]:
    """Channels on which anyone may start a direct chat, which OpenClaw counts as private."""
    return [name for name, channel in routed_channels(agent).items() if channel.get("dmPolicy") == "open"]
