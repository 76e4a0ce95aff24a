"""Which kinds of session get which startup files, and which shared chats an agent really has."""

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.channels import accounts
from memlight.engine.openclaw.agent.router import UNNAMED, router_of
from memlight.engine.openclaw.groups.group_chats import Group, groups
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.release import Release
from memlight.model.vocabulary import SessionKind

SHARED = (SessionKind.GROUP, SessionKind.CHANNEL)
_RULES, _PERSONAL = ("AGENTS.md", "TOOLS.md"), ("SOUL.md", "IDENTITY.md", USER)


def receives_memory(kind: SessionKind, release: Release) -> bool:
    return kind is SessionKind.MAIN or (kind in SHARED and not release.traits.private_groups)


def starts_with(kind: SessionKind, path: str, release: Release) -> bool:
    """Whether this kind of session gets a startup file that a private chat gets."""
    if kind not in (SessionKind.SUBAGENT, SessionKind.CRON):
        return path != MEMORY or receives_memory(kind, release)
    is_bare = kind is SessionKind.SUBAGENT and release.traits.bare_subagents
    return path.rpartition("/")[2] in (_RULES if is_bare else _RULES + _PERSONAL)


def session_suffix(kind: SessionKind, name: str) -> str:
    """The end of a session key of this kind. No such room exists, and nothing is delivered."""
    prefixes = {
        SessionKind.GROUP: "telegram:group:",
        SessionKind.CHANNEL: "discord:channel:",
        SessionKind.MAIN: "",
    }
    return prefixes.get(kind, f"{kind}:") + name


def served_groups(agent: Agent) -> list[Group]:
    """The groups that this agent is set up for, or has been in."""
    return [group for group in groups(agent) if agent.id in group.agents]


def group_accounts(agent: Agent) -> list[str]:
    return list(dict.fromkeys(group.account.name for group in served_groups(agent)))


def open_accounts(agent: Agent) -> list[str]:
    """The accounts where anyone may start a direct chat, which OpenClaw counts as private."""
    router = router_of(agent)
    return [
        account.name
        for account in accounts(agent.config)
        if any(
            chat.peer == UNNAMED and router.agent_for(account, chat) == agent.id
            for chat in router.chats(account, direct=True)
        )
        and account.open_to_anyone
    ]
