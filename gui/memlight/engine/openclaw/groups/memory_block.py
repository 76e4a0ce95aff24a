"""Takes the ways to private memory from some group chats, and leaves the other groups as they are."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.channels import Account
from memlight.engine.openclaw.agent.plugins import ACTIVE_MEMORY
from memlight.engine.openclaw.agent.tool_policy import lists_tool
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import Keys, as_dict, as_list, as_text
from memlight.engine.openclaw.groups.group_chats import Group, groups
from memlight.engine.openclaw.groups.memory_access import MemoryAccess
from memlight.engine.openclaw.groups.plugin_recall import (
    SHARED_CHAT_TYPES,
    active_memory_setting,
    plugin_tools,
    recall_switch,
)
from memlight.engine.openclaw.groups.policies import Chain, chains, common_policy, named_policies, policies
from memlight.model.language import _
from memlight.model.work import Refused

# Whole families, so that neither a changed setting nor a new tool of the same kind opens a way again.
_DENIED = ("group:memory", "group:fs", "group:runtime", "group:sessions")


def _as_drafted(group: Group, draft: ConfigDraft) -> Group:
    return structs.replace(group, account=structs.replace(group.account, config=draft.config))


def _inherited(draft: ConfigDraft, account: Account, chain: Chain) -> dict[str, Any]:
    keys = common_policy(account, chain)
    return as_dict(draft.original.get(*keys)) if keys else {}


def _deny(draft: ConfigDraft, account: Account, chain: Chain, denied: Sequence[str]) -> None:
    def added(policy: Any) -> list[str]:
        return list(dict.fromkeys((*as_list(as_dict(policy).get("deny")), *denied)))

    own = common_policy(account, chain[:1])
    for keys in filter(None, (*named_policies(account, chain[0]), own)):
        draft.set((*keys, "deny"), added(draft.config.get(*keys)))
    if not own:
        # A room's own policy replaces the one that it fell back on, so that is carried over.
        policy = _inherited(draft, account, (*chain, (*chain[-1][:-1], "*")))
        draft.set((*chain[0], "tools"), policy | {"deny": added(policy)})


def _require_a_tool_left(agent: Agent, closing: Sequence[Group], denied: Sequence[str]) -> None:
    """Refuses to empty a list of allowed tools, since OpenClaw would refuse every turn."""
    sections = [as_dict(agent.config.get(*keys)) for keys in agent.policy_places]
    for section in (*sections, *(policy for group in closing for policy in policies(group))):
        allowed = [as_text(entry).lower() for entry in as_list(section.get("allow"))]
        if allowed and all(entry in denied or lists_tool(list(denied), entry) for entry in allowed):
            message = _(
                "The agent is allowed only {tools}, and would stop answering in a group that has none of "
                "them. Allow another tool, such as message, first."
            )
            raise Refused(message.format(tools=", ".join(allowed)))


def _require_no_new_groups(draft: ConfigDraft, agent: Agent) -> None:
    """Refuses a new "*" that another account would inherit, and that would let groups in."""
    served = {group.account.name for group in groups(agent) if group.agents}
    for group in groups(agent, draft.config):
        if group.agents and group.account.name not in served:
            message = _("That would also let {account} into groups. List the groups in its settings first.")
            raise Refused(message.format(account=group.account.name))


def deny_memory_tools(draft: ConfigDraft, agent: Agent, closing: Sequence[Group]) -> dict[str, list[Group]]:
    """Returns the other agents that lose the tools too, each with the groups in which it does."""
    denied = (*_DENIED, *dict.fromkeys(plugin_tools(agent).values()))
    if closing:
        _require_a_tool_left(agent, closing, denied)
    edited: set[Keys] = set()
    for group in closing:
        for chain in chains(group):
            _deny(draft, group.account, chain, denied)
            edited.add(chain[0])
    _require_no_new_groups(draft, agent)
    affected: dict[str, list[Group]] = {}
    for group in groups(agent):
        if policies(_as_drafted(group, draft)) == policies(group):
            continue
        if group.keys and not any(chain[0] in edited for chain in chains(group)):
            # It only fell back on an entry that was changed, and keeps what it had as its own.
            draft.set((*group.keys, "tools"), _inherited(draft, group.account, chains(group)[0]))
            continue
        for member in agent.installation.roster.members:
            if member.id != agent.id and member.id in group.agents:
                affected.setdefault(agent.installation.roster.name_of(member), []).append(group)
    return affected


def _stop_active_memory(draft: ConfigDraft, recalled: Sequence[Group]) -> str:
    if all(group.chat_id for group in recalled):
        for group in recalled:
            draft.append(active_memory_setting("deniedChatIds"), group.chat_id)
        return _("Active Memory no longer runs in these groups.")
    for kind in SHARED_CHAT_TYPES:
        draft.discard(active_memory_setting("allowedChatTypes"), kind)
    return _("Active Memory no longer runs in any group, for any agent.")


def stop_recall(draft: ConfigDraft, found: Sequence[tuple[Group, MemoryAccess]]) -> list[str]:
    """Stops plugins from adding memories to these groups' messages. Returns what the owner should know."""
    notes = []
    for plugin in dict.fromkeys(plugin for _group, ways in found for plugin in ways.plugins):
        if plugin == ACTIVE_MEMORY:
            notes.append(
                _stop_active_memory(draft, [group for group, ways in found if plugin in ways.plugins])
            )
        elif keys := recall_switch(plugin):
            draft.set(keys, False)
            message = _(
                "{plugin} cannot tell groups apart, so it stops adding memories by itself in every chat of "
                "every agent. Private chats keep its search tool."
            )
            notes.append(message.format(plugin=plugin))
        else:
            message = _("Memlight knows no setting that stops {plugin} from adding memories in groups.")
            notes.append(message.format(plugin=plugin))
    return notes
