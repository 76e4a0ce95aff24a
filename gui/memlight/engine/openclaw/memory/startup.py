"""What a new private session receives of the startup files, predicted from the disk."""

import re
from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from memlight.engine.openclaw.agent.agent import Agent, Delivery
from memlight.engine.openclaw.disk import FileKind, RootFile
from memlight.engine.openclaw.memory.budget import Cut, cut, units
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY, USER, WorkspaceState
from memlight.engine.openclaw.release import Release
from memlight.model.cutmap import CutMap, Share
from memlight.model.evidence import Trust

MAX_STARTUP_BYTES = 2 * 2**20
USER_CAP = 4000
_SMALLEST_SHARE = 64
# A notice replaces an unreadable file. That for a hard link is known; others quote an error message.
_PLACEHOLDER_LENGTH = 41
_LONGEST_PLACEHOLDER = 314
# A session first writes starter files that are missing. These bound their length in the tested releases.
_LONGEST_STARTER_RULES, _LONGEST_STARTER = 10_000, 2000


class WithheldReason(StrEnum):
    ABSENT = "absent"
    REFUSED = "refused"
    UNREADABLE = "unreadable"
    TOO_BIG = "too_big"
    UNTRUSTED = "untrusted"
    SWITCHED_OFF = "switched_off"


class LoadedFile(Struct, frozen=True):
    name: str
    withheld: WithheldReason | None
    limit: int
    cut: Cut
    spent: int
    filtered_lines: frozenset[int]
    fetched: bool = False  # the runtime reads the file itself, so OpenClaw's cut does not reach it

    @property
    def pasted(self) -> bool:
        return not (self.withheld or self.fetched)


class Startup(Struct, frozen=True):
    files: tuple[LoadedFile, ...]
    memory_text: str
    cut_lines: frozenset[int]
    total: int
    doubt: int  # how far off the room for MEMORY.md may be, after texts of uncertain length

    @property
    def memory(self) -> LoadedFile:
        return next(file for file in self.files if file.name == MEMORY)

    @property
    def others(self) -> tuple[LoadedFile, ...]:
        return tuple(file for file in self.files if file.name != MEMORY)

    @property
    def filtered_lines(self) -> frozenset[int]:
        return self.memory.filtered_lines

    @property
    def exact(self) -> bool:
        """Whether no doubt could change what arrives of MEMORY.md."""
        left = self.total - sum(file.spent for file in self.files[: self.files.index(self.memory)])
        needed = max(_SMALLEST_SHARE, min(self.memory.cut.raw, self.memory.limit))
        return not self.doubt or self.memory.fetched or left - self.doubt >= needed

    @property
    def cut_map(self) -> CutMap:
        shares = tuple(Share(file.name, file.cut.raw, file.spent) for file in self.files if file.cut.raw)
        lost = self.cut_lines | self.filtered_lines
        return CutMap(self.memory_text, lost, self.memory.cut.raw, self.memory.limit, self.total, shares)


def startup_names(release: Release) -> tuple[str, ...]:
    if release.traits.drops_tool_notes:
        return ("AGENTS.md", "SOUL.md", "IDENTITY.md", USER, "BOOTSTRAP.md", MEMORY)
    return ("AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", USER, "HEARTBEAT.md", "BOOTSTRAP.md", MEMORY)


def judging_plugin(agent: Agent) -> str | None:
    """The other memory plugin, where it has the say on whether MEMORY.md and USER.md are loaded."""
    asked = agent.release.traits.plugin_judges_trust and not agent.memory_plugin_off
    return agent.other_memory_plugin if asked else None


def heeds_trust_records(agent: Agent) -> bool:
    """Whether trust records decide. Of the memory plugins, only OpenClaw's own is known to."""
    replaced = agent.memory_plugin_off or agent.other_memory_plugin
    return not (agent.release.traits.plugin_judges_trust and replaced)


def _is_looked_up(agent: Agent, name: str) -> bool:
    return name == MEMORY and agent.delivery is Delivery.CODEX_TOOLS


def _withheld(agent: Agent, name: str, file: RootFile, state: WorkspaceState) -> WithheldReason | None:
    if file.kind is FileKind.ABSENT:
        return WithheldReason.ABSENT
    if file.kind not in (FileKind.REGULAR, FileKind.FINDER_ALIAS):
        return WithheldReason.REFUSED
    if not agent.injects:
        return WithheldReason.SWITCHED_OFF
    size = file.status.st_size if file.status else len(file.content or b"")
    if size > MAX_STARTUP_BYTES and not _is_looked_up(agent, name):
        return WithheldReason.TOO_BIG
    if file.content is None:
        return WithheldReason.UNREADABLE
    untrusted = heeds_trust_records(agent) and state.trust(name, file.content) is Trust.UNTRUSTED
    return WithheldReason.UNTRUSTED if untrusted else None


def _notice_length(name: str, file: RootFile, why: WithheldReason, release: Release) -> int:
    """What OpenClaw charges for the notice that it puts in place of a file."""
    if why in (WithheldReason.UNTRUSTED, WithheldReason.SWITCHED_OFF):
        return 0
    missing = 23 + len(units(str(file.path)))
    if not release.traits.explains_unreadable:
        return 0 if name == MEMORY else missing
    if why is WithheldReason.ABSENT:
        return 0 if name in GUARDED else missing
    return 0 if name in GUARDED and file.kind is FileKind.SYMLINK else _PLACEHOLDER_LENGTH


