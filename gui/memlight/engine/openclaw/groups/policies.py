"""Where the config limits the tools of a group chat, in the order in which OpenClaw looks."""

from typing import Any

from memlight.engine.openclaw.agent.channels import ANY, Account
from memlight.engine.openclaw.config.loader import Keys, as_dict, as_list, dig
from memlight.engine.openclaw.groups.group_chats import Group, is_on

# The channels whose groups can have `tools`, each with the list that holds them.
_LIST_WITH_TOOLS = {
    **dict.fromkeys(
        ("telegram", "whatsapp", "signal", "imessage", "irc", "matrix", "feishu", "zalouser", "qqbot"),
        "groups",
    ),
    "discord": "guilds",
    "slack": "channels",
    "msteams": "teams",
    "nextcloud-talk": "rooms",
}
# On these a listed group still answers only approved senders, so a new "*" lets no stranger in.
_CHECK_SENDERS = ("telegram", "whatsapp", "signal", "imessage")

Chain = tuple[Keys, ...]  # a room's own entry, then those that it falls back on


def _entry_of(group: Group) -> Keys | None:
    """The keys of a group's entry. For unlisted groups it is a "*" that is not there yet."""
    account = group.account
    if group.keys or account.channel not in _LIST_WITH_TOOLS:
        return group.keys
    return *account.where((_LIST_WITH_TOOLS[account.channel],)), ANY


def can_be_limited(group: Group) -> bool:
    account = group.account
    if group.shares_main_session or account.channel not in _LIST_WITH_TOOLS:
        return False
    return bool(group.keys) or account.group_policy == "open" or account.channel in _CHECK_SENDERS


def chains(group: Group) -> list[Chain]:
    """The places to look for a policy, for each room that can have tools of its own."""
    entry = _entry_of(group)
    if entry is None or group.shares_main_session:
        return [()]
    if entry[-2] == "groups":
        return [tuple(dict.fromkeys((entry, (*entry[:-1], ANY))))]
    rooms = as_dict(group.account.config.get(*entry, "channels"))
    listed: list[Chain] = [((*entry, "channels", name), entry) for name in rooms if is_on(rooms[name])]
    return listed if rooms and group.account.group_policy != "open" else [*listed, (entry,)]


def _is_owner(account: Account, sender: str) -> bool:
    """Whether the sender may write to the agent directly, and so gets its memory anyway."""

    def bare(name: Any) -> str:
        return str(name).strip().lower().rpartition(":")[2].removeprefix("@")

    owners = (*account.listed_senders, *as_list(account.config.get("commands", "ownerAllowFrom")))
    return bare(sender) in map(bare, owners)


def named_policies(account: Account, entry: Keys) -> list[Keys]:
    """The policies of single senders other than the owner. Each replaces the group's."""
    senders = as_dict(account.config.get(*entry, "toolsBySender"))
    return [
        (*entry, "toolsBySender", name) for name in senders if name != ANY and not _is_owner(account, name)
    ]


def common_policy(account: Account, chain: Chain) -> Keys | None:
    """The policy for every sender who has none of their own."""
    places = [(*entry, *keys) for entry in chain for keys in (("toolsBySender", ANY), ("tools",))]
    return next((keys for keys in places if account.config.get(*keys) is not None), None)


def policies(group: Group) -> list[dict[str, Any]]:
    """Each policy that holds for some member of the group. An empty one limits nothing."""
    account, found = group.account, []
    for chain in chains(group):
        for entry in chain:
            found += [as_dict(account.config.get(*keys)) for keys in named_policies(account, entry)]
            if common_policy(account, (entry,)):
                break
        common = common_policy(account, chain)
        found.append(as_dict(account.config.get(*common)) if common else {})
    return found


def limits_only(group: Group) -> dict[str, Any] | None:
    """The `groups` list that holds the group, with nothing but its tools. None where it is in no such list.

    OpenClaw's core reads that list in the same way for every channel.
    """
    if not group.keys or group.keys[-2] != "groups" or group.shares_main_session:
        return None
    return {
        name: {key: entry[key] for key in ("tools", "toolsBySender") if dig(entry, key) is not None}
        for name, entry in as_dict(group.account.config.get(*group.keys[:-1])).items()
    }
