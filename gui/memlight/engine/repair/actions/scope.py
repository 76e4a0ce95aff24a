from memlight.engine.check.layers import listed
from memlight.engine.openclaw.agent.group_switches import leave_groups
from memlight.engine.openclaw.agent.scope import group_accounts
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _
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
    return _("{agent} stops answering in groups on {names}.").format(
        agent=agent.member.name, names=listed(names)
    )