def _doubt(
    agent: Agent, name: str, file: RootFile, why: WithheldReason, state: WorkspaceState, *, set_up: bool
) -> int:
    """How much more than its notice may be charged for a file that is withheld."""
    if name == MEMORY or not agent.injects:
        return 0
    if why is WithheldReason.ABSENT and agent.seeds_workspace:
        if name == "AGENTS.md":
            return _LONGEST_STARTER_RULES
        if name == "BOOTSTRAP.md":
            return 0 if set_up else _LONGEST_STARTER
        put_back = not state.setup_complete or agent.release.traits.loads_every_startup_file
        return _LONGEST_STARTER if put_back else 0
    explained = agent.release.traits.explains_unreadable and _notice_length(name, file, why, agent.release)
    return _LONGEST_PLACEHOLDER if explained and file.kind not in (FileKind.ABSENT, FileKind.HARD_LINK) else 0


def _loaded_names(agent: Agent, *, set_up: bool) -> list[str]:
    left_out = {
        "BOOTSTRAP.md": set_up and not agent.release.traits.loads_every_startup_file,
        "HEARTBEAT.md": "HEARTBEAT.md" in startup_names(agent.release) and not agent.loads_heartbeat_file,
    }
    return [name for name in startup_names(agent.release) if not left_out.get(name)]


def predict_startup(
    agent: Agent, files: Mapping[str, RootFile], state: WorkspaceState, budgets: tuple[int, int] | None = None
) -> Startup:
    release, by_codex = agent.release, agent.delivery.by_codex
    per_file, total = budgets or (agent.file_budget, agent.total_budget)
    left, doubt = total, 0
    loaded = []
    # A session that finds a MEMORY.md ends the first-run set-up before it loads anything.
    set_up = state.setup_complete or (agent.seeds_workspace and files[MEMORY].kind is not FileKind.ABSENT)
    added = [name for name in files if name not in startup_names(release)]  # by a hook
    for name in (*_loaded_names(agent, set_up=set_up), *added):
        file, text, kind = files[name], units(files[name].text), name.rpartition("/")[2]
        limit = min(per_file, left, USER_CAP if kind == USER and release.traits.caps_user_file else per_file)
        if why := _withheld(agent, name, file, state):
            kept, spent = Cut(len(text), 0, 0, 0), min(left, _notice_length(name, file, why, release))
            doubt += min(limit, _doubt(agent, name, file, why, state, set_up=set_up))
        elif _is_looked_up(agent, name):
            loaded.append(LoadedFile(name, None, 0, Cut(len(text), 0, len(text), 0), 0, frozenset(), True))
            continue
        elif left < _SMALLEST_SHARE:
            kept, spent = Cut(len(text), 0, 0, 0), 0
        else:
            kept = cut(kind, text, limit, release)
            spent = min(left, kept.length)
        if spent < kept.length:
            # The early cut can overshoot; its end is then chopped off and an ellipsis added.
            kept = Cut(kept.raw, spent, min(kept.head, spent - 1), 0)
        filters = release.traits.filters_projects and name in GUARDED and not by_codex
        filtered = project_lines(text, kept) if filters else frozenset()
        # Codex finds AGENTS.md by itself, and OpenClaw charges for its own copy all the same.
        fetched = by_codex and name == "AGENTS.md" and why is not WithheldReason.UNREADABLE
        loaded.append(LoadedFile(name, why, limit, kept, spent, filtered, fetched))
        left -= spent

    text, memory = files[MEMORY].text, loaded[-1 - len(added)]
    return Startup(tuple(loaded), text, cut_lines(text, memory.cut), total, doubt)


def stumbling_blocks(agent: Agent, files: Mapping[str, RootFile], state: WorkspaceState) -> list[str]:
    """The unreadable files that make a session fail while its set-up is not over."""
    compared = ("SOUL.md", "IDENTITY.md", USER) if agent.seeds_workspace and not state.setup_complete else ()
    return [name for name in compared if files[name].kind is FileKind.FOLDER or files[name].error]


def with_content(files: Mapping[str, RootFile], name: str, content: bytes) -> dict[str, RootFile]:
    """The startup files as they would be after an edit."""
    return {**files, name: RootFile(files[name].path, FileKind.REGULAR, content)}


def cut_lines(written: str, kept: Cut) -> frozenset[int]:
    """Lines that lose at least one character other than their line end."""
    text = units(written)
    lost = text[kept.head : kept.raw - kept.tail]
    if not lost.strip("\r\n"):
        return frozenset()
    first = text.count("\n", 0, kept.head + len(lost) - len(lost.lstrip("\r\n"))) + 1
    return frozenset(range(first, first + lost.strip("\r\n").count("\n") + 1))


def project_lines(text: str, kept: Cut) -> frozenset[int]:
    """Lines in blocks that carry a project label, which a session outside that project never gets."""
    label = re.compile(r"<!--\s*project\s*:", re.I)
    if not label.search(text):
        return frozenset()
    tail_start = kept.raw - kept.tail
    lines = list(enumerate(text[: kept.head].split("\n"), 1))
    if kept.tail:
        lines += enumerate(text[tail_start:].split("\n"), text.count("\n", 0, tail_start) + 1)
    blocks: list[list[tuple[int, str]]] = []
    for number, line in lines:
        if not blocks or re.match(r"- |#{1,6}(?:\s|$)", line):
            blocks.append([])
        blocks[-1].append((number, line))
    labelled = [block for block in blocks if label.search("\n".join(line for _number, line in block))]
    return frozenset(number for block in labelled for number, _line in block)
