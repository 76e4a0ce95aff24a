"""The repair for a memory plugin that may not read chats."""

from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.groups.group_chats import groups
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _, listed
from memlight.model.work import Refused


def allow_plugin(planner: Planner) -> str:
    if not (plugin := plugins.ungranted(planner.agent)):
        raise Refused(_("No memory plugin is waiting for that permission."))
    known = plugins.described(plugin)
    planner.config.set(plugins.grant(plugin), True)
    planner.restart = True
    planner.is_in_force = lambda snapshot: plugins.may_listen(snapshot.agent, plugin)
    message = _("{name} then reads every message in the chats of all agents, and sends it to be searched.")
    planner.notes.append(message.format(name=known.name))
    if known.is_hosted:
        planner.notes.append(
            _("Unless you have set it up otherwise, the messages go to its makers’ servers.")
        )
    if shared := [group.name for group in groups(planner.agent) if group.agents]:
        message = _("It adds private memories to group chats too, where others can get at them: {names}.")
        planner.notes.append(message.format(names=listed(shared)))
    planner.notes.append(
        _("Memlight does not try it in a chat, since the plugin could keep that as a memory.")
    )
    return _("{name} will add the memories that fit to each message.", name=known.name)
