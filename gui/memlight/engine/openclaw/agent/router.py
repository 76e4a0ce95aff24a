"""Which agent a chat leads to, by the order in which OpenClaw tries its bindings."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.agent.channels import ANY, Account, account_id, accounts
from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.agent.roster import MAIN, Roster, normal_id
from memlight.engine.openclaw.config.loader import Config, as_list, as_text, dig
from memlight.engine.openclaw.release import Release

# An id that no binding names.
UNNAMED = "\0"
_IS_DIRECT = {"direct": True, "dm": True, "group": False, "channel": False}


class Chat(Struct, frozen=True):
    direct: bool
    peer: str = UNNAMED
    guild: str = ""
    team: str = ""
    role: str = ""


class Binding(Struct, frozen=True):
    agent: str
    channel: str
    account: str
    direct: bool | None  # None where it names no kind of chat
    peer: str
    guild: str
    team: str
    roles: tuple[str, ...]

    @property
    def rank(self) -> int:
        """The binding's precedence. The lowest wins, and among equals the first."""
        narrow = (
            self.peer not in ("", ANY),
            self.peer,
            self.guild and self.roles,
            self.guild,
            self.team,
            self.account != ANY,
        )
        return next((rank for rank, holds in enumerate(narrow) if holds), len(narrow))

    def fits(self, chat: Chat) -> bool:
        return (
            self.direct in (None, chat.direct)
            and self.peer in ("", ANY, chat.peer)
            and self.guild in ("", chat.guild)
            and self.team in ("", chat.team)
            and (not self.roles or chat.role in self.roles)
        )


def _id(value: Any) -> str:
    return str(value) if type(value) is int else as_text(value)


def _bindings(config: Config, release: Release) -> Iterator[Binding]:
    for written in as_list(config.get("bindings")):
        match = dig(written, "match")
        direct = _IS_DIRECT.get(as_text(dig(match, "peer", "kind")).lower())
        peer, account = _id(dig(match, "peer", "id")), as_text(dig(match, "accountId"))
        usable = direct is not None and peer and (peer != ANY or release.traits.wildcard_peers)
        if dig(written, "type") != "acp" and (usable or dig(match, "peer") is None):
            yield Binding(
                normal_id(dig(written, "agentId")),
                as_text(dig(match, "channel")).lower(),
                # With no account named, it holds for the default one only.
                ANY if account == ANY else account_id(account),
                direct,
                peer,
                _id(dig(match, "guildId")),
                _id(dig(match, "teamId")),
                tuple(map(_id, as_list(dig(match, "roles")))),
            )


class Router:
    def __init__(self, config: Config, roster: Roster, release: Release) -> None:
        self._roster, self._strict = roster, release.traits.agent_entries
        self._bindings = sorted(_bindings(config, release), key=lambda binding: binding.rank)

    def bindings(self, account: Account) -> list[Binding]:
        on_channel = (each for each in self._bindings if each.channel == account.channel)
        return [each for each in on_channel if each.account in (ANY, account.id)]

    def agent_for(self, account: Account, chat: Chat) -> str | None:
        """The id of the agent that answers. None where OpenClaw answers nobody."""
        bound = next((each.agent for each in self.bindings(account) if each.fits(chat)), None)
        if bound and self._roster.member(bound):
            return bound
        if bound and self._strict:
            return MAIN if bound == MAIN else None
        return member.id if (member := self._roster.unbound) else None

    def chats(self, account: Account, *, direct: bool) -> list[Chat]:
        """One sample chat of each sort that the bindings tell apart."""
        bindings = [each for each in self.bindings(account) if each.direct in (None, direct)]
        teams = {"", *(each.team for each in bindings)}
        named = [each for each in bindings if not (direct and (each.guild or each.roles))]
        chats = {Chat(direct, team=team) for team in teams}
        for each, team in product(named, teams):
            peer = UNNAMED if each.peer in ("", ANY) else each.peer
            chats |= {Chat(direct, peer, each.guild, each.team or team, role) for role in each.roles or ("",)}
        return list(chats)


def router_of(agent: AgentSettings) -> Router:
    return Router(agent.config, agent.installation.roster, agent.release)


def routed_channels(agent: AgentSettings) -> set[str]:
    """The channels on which any chat leads to this agent."""
    router = router_of(agent)
    return {
        account.channel
        for account in accounts(agent.config)
        for direct in (True, False)
        if any(router.agent_for(account, chat) == agent.id for chat in router.chats(account, direct=direct))
    }
