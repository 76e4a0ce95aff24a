"""Asks OpenClaw which tools an agent's group chats have."""

from collections.abc import Mapping

from memlight.engine.agent.snapshot import AgentSnapshot, digest_of
from memlight.engine.check import proofs
from memlight.engine.openclaw.agent.tool_policy import permits
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, attempt_or
from memlight.engine.openclaw.groups.group_chats import Group
from memlight.engine.openclaw.groups.memory_access import memory_tools
from memlight.engine.openclaw.groups.policies import policies
from memlight.engine.openclaw.groups.scope import served_groups
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.model.language import _
from memlight.model.work import Job

_MOST_TRIALS = 3  # each starts OpenClaw


def _is_closed_by_own_policy(snapshot: AgentSnapshot, group: Group) -> bool:
    tools = memory_tools(snapshot.agent, group).items()
    return not any(permits(policy, *tool) for policy in policies(group) for tool in tools)


def observe(snapshot: AgentSnapshot, runtime: Runtime, job: Job) -> Mapping[str, tuple[str, ...]]:
    """The tools of each group, by name. One that should be closed but has no session gets a trial."""
    if not (groups := attempt_or((), served_groups, snapshot.agent)):
        return {}
    found = attempt_or(dict[str, tuple[str, ...]](), runtime.tools_of_groups, job)
    trials = 0
    for group in groups:
        if group.name in found or not _is_closed_by_own_policy(snapshot, group):
            continue
        settings = digest_of(snapshot.agent.release, group.account.channel, policies(group)).hex()
        tools = proofs.tried_group_tools(snapshot, settings)
        if tools is None and trials < _MOST_TRIALS and runtime.can_try_group(group):
            job.step(_("Looking at what a group chat gets"))
            trials += 1
            tried = attempt(runtime.try_group, group, job)
            if not isinstance(tried, CheckUnavailable):
                proofs.keep_group_tools(snapshot, settings, tools := tried)
        if tools is not None and runtime.can_try_group(group):
            found[group.name] = tools
    return found
