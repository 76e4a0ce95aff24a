"""The accounts on chat channels, and whom each of them lets in."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.openclaw.config.loader import (
    Config,
    Keys,
    as_dict,
    as_list,
    as_text,
    dig,
    not_understood,
)

DEFAULT_ACCOUNT = "default"
ANY = "*"
_NOT_CHANNELS = ("defaults", "modelByChannel")
# Beside named accounts, one of these at the channel's top makes a default account too.
_LOGINS = (
    *("botToken", "tokenFile", "token", "accessToken", "channelAccessToken", "appId", "botSecret"),
    *("account", "authDir", "serviceAccount", "serviceAccountFile", "privateKey", "nick", "cliPath"),
)
_DIRECT_POLICIES = ("pairing", "allowlist", "open", "disabled")
_GROUP_POLICIES = ("allowlist", "open", "disabled")
# These are open by default, and then need no "*" in their list.
_OPEN_BY_POLICY = ("qqbot", "yuanbao")


def account_id(name: object) -> str:
    return normal_id(name, DEFAULT_ACCOUNT)


def _entries(value: Any) -> set[str]:
    return {str(entry).strip() for entry in as_list(value)} - {""}


class Account(Struct, frozen=True):
    channel: str
    id: str
    config: Config
    places: tuple[Keys, ...]  # where its settings are: its own first, then those that it inherits

    @property
    def name(self) -> str:
        return self.channel if self.id == DEFAULT_ACCOUNT else f"{self.channel} ({self.id})"

    def where(self, *spellings: Keys) -> Keys:
        """The keys of the value that counts, or of where its own would go."""
        everywhere = [(*place, *keys) for place in self.places for keys in spellings]
        return next((keys for keys in everywhere if self.config.get(*keys) is not None), everywhere[0])

    def get(self, *keys: str) -> Any:
        return self.config.get(*self.where(keys))

    @property
    def listed_senders(self) -> list[str]:
        """Who may write to it directly, as written."""
        return list(map(str, as_list(self.config.get(*self.where(("allowFrom",), ("dm", "allowFrom"))))))

    def _one_of(self, keys: Keys, known: tuple[str, ...]) -> str:
        value = self.config.get(*keys)
        if value is not None and value not in known:
            raise not_understood(keys)
        return as_text(value)

    @property
    def group_policy(self) -> str:
        return self._one_of(self.where(("groupPolicy",)), _GROUP_POLICIES) or self._one_of(
            ("channels", "defaults", "groupPolicy"), _GROUP_POLICIES
        )

    def _allowed(self, keys: Keys) -> set[str]:
        written = self.config.get(*keys)
        allowed = _entries(written.split(",") if isinstance(written, str) else written)
        if self.channel == "telegram" and keys[:-1] != self.places[-1] and ANY in allowed:
            # An account cannot widen what the channel has narrowed.
            channels = _entries(self.config.get(*self.places[-1], "allowFrom"))
            return (allowed - {ANY} or channels) if channels - {ANY} else allowed
        return allowed

    @property
    def open_to_anyone(self) -> bool:
        """Whether anyone may write: with a "*" under any policy, and not with "open" alone."""
        policy = self._one_of(self.where(("dmPolicy",), ("dm", "policy")), _DIRECT_POLICIES)
        if policy == "disabled" or self.get("dm", "enabled") is False:
            return False
        keys = self.where(("allowFrom",), ("dm", "allowFrom"), ("allowedUserIds",))
        written, allowed = self.config.get(*keys), self._allowed(keys)
        if ANY in allowed:
            return True
        if self.channel in _OPEN_BY_POLICY:
            return policy == "open" or not (policy or (allowed and self.channel == "qqbot"))
        if isinstance(written, dict) or (policy == "open" and any("${" in entry for entry in allowed)):
            raise not_understood(keys)
        # Whether a "*" in an access group lets everybody in is up to each channel's own code.
        for name, group in as_dict(self.config.get("accessGroups")).items():
            members = (_entries(dig(group, "members", where)) for where in (ANY, self.channel))
            if f"accessGroup:{name}" in allowed and any(ANY in each for each in members):
                raise not_understood(("accessGroups", name))
        return False


def _accounts_on(config: Config, channel: str) -> Iterator[Account]:
    top: Keys = ("channels", channel)
    named = {account_id(key): (*top, "accounts", key) for key in as_dict(config.get(*top, "accounts"))}
    shared = (named[DEFAULT_ACCOUNT],) if DEFAULT_ACCOUNT in named else ()
    inherited = {"whatsapp": (*shared, top), "googlechat": (top, *shared)}.get(channel, (top,))
    for name, own in named.items():
        if config.get(*own, "enabled") is not False:
            yield Account(channel, name, config, (own, *inherited))
    logged_in = any(config.get(*top, key) for key in _LOGINS) or f"{channel.upper()}_BOT_TOKEN" in config.env
    if not named or (logged_in and not shared):
        yield Account(channel, DEFAULT_ACCOUNT, config, (top,))


def accounts(config: Config) -> list[Account]:
    """The accounts that are switched on."""
    return [
        account
        for name, channel in as_dict(config.get("channels")).items()
        if name not in _NOT_CHANNELS
        and dig(channel, "enabled") is not False
        and config.get("plugins", "entries", name, "enabled") is not False
        for account in _accounts_on(config, name)
    ]
