"""The settings that decide how long a chat keeps what was said, and whether it gets into memory."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent, Delivery
from memlight.engine.openclaw.agent.channels import ANY, accounts
from memlight.engine.openclaw.agent.plugins import ACTIVE_MEMORY
from memlight.engine.openclaw.agent.router import routed_channels
from memlight.engine.openclaw.agent.tool_policy import SEARCH_TOOL
from memlight.engine.openclaw.chats.keys import ChatKey, ChatKind
from memlight.engine.openclaw.config.draft import ConfigDraft
from memlight.engine.openclaw.config.loader import Keys, as_dict, as_list, as_text
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.files.paths import is_link

INSTRUCTIONS = "AGENTS.md"
_A_YEAR = 365 * 24 * 60  # in minutes: as near to never as older releases can be set
_RESET: Keys = ("session", "reset")
_HOOKS: Keys = ("hooks", "internal")
_HOOK: Keys = (*_HOOKS, "entries", "session-memory", "enabled")
_FLUSH: Keys = ("agents", "defaults", "compaction", "memoryFlush", "enabled")
_RECALLER: Keys = ("plugins", "entries", ACTIVE_MEMORY, "enabled")


class ResetTimer(Struct, frozen=True):
    keys: Keys
    hour: int | None  # of a daily reset
    idle_minutes: int | None

    @property
    def setting(self) -> str:
        return ".".join(map(str, self.keys))

    def could_end(self, began: datetime | None, ended: datetime | None) -> bool:
        """Whether the timer could have ended the chat. Older releases note no reason for a reset."""
        if not (began and ended):
            return True
        if self.idle_minutes and ended - began > timedelta(minutes=self.idle_minutes):
            return True
        if self.hour is None:
            return False
        shift = timedelta(hours=min(self.hour, 23))
        first, last = (each.astimezone().replace(tzinfo=None) - shift for each in (began, ended))
        return first.date() < last.date()


def _whole(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None


def _timer(agent: Agent, keys: Keys) -> ResetTimer | None:
    session, own = as_dict(agent.config.get("session")), agent.config.get(*keys)
    inherited = as_dict(session.get("reset")) if "resetByType" in keys else {}
    rule = {key: value for key, value in inherited.items() if value != "none"} | as_dict(own)
    mode = rule.get("mode", "daily")
    if agent.release.traits.resets_daily:
        if "resetByChannel" not in keys:
            rule.setdefault("idleMinutes", session.get("idleMinutes"))
        if not session.keys() & {"reset", "resetByType"} and rule.get("idleMinutes") is not None:
            mode = "idle"
    elif own is None or mode == "none":
        return None
    idle, hour = _whole(rule.get("idleMinutes")), _whole(rule.get("atHour", 4))
    timer = ResetTimer(keys, hour if mode == "daily" else None, idle if idle and idle < _A_YEAR else None)
    return timer if timer.hour is not None or timer.idle_minutes else None


def _rules(agent: Agent) -> Iterator[Keys]:
    yield _RESET
    for section in ("resetByType", "resetByChannel"):
        yield from (("session", section, name) for name in as_dict(agent.config.get("session", section)))


def timers(agent: Agent) -> list[ResetTimer]:
    return [timer for keys in _rules(agent) if (timer := _timer(agent, keys))]


def timer_of(agent: Agent, room: ChatKey) -> ResetTimer | None:
    kinds = ("group",) if room.kind is ChatKind.GROUP else ("direct", "dm")
    narrow = [
        ("session", "resetByChannel", room.channel),
        *(("session", "resetByType", each) for each in kinds),
    ]
    return _timer(agent, next((keys for keys in narrow if agent.config.get(*keys) is not None), _RESET))


def stop_timers(draft: ConfigDraft, agent: Agent) -> None:
    never = (
        {"mode": "idle", "idleMinutes": _A_YEAR} if agent.release.traits.resets_daily else {"mode": "none"}
    )
    timed = [timer.keys for timer in timers(agent)]
    for keys in _rules(agent):
        # A rule with no mode of its own would turn daily once the general one has none to hand down.
        if keys in timed or (_RESET in timed and agent.config.get(*keys, "mode") is None):
            for name, value in never.items():
                draft.set((*keys, name), value)


def saves_at_reset(agent: Agent) -> bool:
    return agent.config.get(*_HOOK) is True and agent.config.get(*_HOOKS, "enabled") is not False


def other_hooks_wait(agent: Agent) -> bool:
    """Whether all hooks are off, so that switching this one on would start the others too."""
    return agent.config.get(*_HOOKS, "enabled") is False


def save_at_reset(draft: ConfigDraft) -> None:
    draft.set((*_HOOKS, "enabled"), True)
    draft.set(_HOOK, True)


def saves_before_compaction(agent: Agent) -> bool:
    return agent.config.get(*_FLUSH) is not False


def flushes(agent: Agent) -> bool:
    """Whether the agent ever gets a turn to take notes before a compaction."""
    is_able = agent.delivery is Delivery.BUILT_IN and not agent.sandbox_hides_writes
    return (
        is_able
        and saves_before_compaction(agent)
        and not (agent.memory_plugin_off or agent.other_memory_plugin)
    )


def flush_is_refused(agent: Agent) -> bool:
    return is_link(agent.workspace / NOTES_FOLDER) and flushes(agent)


def save_before_compaction(draft: ConfigDraft) -> None:
    draft.set(_FLUSH, True)


def recalls_across_chats(agent: Agent) -> bool:
    """Whether recall across chats is on, and the plugin that it needs is loaded."""
    return agent.remembers_conversations and agent.config.get(*_RECALLER) is True


def could_recall_across_chats(agent: Agent) -> bool:
    return agent.release.traits.indexes_chats and agent.search_enabled and not agent.other_memory_plugin


def has_one_private_partner(agent: Agent) -> bool:
    """Whether a list admits just one person. Pairing does not show in the settings."""
    people = set()
    routed = routed_channels(agent)
    links = as_dict(agent.config.get("session", "identityLinks"))
    linked = {as_text(peer).lower(): name for name, peers in links.items() for peer in as_list(peers)}
    for account in (each for each in accounts(agent.config) if each.channel in routed):
        policy = agent.config.get(*account.where(("dmPolicy",), ("dm", "policy")))
        if policy == "disabled":
            continue
        allowed = account.listed_senders
        lets_many_in = any(each == ANY or "accessGroup:" in each for each in allowed)
        if policy != "allowlist" or not allowed or lets_many_in:
            return False
        peers = (f"{account.channel}:{each}".lower() for each in allowed)
        people |= {linked.get(peer, peer) for peer in peers}
    return len(people) <= 1


def recall_across_chats(draft: ConfigDraft, agent: Agent) -> None:
    if not agent.remembers_conversations:
        draft.set((*agent.search_keys, "rememberAcrossConversations"), True)
    if agent.config.get(*_RECALLER) is not True:
        # Unset means on for the other agents too, and nobody has asked that for them.
        for member in agent.installation.roster.members:
            other = Agent(agent.installation, member.id)
            if member.id != agent.id and other.remembers_conversations:
                draft.set((*other.search_keys, "rememberAcrossConversations"), False)
        draft.set(_RECALLER, True)
    if (allowed := as_list(agent.config.get("plugins", "allow"))) and ACTIVE_MEMORY not in allowed:
        draft.append(("plugins", "allow"), ACTIVE_MEMORY)


def tells_to_write(instructions: str) -> bool:
    """Whether the instructions mention where memory is kept. OpenClaw's own prompt never does."""
    return "memory/" in instructions or "memory.md" in instructions.lower()


def searches_unseen(agent: Agent, *, via_gateway: bool) -> bool:
    """Whether the agent's own search returns no chats, and can be kept from counting as a recall."""
    usable = agent.search_enabled and agent.may_use(SEARCH_TOOL) and agent.search_sources == ["memory"]
    return usable and not via_gateway
