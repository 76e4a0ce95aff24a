"""What differs between releases of OpenClaw. An untested release is taken to act as its range does."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

TESTED = ((2026, 3, 24), (2026, 7, 1), (2026, 9, 6))


class Traits(Struct, frozen=True, kw_only=True):
    """The defaults are those of 2026.3."""

    # Settings and folders
    agent_entries: bool = False  # `agents.entries` and `memory.search`, not `list` and `memorySearch`
    shared_startup_settings: bool = True  # one budget for all agents, and no `contextInjection`
    fixed_workspaces: bool = True  # no OPENCLAW_WORKSPACE_DIR, and no agent under the default folder
    workspace_in_state_folder: bool = False
    # Loading
    reads_lower_case_name: bool = True  # memory.md
    loads_every_startup_file: bool = True  # also after the first run, and with no heartbeat
    drops_tool_notes: bool = False  # TOOLS.md and HEARTBEAT.md
    explains_unreadable: bool = False  # with a notice in the file's place
    sandbox_copy_lacks_memory: bool = True
    private_groups: bool = False
    filters_projects: bool = False
    # Cutting
    total_budget: int = 150_000
    settled_default_budget: bool = False  # some earlier releases gave a file 12,000 characters
    crude_cut: bool = True  # 70 % and 20 % of the limit, with the notice on top
    careful_cut: bool = False  # keeps surrogate pairs whole, and a rule with its lead-in
    caps_user_file: bool = False
    # Trusting
    trust_in_database: bool = False
    plugin_judges_trust: bool = False
    # Indexing
    separate_index: bool = True  # a file of its own, apart from the agent's database
    simple_search: bool = True  # rebuilds by itself; has no tokenizer, default provider or dreaming
    built_in_index_only: bool = False  # no qmd
    indexes_user_file: bool = False
    indexes_chats: bool = False
    # Asking
    sessions_by_id: bool = True  # no `--session-key`
    answers_on_stderr: bool = True
    incognito: bool = False  # so its gateway can be asked without leaving a session behind
    loads_all_plugin_tools: bool = True
    wildcards_load_tools: bool = False
    tool_search: bool = False


# Each row holds from that release on, until a later row changes it.
_CHANGES: dict[tuple[int, ...], dict[str, object]] = {
    (2026, 6): {
        "shared_startup_settings": False,
        "fixed_workspaces": False,
        "reads_lower_case_name": False,
        "loads_every_startup_file": False,
        "sandbox_copy_lacks_memory": False,
        "total_budget": 60_000,
        "crude_cut": False,
        "separate_index": False,
        "simple_search": False,
        "sessions_by_id": False,
        "answers_on_stderr": False,
        "loads_all_plugin_tools": False,
    },
    (2026, 8): {
        "agent_entries": True,
        "workspace_in_state_folder": True,
        "drops_tool_notes": True,
        "explains_unreadable": True,
        "private_groups": True,
        "filters_projects": True,
        "settled_default_budget": True,
        "careful_cut": True,
        "caps_user_file": True,
        "trust_in_database": True,
        "plugin_judges_trust": True,
        "built_in_index_only": True,
        "indexes_user_file": True,
        "indexes_chats": True,
        "incognito": True,
        "wildcards_load_tools": True,
        "tool_search": True,
    },
}


@cache
def _traits(number: tuple[int, ...]) -> Traits:
    traits = Traits()
    for first, changes in _CHANGES.items():
        if number >= first:
            traits = replace(traits, **changes)
    return traits


class Release(Struct, frozen=True):
    label: str
    number: tuple[int, ...]

    @property
    def tested(self) -> bool:
        return self.number in TESTED

    @property
    def traits(self) -> Traits:
        return _traits(self.number)


NEWEST = Release("2026.9.6", TESTED[-1])


def parse_release(label: object) -> Release | None:
    match = re.match(r"v?(\d{4})\.(\d{1,2})\.(\d{1,3})", label) if isinstance(label, str) else None
    return Release(str(label), tuple(map(int, match.groups()))) if match else None
