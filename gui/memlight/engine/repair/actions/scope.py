from memlight.engine.check.layers import listed
from memlight.engine.openclaw.agent.scope import group_channels
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _
from memlight.model.work import Refused


def close_leak(planner: Planner) -> str:
    channels = group_channels(planner.agent)
    if not channels:
        raise Refused(_("This agent serves no group chat."))
    for name in channels:
        accounts = planner.agent.config.get("channels", name, "accounts") or {}
        overriding = [("accounts", account) for account in accounts if accounts[account].get("groupPolicy")]
        for keys in ((), *overriding):
            planner.config.set(("channels", name, *keys, "groupPolicy"), "disabled")
    planner.notes += [
        _("No agent answers in groups on these channels afterwards. Direct chats go on."),
        _(
            "To keep the groups, update OpenClaw instead: since 2026.9 it keeps MEMORY.md out of them. "
            "Or let a separate agent, with no private memory, serve them."
        ),
    ]
    return _("Group chats on {names} are switched off.").format(names=listed(channels))
