from memlight.engine.check.layers import listed
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.groups import Group, groups, leaving
from memlight.engine.openclaw.agent.scope import group_accounts
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _
from memlight.model.work import Refused


def _seats(found: list[Group]) -> set[tuple[str, str, object]]:
    return {(agent, group.account.name, group.keys) for group in found for agent in group.agents}


def _whom_it_affects(agent: Agent, after: list[Group]) -> list[str]:
    lost = _seats(groups(agent)) - _seats(after)
    sentences = []
    for member in agent.installation.roster.members:
        places = sorted({account for name, account, _keys in lost if name == member.id != agent.id})
        if places:
            message = _("{agent} shares {names}, and stops answering in groups there too.")
            sentences.append(message.format(agent=member.name, names=listed(places)))
    return sentences or [_("No other agent is affected.")]


def close_leak(planner: Planner) -> str:
    agent = planner.agent
    if not (names := group_accounts(agent)):
        raise Refused(_("This agent serves no group chat."))
    for keys, value in leaving(agent).items():
        planner.config.set(keys, value)
    planner.notes += [
        _("People in those groups get no more answers from it. Direct chats go on."),
        *_whom_it_affects(agent, groups(agent, planner.config.config)),
        _(
            "To keep the groups, update OpenClaw instead: since 2026.9 it keeps MEMORY.md out of them. "
            "Or let a separate agent, with no private memory, serve them."
        ),
    ]
    return _("{agent} stops answering in groups on {names}.").format(
        agent=agent.member.name, names=listed(names)
    )
