"""The group chats that an account takes part in, and the agents that answer there."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct, structs

from memlight.engine.openclaw.agent.channels import ANY, Account, account_id, accounts
from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.agent.router import UNNAMED, Chat, Router, router_of
from memlight.engine.openclaw.config.loader import Config, Keys, as_dict, as_list, dig
from memlight.engine.openclaw.database import has_table, reading
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.files.paths import is_absent, read_text
from memlight.model.vocabulary import Reason

_LISTS = ("groups", "rooms", "channels", "guilds", "teams")


class Group(Struct, frozen=True):
    """One listed group, or all those of an account that are not listed."""

    account: Account
    keys: Keys | None  # of its entry
    agents: frozenset[str]

    @property
    def listed_as(self) -> str:
        return str(self.keys[-1]) if self.keys else ANY

    @property
    def name(self) -> str:
        """Its name, which is stored when the owner trusts the group."""
        return f"{self.account.name} {self.listed_as}"

    @property
    def chat_id(self) -> str | None:
        """Its chat's id. None where it stands for several chats."""
        single = self.keys and self.listed_as != ANY and self.keys[-2] not in ("guilds", "teams")
        return self.listed_as if single else None

    @property
    def shares_main_session(self) -> bool:
        """Whether `groupScope` may lead it into the owner's own session, where no group's limits hold."""
        config = self.account.config
        scopes = [
            dig(binding, "session", "groupScope")
            for binding in as_list(config.get("bindings"))
            if normal_id(dig(binding, "agentId")) in self.agents
            and dig(binding, "match", "channel") == self.account.channel
            and (not self.chat_id or str(dig(binding, "match", "peer", "id") or ANY) in (ANY, self.chat_id))
        ]
        return "main" in (config.get("session", "groupScope"), *scopes)


def _has_group_session(agent: AgentSettings, channel: str) -> bool:
    path = agent.profile.state_dir / "agents" / agent.id / "agent/openclaw-agent.sqlite"
    if is_absent(path):
        return False
    keys = [f"agent:{agent.id}:{channel}:{kind}:*" for kind in ("group", "channel")]
    query = "SELECT 1 FROM session_nodes WHERE session_key GLOB ? OR session_key GLOB ?"
    try:
        with reading(path, agent.installation) as database:
            return has_table(database, "session_nodes") and bool(database.execute(query, keys).fetchone())
    except sqlite3.Error as error:
        raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{path}: {error}") from error


def _visitors(agent: AgentSettings, channel: str) -> Iterator[str]:
    """The agents that have been in a group on the channel."""
    for member in agent.installation.roster.members:
        path = agent.profile.state_dir / "agents" / member.id / "sessions/sessions.json"
        session = rf'"agent:[^:"]+:{re.escape(channel)}:(?:group|channel):'
        if not is_absent(path) and re.search(session, read_text(path)):
            yield member.id
    # Another agent's database is not needed to judge this one.
    if agent.release.traits.indexes_chats and _has_group_session(agent, channel):
        yield agent.id


def is_on(entry: Any) -> bool:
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
        return [structs.replace(chat, peer=room) for chat in inside for room in rooms if is_on(rooms[room])]
    if name == ANY or kind == "teams":
        return every
    return [chat if chat.peer.startswith(f"{name}:") else structs.replace(chat, peer=name) for chat in every]


def _answering(router: Router, account: Account, chats: list[Chat], entry: Any = None) -> frozenset[str]:
    agents = {router.agent_for(account, chat) for chat in chats}
    topics = as_dict(dig(entry, "topics")).values()
    agents |= {normal_id(topic["agentId"]) for topic in topics if dig(topic, "agentId") and is_on(topic)}
    if account.channel == "whatsapp":
        for peer, listed in as_dict(account.config.get("broadcast")).items():
            if peer.endswith("@g.us") and any(chat.peer in (peer, UNNAMED) for chat in chats):
                agents |= set(map(normal_id, as_list(listed)))
    return frozenset(filter(None, agents))


def own_policies(keys: Keys, entry: Any) -> dict[Keys, Any]:
    """The policies of a Telegram group or topic itself, which outrank the account's."""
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
        if is_on(entry) and not shut:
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
    """The groups of every agent. `config` is a draft, in place of the one on disk."""
    router = router_of(agent)
    return [
        group for account in accounts(config or agent.config) for group in _groups_of(account, router, agent)
    ]


def group_of_session(found: Sequence[Group], key: str, account: object, space: str) -> Group | None:
    """The group that a session belongs to. `space` is its Discord server, or its team."""
    if not (parts := re.fullmatch(r"agent:[^:]+:([^:]+):(?:group|channel):(.+)", key)):
        return None
    here = [
        each for each in found if (each.account.channel, each.account.id) == (parts[1], account_id(account))
    ]
    chat = re.sub(r":(topic|thread|sender):.*", "", parts[2])
    names = (chat.lower(), space.lower())
    if own := next((each for each in here if each.listed_as.lower() in names), None):
        return own
    # The chat may be listed under a name that its key does not show, or be switched off.
    rest = next((each for each in here if each.listed_as == ANY), None)
    lists = [as_dict(rest.account.get(kind)) for kind in _LISTS] if rest else []
    return None if any(name.lower() in names for each in lists for name in each) else rest
