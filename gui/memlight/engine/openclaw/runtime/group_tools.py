"""OpenClaw's own lists of the tools that an agent's group chats have."""

from collections.abc import Callable, Sequence
from typing import Any

from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.groups.group_chats import Group, group_of_session
from memlight.model.vocabulary import Reason

_MOST_SESSIONS = 200


def _tool_names(answer: Any) -> tuple[str, ...]:
    """The tools' names, with their plugins' ids, which stand for tools that we do not know."""
    if not isinstance(dig(answer, "groups"), list):
        raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD)
    tools = [tool for group in answer["groups"] for tool in as_list(dig(group, "tools"))]
    return tuple(sorted({as_text(dig(tool, key)) for tool in tools for key in ("id", "pluginId")} - {""}))


def tools_of_sessions(
    call: Callable[..., Any], agent_id: str, groups: Sequence[Group]
) -> dict[str, tuple[str, ...]]:
    """Each group's tools, from its newest session. A gateway tells only for one that exists."""
    found: dict[str, tuple[str, ...]] = {}
    for row in as_list(dig(call("sessions.list", agentId=agent_id, limit=_MOST_SESSIONS), "sessions")):
        key = as_text(dig(row, "key"))
        account = dig(row, "deliveryContext", "accountId") or dig(row, "origin", "accountId")
        group = group_of_session(groups, key, account, as_text(dig(row, "space")))
        if group and agent_id in group.agents and group.name not in found:
            found[group.name] = _tool_names(call("tools.effective", sessionKey=key))
    return found
