"""What differs between releases of OpenClaw. An untested release is taken to act as its range does."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

TESTED = ((2026, 3, 24), (2026, 7, 1), (2026, 7, 35), (2026, 9, 6))
# The first and last release of each range whose trust rule is known. A new rule has reached an older line
# before, in a late update, so no range is open at its end.
_TRUST_KNOWN = (
    ((2026,), (2026, 6, 35)),
    ((2026, 7, 1), (2026, 7, 1)),
    ((2026, 7, 33), (2026, 7, 35)),
    ((2026, 8, 1), (2026, 8, 2)),
    ((2026, 9, 1), (2026, 9, 6)),
)


class ReleaseTraits(Struct, frozen=True, kw_only=True):
    """How a release behaves. The defaults are those of 2026.3."""

    # Settings and folders
    agent_entries: bool = False  # `agents.entries` and `memory.search`, not `list` and `memorySearch`
    shared_startup_settings: bool = True  # one budget for all agents, and no `contextInjection`
    fixed_workspaces: bool = True  # no OPENCLAW_WORKSPACE_DIR, and no agent under the default folder
    workspace_in_state_folder: bool = False
    wildcard_peers: bool = False  # a binding may name every chat of a kind, with the id "*"
    resets_daily: bool = True  # unless told otherwise, and no mode switches timed resets off
    trims_history_in_batches: bool = False  # and has such limits for each account too
    # Loading
    reads_lower_case_name: bool = True  # memory.md
    first_run_in_database: bool = False  # that it is over; not in a file of the workspace
    loads_every_startup_file: bool = True  # also after the first run, and with no heartbeat
    drops_tool_notes: bool = False  # TOOLS.md and HEARTBEAT.md
    explains_unreadable: bool = False  # with a notice in the file's place
    sandbox_copy_lacks_memory: bool = True
    private_groups: bool = False
    bare_subagents: bool = False  # they get the rules alone, and nothing of the agent or its owner
    filters_projects: bool = False
    # Cutting
    total_budget: int = 150_000
    settled_default_budget: bool = False  # some earlier releases gave a file 12,000 characters
    crude_cut: bool = True  # 70 % and 20 % of the limit, with the notice on top
    keeps_pairs_whole: bool = False  # surrogate pairs, at the edges of a cut
    careful_cut: bool = False  # keeps a rule with its lead-in, and knows rules in Chinese
    caps_user_file: bool = False
    # Trusting
    trust_in_database: bool = False
    drops_edited_file: bool = False  # as soon as it differs from the agent's last write, not at its next
    plugin_judges_trust: bool = False  # so with no memory plugin, nothing is dropped
    dreams_by_default: bool = False
    # Indexing
    separate_index: bool = True  # a file of its own, apart from the agent's database
    simple_search: bool = True  # rebuilds by itself; has no tokenizer, default provider or dreaming
    built_in_index_only: bool = False  # no qmd
    search_beside_plugin: bool = False  # while dreaming is on, though another plugin has the memory slot
    indexes_user_file: bool = False
    indexes_chats: bool = False
    fades_dated_notes: bool = False  # always, by half every 30 days; before, only with `temporalDecay`
    # Runtimes
    runtime_by_model: bool = False  # no whole-agent pin; OpenAI's models go to Codex, which looks memory up
    codex_needs_plain_requests: bool = False  # request settings of one's own keep a model off Codex
    # Asking
    sessions_by_id: bool = True  # no `--session-key`
    answers_on_stderr: bool = True
    incognito: bool = False  # so its gateway can be asked without leaving a session behind
    loads_all_plugin_tools: bool = True
    wildcards_load_tools: bool = False
    tool_search: bool = False
    # Sharing
    sees_all_sessions: bool = False  # by default, the tools of one chat reach every other
    recall_needs_grant: bool = False  # a plugin adds to a prompt only with `allowConversationAccess`


# Each row holds from that release on, until a later row changes it.
_CHANGES: dict[tuple[int, ...], dict[str, object]] = {
    (2026, 5, 28): {
        "shared_startup_settings": False,
        "loads_every_startup_file": False,
        "crude_cut": False,
        "bare_subagents": True,
        "fixed_workspaces": False,
        "reads_lower_case_name": False,
        "sandbox_copy_lacks_memory": False,
        "total_budget": 60_000,
        "simple_search": False,
        "sessions_by_id": False,
        "answers_on_stderr": False,
        "loads_all_plugin_tools": False,
    },
    (2026, 6): {"settled_default_budget": True, "runtime_by_model": True, "wildcard_peers": True},
    (2026, 6, 9): {"separate_index": False},
    (2026, 7, 33): {"keeps_pairs_whole": True, "trust_in_database": True, "drops_edited_file": True},
    (2026, 8): {
        "agent_entries": True,
        "resets_daily": False,
        "trims_history_in_batches": True,
        "workspace_in_state_folder": True,
        "drops_tool_notes": True,
        "explains_unreadable": True,
        "private_groups": True,
        "filters_projects": True,
        "first_run_in_database": True,
        "caps_user_file": True,
        "drops_edited_file": False,
        "plugin_judges_trust": True,
        "dreams_by_default": True,
        "built_in_index_only": True,
        "search_beside_plugin": True,
        "indexes_user_file": True,
        "indexes_chats": True,
        "fades_dated_notes": True,
        "codex_needs_plain_requests": True,
        "incognito": True,
        "wildcards_load_tools": True,
        "tool_search": True,
        "sees_all_sessions": True,
        "recall_needs_grant": True,
    },
    (2026, 9, 4): {"careful_cut": True},
}


# These say where things are stored, which an update converts.
_LAYOUT = ("agent_entries", "first_run_in_database", "trust_in_database", "separate_index")


@cache
def _traits(number: tuple[int, ...], stored_by: tuple[int, ...] = ()) -> ReleaseTraits:
    if stored_by:
        return replace(_traits(number), **{name: getattr(_traits(stored_by), name) for name in _LAYOUT})
    traits = ReleaseTraits()
    for first, changes in _CHANGES.items():
        if number >= first:
            traits = replace(traits, **changes)
    return traits


class Release(Struct, frozen=True):
    label: str
    number: tuple[int, ...]
    stored_by: tuple[int, ...] = ()  # for a prediction: the release whose files are really there

    @property
    def tested(self) -> bool:
        return self.number in TESTED

    @property
    def trust_known(self) -> bool:
        """Whether its trust rule is known. A preview can have half of its release's rule."""
        preview = self.number > (2026, 7, 1) and re.search("alpha|beta", self.label)
        return not preview and any(first <= self.number <= last for first, last in _TRUST_KNOWN)

    @property
    def traits(self) -> ReleaseTraits:
        return _traits(self.number, self.stored_by)


NEWEST = Release("2026.9.6", TESTED[-1])


def parse_release(label: object) -> Release | None:
    match = re.match(r"v?(\d{4})\.(\d{1,2})\.(\d{1,3})", label) if isinstance(label, str) else None
    return Release(str(label), tuple(map(int, match.groups()))) if match else None
