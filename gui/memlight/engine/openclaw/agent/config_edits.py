"""The edits of the config that let one agent search and get its startup files, leaving the others alone."""

from collections.abc import Sequence
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.agent.search_settings import BUILT_IN_MEMORY
from memlight.engine.openclaw.agent.tool_policy import READ_TOOL, SEARCH_TOOL, lists_tool, names_tool
from memlight.engine.openclaw.config.draft import ConfigDraft, literal
from memlight.engine.openclaw.config.loader import Keys, as_list
from memlight.model.language import _
from memlight.model.work import Refused

_ONLY_MEMORY = (SEARCH_TOOL, READ_TOOL, "group:memory", "memory_*", "memory*", BUILT_IN_MEMORY)


def _start_plugin(draft: ConfigDraft, agent: Agent) -> None:
    if agent.config.get("plugins", "enabled") is False:
        raise Refused(
            _("All of OpenClaw’s plugins are switched off. Switching them on would start more than search.")
        )
    if agent.config.get("plugins", "slots", "memory") == "none":
        draft.set(("plugins", "slots", "memory"), BUILT_IN_MEMORY)
    if agent.config.get("plugins", "entries", BUILT_IN_MEMORY, "enabled") is False:
        draft.set(("plugins", "entries", BUILT_IN_MEMORY, "enabled"), True)
    if BUILT_IN_MEMORY in as_list(agent.config.get("plugins", "deny")):
        draft.discard(("plugins", "deny"), BUILT_IN_MEMORY)


def _offer_tool(draft: ConfigDraft, agent: Agent, tool: str) -> None:
    shared, own = agent.tool_policies
    others = [member for member in agent.installation.roster.members if member.id != agent.id]
    for keys in agent.policy_places:
        lifted = [entry for entry in as_list(draft.config.get(*keys, "deny")) if names_tool(entry, tool)]
        for entry in lifted:
            if entry.strip().lower() not in _ONLY_MEMORY:
                message = _("The rule “{rule}” denies more than search, so Memlight leaves it alone.")
                raise Refused(message.format(rule=entry))
            draft.discard((*keys, "deny"), entry)
        allowed = as_list(draft.config.get(*keys, "allow"))
        if allowed and not lists_tool(allowed, tool):
            draft.append((*keys, "allow"), tool)
            lifted.append(tool)
        for member in others if keys[:1] == shared else ():
            for entry in lifted:
                draft.append((*member.keys, *keys, "deny"), entry)
    # A list that was extended above names the tool now.
    if agent.only_group_allows(tool) and not any(
        tool in as_list(draft.config.get(*keys, "allow")) for keys in agent.policy_places
    ):
        draft.append((*own, "allow" if draft.config.get(*own, "allow") else "alsoAllow"), tool)
    if agent.profile_lacks(tool, agent.tool_policies):
        _also_allow(draft, agent, agent.tool_policies, own, tool)
    if agent.profile_lacks(tool, places := agent.provider_policies):
        _also_allow(draft, agent, places, (*own, *places[-1][-2:]), tool)
    if agent.sandbox_lacks(tool):
        _offer_in_sandbox(draft, agent, tool)


def _extend(draft: ConfigDraft, agent: Agent, places: Sequence[Keys], keys: Keys, tool: str) -> None:
    """Adds the tool to the agent's own list, with the shared list that this one replaces."""
    kept = draft.config.get(*keys) or agent.nearest(places, str(keys[-1]))
    draft.set(keys, as_list(kept) if tool in as_list(kept) else [*as_list(kept), tool])


def _also_allow(draft: ConfigDraft, agent: Agent, places: Sequence[Keys], own: Keys, tool: str) -> None:
    if draft.config.get(*own, "allow"):
        raise Refused(
            _("The agent’s tool profile leaves search out, and its list of allowed tools cannot add it.")
        )
    _extend(draft, agent, places, (*own, "alsoAllow"), tool)


def _offer_in_sandbox(draft: ConfigDraft, agent: Agent, tool: str) -> None:
    places = agent.sandbox_policies
    if lists_tool(agent.nearest(places, "deny"), tool):
        raise Refused(_("The sandbox’s own rules deny search, so Memlight leaves them alone."))
    # OpenClaw refuses both lists in one place.
    key = "allow" if draft.config.get(*places[-1], "allow") else "alsoAllow"
    _extend(draft, agent, places, (*places[-1], key), tool)


def switch_search_on(draft: ConfigDraft, agent: Agent) -> list[str]:
    """Returns what the owner should know."""
    if agent.search_setting("enabled") is False:
        draft.set((*agent.search_keys, "enabled"), True)
    for tool in (SEARCH_TOOL, READ_TOOL):
        if not agent.may_use(tool):
            _offer_tool(draft, agent, tool)
    notes = []
    if agent.sandbox_lacks(SEARCH_TOOL):
        notes.append(_("Chats in the sandbox can then search and read this agent’s memory files."))
    if agent.memory_plugin_off:
        _start_plugin(draft, agent)
        notes.append(_("OpenClaw’s memory plugin serves all agents, so it starts for all of them."))
    return notes


def use_keywords(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.search_keys, "provider"), "none")


def return_more_results(draft: ConfigDraft, agent: Agent, count: int) -> None:
    """The lowest score goes down too, or the further places would mostly stay empty."""
    draft.set((*agent.search_keys, "query", "maxResults"), count)
    if agent.search_setting("query", "minScore") is None:
        draft.set((*agent.search_keys, "query", "minScore"), 0.25)


def will_use_keywords(draft: ConfigDraft, agent: Agent) -> bool:
    return bool(draft.config.get(*agent.search_keys, "provider") == "none")


def search_notes_too(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.search_keys, "sources"), ["memory", *agent.search_sources])


def search_notes_only(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.search_keys, "sources"), ["memory"])


def split_words_into_parts(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.search_keys, "store", "fts", "tokenizer"), "trigram")


def search_folder_too(draft: ConfigDraft, agent: Agent, folder: Path, pattern: str = "") -> None:
    entry = {"path": str(folder), "pattern": pattern} if pattern else str(folder)
    draft.append((*agent.search_keys, "extraPaths"), entry)


def set_budgets(draft: ConfigDraft, agent: Agent, per_file: int, total: int) -> None:
    keys = ("agents", "defaults") if agent.release.traits.shared_startup_settings else agent.member.keys
    if per_file != agent.file_budget:
        draft.set((*keys, "bootstrapMaxChars"), per_file)
    if total != agent.total_budget:
        draft.set((*keys, "bootstrapTotalMaxChars"), total)


def add_agent(draft: ConfigDraft, agent: Agent, new_id: str, name: str, workspace: Path) -> None:
    """The agent that had the set-up to itself stays the default, so it keeps its folder and its chats."""
    roster = agent.installation.roster
    entry = {"name": literal(name), "workspace": literal(workspace)}
    if not agent.release.traits.agent_entries or agent.config.get("agents", "list"):
        if not draft.config.get("agents", "list"):
            draft.append(("agents", "list"), {"id": roster.first.id})
        draft.append(("agents", "list"), {"id": new_id, **entry})
    else:
        draft.set(("agents", "entries", new_id), entry)
    if agent.release.traits.agent_entries and len(roster.members) == 1:
        roster.first.move_to(roster.workspace(roster.first), draft)
        if roster.explicit:
            draft.set(("agents", "defaults", "systemAgent", "agentId"), roster.first.id)
        else:
            draft.set((*roster.first.keys, "default"), True)


def switch_injection_on(draft: ConfigDraft, agent: Agent) -> None:
    draft.set((*agent.member.keys, "contextInjection"), "always")
