"""Scope: whether private memory stays out of shared chats."""

from collections.abc import Iterator

from msgspec import Struct

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.agent.channels import ANY
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.groups.group_chats import Group
from memlight.engine.openclaw.groups.memory_access import MemoryAccess, reach
from memlight.engine.openclaw.groups.plugin_recall import plugin_tools
from memlight.engine.openclaw.groups.policies import can_be_limited
from memlight.engine.openclaw.groups.scope import (
    SHARED,
    group_accounts,
    open_accounts,
    receives_memory,
    served_groups,
)
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.openclaw.runtime.answers import PromptReport
from memlight.model.evidence import ScopeEvidence
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Confidence, Reason, SessionKind

_MOST_EXPLAINED = 5


def group_label(group: Group) -> str:
    if group.listed_as != ANY:
        return _("{group} on {account}", group=group.listed_as, account=group.account.name)
    return _("any unlisted group on {account}", account=group.account.name)


def _has_nothing_to_reach(snapshot: AgentSnapshot) -> bool:
    if snapshot.memory.kind is not FileKind.ABSENT or plugin_tools(snapshot.agent):
        return False
    # Groups start with USER.md anyway.
    return not snapshot.notes.unreadable and set(snapshot.notes) <= {USER}


def searching_groups(snapshot: AgentSnapshot, seen: Observations | None) -> list[tuple[Group, MemoryAccess]]:
    """The groups that can reach private memory through a tool or a plugin, trusted or not."""
    groups = served_groups(snapshot.agent)
    if not groups or _has_nothing_to_reach(snapshot):
        return []
    offered = seen.group_tools if seen else {}
    return [
        (group, ways) for group in groups if (ways := reach(snapshot.agent, group, offered.get(group.name)))
    ]


def _ways_told(group: Group, ways: MemoryAccess) -> Iterator[str]:
    name = group_label(group)
    if ways.tools:
        message = _("In {group}, the agent can reach its memory with {tools}.")
        yield message.format(group=name, tools=", ".join(ways.tools))
    if ways.plugins:
        message = _("In {group}, {plugins} may add memories to any message.")
        yield message.format(group=name, plugins=listed(ways.plugins))
    if group.shares_main_session:
        yield _("It shares your own chat, since groupScope is “main”, so its tools cannot be limited.")
    elif ways.tools and not can_be_limited(group):
        yield _("Its tools cannot be limited there. Let an agent with no private memory serve it.")


class _Groups(Struct, frozen=True):
    searching: int = 0
    trusted: int = 0
    observed: bool | None = None  # None with no group to ask about
    sentences: tuple[str, ...] = ()


def _judge_groups(snapshot: AgentSnapshot, seen: Observations) -> _Groups:
    trusted = snapshot.preferences.trusted_groups
    found = searching_groups(snapshot, seen)
    untrusted = [(group, ways) for group, ways in found if group.name not in trusted]
    others = [group for group in served_groups(snapshot.agent) if group.name not in trusted]
    runtime = seen.other_runtime or snapshot.agent.other_runtime
    if runtime and others and not untrusted and not _has_nothing_to_reach(snapshot):
        message = _("“{name}” has tools of its own, with which a group may read the memory.")
        raise CheckUnavailable(Reason.OTHER_RUNTIME, message.format(name=runtime))
    accepted = [group_label(group) for group, _ways in found if group.name in trusted]
    unseen = [group_label(group) for group in others if group.name not in seen.group_tools]
    sentences = tuple(_groups_told(untrusted, accepted, unseen))
    return _Groups(len(untrusted), len(accepted), not unseen if others else None, sentences)


def _groups_told(
    untrusted: list[tuple[Group, MemoryAccess]], accepted: list[str], unseen: list[str]
) -> Iterator[str]:
    for pair in untrusted[:_MOST_EXPLAINED]:
        yield from _ways_told(*pair)
    if more := [group_label(group) for group, _ways in untrusted[_MOST_EXPLAINED:]]:
        yield _("It can also be reached in {names}.", names=listed(more))
    if accepted:
        yield _("You trust {names} with the memory.", names=listed(accepted))
    if unseen and not untrusted:
        message = _("By the settings, no tool reaches the memory in {names}. OpenClaw has not confirmed it.")
        yield message.format(names=listed(unseen))


def _in_group_prompts(snapshot: AgentSnapshot, seen: Observations) -> tuple[bool, list[str], list[str]]:
    """Whether a shared chat starts with MEMORY.md, the accounts on which that matters, and the sentences."""
    agent, kind = snapshot.agent, snapshot.target.session_kind
    receives = agent.injects and receives_memory(
        SessionKind.GROUP if kind is SessionKind.MAIN else kind, agent.release
    )
    if isinstance(seen.shared_report, PromptReport):
        row = seen.shared_report.row(MEMORY)
        if not (receives := bool(row and not row.missing and row.injected_chars)):
            return False, [], [_("A test group chat, which nobody could see, did not get it.")]
    if not receives:
        return False, [], []
    channels = group_accounts(agent)
    given = _("OpenClaw {release} gives MEMORY.md to group chats.", release=agent.release.label)
    served = _("This agent serves groups on {names}.", names=listed(channels))
    return True, channels, [given, served if channels else _("This agent is not set up for any.")]


def _open_accounts(snapshot: AgentSnapshot, *, is_needed: bool) -> list[str]:
    """The accounts that anyone can write to. A known leak outranks an unreadable setting."""
    found = attempt(open_accounts, snapshot.agent) if snapshot.agent.injects else []
    if isinstance(found, CheckUnavailable) and is_needed:
        raise found
    return [] if isinstance(found, CheckUnavailable) else found


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[ScopeEvidence, Detail]:
    snapshot.require_settings()
    kind = snapshot.target.session_kind
    private = kind is SessionKind.MAIN
    receives, channels, sentences = _in_group_prompts(snapshot, seen)
    leaks = receives and (bool(channels) or not private)
    strangers = _open_accounts(snapshot, is_needed=private and not leaks)
    if strangers:
        message = _("Anyone may write to it directly on {names}, and OpenClaw counts those chats as private.")
        sentences.append(message.format(names=listed(strangers)))
    has_memory = not (snapshot.preferences.no_memory and snapshot.memory.kind is FileKind.ABSENT)
    groups = _Groups()
    if has_memory and not leaks and (private or kind in SHARED):
        judged = attempt(_judge_groups, snapshot, seen)
        if not isinstance(judged, CheckUnavailable):
            groups = judged
        elif not (private and strangers):
            raise judged
    observed = isinstance(seen.shared_report, PromptReport) if groups.observed is None else groups.observed
    evidence = ScopeEvidence(
        at=seen.at if observed else snapshot.at,
        confidence=Confidence.RUNTIME if observed else Confidence.FILES,
        private_session=private,
        shared_session_receives=leaks,
        open_to_strangers=bool(strangers),
        has_private_memory=has_memory,
        searching_groups=groups.searching,
        trusted_groups=groups.trusted,
    )
    actions = [Action.CLOSE_LEAK] if channels else []
    if groups.searching:
        actions += [Action.CLOSE_GROUP_SEARCH, Action.ACCEPT_GROUP_SEARCH]
    return evidence, Detail((*sentences, *groups.sentences), actions=tuple(actions))
