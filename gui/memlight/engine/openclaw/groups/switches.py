"""Takes one agent out of its group chats, and leaves the other agents in theirs where that can be done."""

from typing import Any

from memlight.engine.openclaw.agent.channels import ANY, Account, accounts
from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import Keys
from memlight.engine.openclaw.groups.group_chats import Group, groups, own_policies

# On these, one listed group can be switched off by itself.
_SWITCHED_SINGLY = ("telegram", "slack")


def _leaving_account(account: Account, own: list[Group]) -> dict[Keys, Any]:
    keys = (*account.places[0], "groupPolicy")
    changes: dict[Keys, Any] = {keys: "disabled"}
    for group in own:
        if group.keys:
            changes |= dict.fromkeys(own_policies(group.keys, account.config.get(*group.keys)), "disabled")
    return changes


def _leaving(agent: AgentSettings) -> dict[Keys, Any]:
    """The narrowest settings that take the agent out of every group."""
    everyone = groups(agent)
    changes: dict[Keys, Any] = {}
    left = []
    for account in accounts(agent.config):
        here = [group for group in everyone if group.account.places == account.places]
        if not (own := [group for group in here if agent.id in group.agents]):
            continue
        spares_others = any(group.agents and agent.id not in group.agents for group in here)
        entries = [group.keys for group in own if group.keys and group.keys[-1] != ANY]
        if spares_others and account.channel in _SWITCHED_SINGLY and len(entries) == len(own):
            changes |= {(*keys, "enabled"): False for keys in entries}
        else:
            changes |= _leaving_account(account, own)
            left.append(account.places)
    return changes | _kept_policies(
        [each for each in accounts(agent.config) if each.places not in left], changes
    )


def _kept_policies(staying: list[Account], changes: dict[Keys, Any]) -> dict[Keys, Any]:
    """The settings that keep an inherited policy for the accounts that are to stay as they are."""
    return {
        own: account.group_policy or "allowlist"
        for account in staying
        if any((*place, "groupPolicy") in changes for place in account.places[1:])
        and account.config.get(*(own := (*account.places[0], "groupPolicy"))) is None
    }


def _seats(found: list[Group]) -> set[tuple[str, str, Keys | None]]:
    return {(agent, group.account.name, group.keys) for group in found for agent in group.agents}


def leave_groups(draft: ConfigDraft, agent: AgentSettings) -> dict[str, list[str]]:
    """Returns the other agents that lose groups by it, each with the accounts on which it does."""
    for keys, value in _leaving(agent).items():
        draft.set(keys, value)
    lost = _seats(groups(agent)) - _seats(groups(agent, draft.config))
    return {
        agent.installation.roster.name_of(member): places
        for member in agent.installation.roster.members
        if (places := sorted({account for name, account, _keys in lost if name == member.id != agent.id}))
    }
