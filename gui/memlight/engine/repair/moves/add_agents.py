"""Adds the agents that a backup has and this OpenClaw lacks."""

from memlight.engine.openclaw.agent.config_edits import add_agent
from memlight.engine.openclaw.agent.roster import normal_id
from memlight.engine.repair.plan.planner import Planner
from memlight.model.language import _, listed
from memlight.model.work import NothingToDo, Refused


def add_agents(planner: Planner) -> str:
    agent, wanted = planner.agent, dict(planner.choices.new_agents)
    if not wanted:
        raise NothingToDo(_("Agents are added when a backup that has them is restored."))
    for new_id, name in wanted.items():
        if new_id != normal_id(new_id) or agent.installation.roster.member(new_id):
            raise Refused(_("“{name}” cannot be the id of a new agent here.", name=new_id))
        folder = agent.profile.state_dir / f"workspace-{new_id}"
        add_agent(planner.config, agent, new_id, name, folder)
    planner.is_in_force = lambda later: all(map(later.agent.installation.roster.member, wanted))
    planner.notes.append(
        _("They use OpenClaw’s default model. No chat app leads to them until you connect one in OpenClaw.")
    )
    return _(
        "OpenClaw gets these agents, each with a folder of its own: {names}.", names=listed(wanted.values())
    )
