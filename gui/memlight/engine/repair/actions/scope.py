"""The repairs for private memory that reaches shared chats."""

from msgspec import structs

from memlight.engine.check.layers.scope import group_label, searching_groups
from memlight.engine.openclaw.agent.channels import ANY
from memlight.engine.openclaw.groups.group_chats import Group
from memlight.engine.openclaw.groups.memory_access import MemoryAccess
from memlight.engine.openclaw.groups.memory_block import deny_memory_tools, stop_recall
from memlight.engine.openclaw.groups.policies import can_be_limited
from memlight.engine.openclaw.groups.scope import group_accounts
from memlight.engine.openclaw.groups.switches import leave_groups
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _, listed
from memlight.model.plan import Option
from memlight.model.work import Refused


def close_leak(planner: Planner) -> str:
    agent = planner.agent
    if not (names := group_accounts(agent)):
        raise Refused(_("This agent serves no group chat."))
    shared = _("{agent} shares {names}, and stops answering in groups there too.")
    others = [
        shared.format(agent=other, names=listed(places))
        for other, places in leave_groups(planner.config, agent).items()
    ]
    planner.notes += [
        _("People in those groups get no more answers from it. Direct chats go on."),
        *(others or [_("No other agent is affected.")]),
        _(
            "To keep the groups, update OpenClaw instead: since 2026.9 it keeps MEMORY.md out of them. "
            "Or let a separate agent, with no private memory, serve them."
        ),
    ]
    return _("{agent} stops answering in groups on {names}.", agent=agent.name, names=listed(names))


def _untrusted(planner: Planner) -> list[tuple[Group, MemoryAccess]]:
    found = searching_groups(planner.snapshot, planner.before.observations)
    if untrusted := [pair for pair in found if pair[0].name not in planner.preferences.trusted_groups]:
        return untrusted
    raise Refused(_("No group that you do not trust can reach the memory."))


def close_group_search(planner: Planner) -> str:
    agent, found = planner.agent, _untrusted(planner)
    closing = [group for group, ways in found if ways.tools and can_be_limited(group)]
    if closing:
        planner.notes.append(
            _(
                "The agent still answers there, but can no longer search, read or save notes, use files, "
                "run commands, start sub-agents or look into other chats."
            )
        )
    if any(not group.keys and group.account.group_policy != "open" for group in closing):
        planner.notes.append(
            _("The new entry “*” also counts as allowing any group, still for approved senders only.")
        )
    shared = _("{agent} shares {names}, and loses these tools there too.")
    for other, groups in deny_memory_tools(planner.config, agent, closing).items():
        planner.notes.append(shared.format(agent=other, names=listed(map(group_label, groups))))
    planner.notes += stop_recall(planner.config, found)
    if left := [group_label(group) for group, ways in found if ways.tools and group not in closing]:
        message = _("The tools of {names} cannot be limited, so the memory stays within reach there.")
        planner.notes.append(message.format(names=listed(left)))
    if not planner.config.changes:
        advice = _("Let an agent with no private memory serve these groups.")
        raise Refused(" ".join([*planner.notes[bool(closing) :], advice]))
    return _(
        "{agent} loses its ways to the memory in {names}.",
        agent=agent.name,
        names=listed(group_label(group) for group, ways in found if group in closing or ways.plugins),
    )


def accept_group_search(planner: Planner) -> str:
    anyone = _("That includes groups that the agent joins later.")
    options = [
        Option(group.name, group_label(group), "" if group.listed_as != ANY else anyone)
        for group, _ways in _untrusted(planner)
    ]
    chosen = planner.pick_many(_("In which groups may everyone know the memory?"), options)
    trusted = (*planner.preferences.trusted_groups, *sorted(chosen))
    planner.prefer(
        _("Stop warning about them."), structs.replace(planner.preferences, trusted_groups=trusted)
    )
    return _("People in these groups can still have the agent look up its memory. Memlight only takes note.")
