"""Which kinds of session get MEMORY.md, and which shared chats an agent really has."""

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.channels import accounts
from memlight.engine.openclaw.agent.router import UNNAMED, router_of
from memlight.engine.openclaw.groups.group_chats import Group, groups
from memlight.engine.openclaw.release import Release
from memlight.model.vocabulary import SessionKind

SHARED = (SessionKind.GROUP, SessionKind.CHANNEL)


def receives_memory(kind: SessionKind, release: Release) -> bool:
    return kind is SessionKind.MAIN or (kind in SHARED and not release.traits.private_groups)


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
