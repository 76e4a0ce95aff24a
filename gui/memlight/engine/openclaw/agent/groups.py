"""The group chats that an account takes part in, and the agents that answer there."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from memlight.engine.openclaw.agent.channels import ANY, Account, accounts
from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.agent.routing import UNNAMED, Chat, Router, router_of
from memlight.engine.openclaw.config.reading import Config, Keys, as_dict, as_list, dig
from memlight.files.looking import is_absent, read_text

_LISTS = ("groups", "rooms", "channels", "guilds", "teams")


class Group(Struct, frozen=True):
    """One listed group, or all those of an account that are not listed."""

    account: Account
    keys: Keys | None  # of its entry
    agents: frozenset[str]


def _visitors(agent: AgentSettings, channel: str) -> Iterator[str]:
    """The agents that have been in a group on the channel."""
    for member in agent.installation.roster.members:
        path = agent.profile.state_dir / "agents" / member.id / "sessions/sessions.json"
        session = rf'"agent:[^:"]+:{re.escape(channel)}:(?:group|channel):'
        if not is_absent(path) and re.search(session, read_text(path)):
            yield member.id


def _is_on(entry: Any) -> bool:
    return entry is not False and dig(entry, "enabled") is not False and dig(entry, "allow") is not False


def _chats_in(kind: str, name: str, entry: Any, every: list[Chat]) -> list[Chat]:
    if kind == "guilds":
        # A server may be listed by its name, which tells nothing of its id.
        inside = [
            structs.replace(chat, guild=name) if name.isdecimal() else chat
            for chat in every
            if chat.guild in ("", name) or not name.isdecimal()
        ]
        rooms = as_dict(dig(entry, "channels"))
        if not rooms or not all(map(str.isdecimal, rooms)):
            return inside
        return [structs.replace(chat, peer=room) for chat in inside for room in rooms if _is_on(rooms[room])]
    if name == ANY or kind == "teams":
        return every
    return [chat if chat.peer.startswith(f"{name}:") else structs.replace(chat, peer=name) for chat in every]


def _answering(router: Router, account: Account, chats: list[Chat], entry: Any = None) -> frozenset[str]:
    agents = {router.agent_for(account, chat) for chat in chats}
    topics = as_dict(dig(entry, "topics")).values()
    agents |= {normal_id(topic["agentId"]) for topic in topics if dig(topic, "agentId") and _is_on(topic)}
    if account.channel == "whatsapp":
        for peer, listed in as_dict(account.config.get("broadcast")).items():
            if peer.endswith("@g.us") and any(chat.peer in (peer, UNNAMED) for chat in chats):
                agents |= set(map(normal_id, as_list(listed)))
    return frozenset(filter(None, agents))


def own_policies(keys: Keys, entry: Any) -> dict[Keys, Any]:
    """A Telegram group or topic can have one, which outranks the account's."""
    topics = {(*keys, "topics", name): topic for name, topic in as_dict(dig(entry, "topics")).items()}
    places = {keys: entry} | topics
    return {
        (*place, "groupPolicy"): value["groupPolicy"]
        for place, value in places.items()
        if dig(value, "groupPolicy") not in (None, "disabled")
    }


def _groups_of(account: Account, router: Router, agent: AgentSettings) -> Iterator[Group]:
    policy, every = account.group_policy, router.chats(account, direct=False)
    listed = [(kind, name, entry) for kind in _LISTS for name, entry in as_dict(account.get(kind)).items()]
    for kind, name, entry in listed:
        keys = (*account.where((kind,)), name)
        shut = (dig(entry, "groupPolicy") or policy) == "disabled" and not own_policies(keys, entry)
        if _is_on(entry) and not shut:
            others = {other for _kind, other, _entry in listed if other != name}
            chats = [chat for chat in _chats_in(kind, name, entry, every) if chat.peer not in others]
            yield Group(account, keys, _answering(router, account, chats, entry))
    # A list under `groups` shuts all others out, even where the policy is open.
    if policy == "disabled" or account.get("groups") or (listed and policy != "open"):
        return
    agents = _answering(router, account, every)
    if policy != "open" and not account.get("groupAllowFrom"):
        agents &= set(_visitors(agent, account.channel))
    yield Group(account, None, agents)


def groups(agent: AgentSettings, config: Config | None = None) -> list[Group]:
    """Those of every agent. `config` is a draft, in place of the one on disk."""
    router = router_of(agent)
    return [
        group for account in accounts(config or agent.config) for group in _groups_of(account, router, agent)
    ]
