"""The repairs for a MEMORY.md that is cut or not loaded."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers.search import known_obstacle
from memlight.engine.check.layers.startup_causes import incomplete_others, line_end_cause
from memlight.engine.openclaw.agent.config_edits import set_budgets, switch_injection_on
from memlight.engine.openclaw.memory.generated import promoted_lines
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.startup import Startup, predict_startup, with_content
from memlight.engine.openclaw.memory.trust import MEMORY, USER, WorkspaceState
from memlight.engine.repair.plan.files import settled
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.lines import newline_of, split_lines, stripped_lines
from memlight.engine.text.outline import Outline
from memlight.engine.text.sections import REPEATS, Clutter, curate, sections, suggest
from memlight.engine.text.similarity import repeats
from memlight.files.paths import is_link
from memlight.model.classify import NEAR_LIMIT
from memlight.model.language import _, listed
from memlight.model.plan import Curation, Option, PickMany, Proof
from memlight.model.steps import ChangeMode, MoveAside
from memlight.model.work import Refused

_HEADROOM = 1.25
_CHARACTERS_PER_TOKEN = 4
# Shortening stops a little below the size at which the light would warn again.
_SHORTENED_TO = NEAR_LIMIT - 0.02


def _thousands(number: float) -> int:
    return math.ceil(number / 1000) * 1000


def _roomy_budgets(snapshot: AgentSnapshot, largest: int) -> tuple[int, int]:
    """The limits for one file and for all, with room for a file of the `largest` size to grow."""
    agent, memory = snapshot.agent, snapshot.startup.memory
    per_file = (
        _thousands(largest * _HEADROOM) if largest >= NEAR_LIMIT * agent.file_budget else agent.file_budget
    )
    unbounded = predict_startup(agent, snapshot.files, snapshot.state, (per_file, 2**53))
    earlier = sum(file.spent for file in unbounded.others)
    needed = 0 if memory.fetched else memory.cut.raw
    if needed + 64 >= NEAR_LIMIT * (agent.total_budget - earlier):
        return per_file, _thousands(earlier + 100 + needed * _HEADROOM)
    return per_file, agent.total_budget


def raise_budget(planner: Planner) -> str:
    snapshot, agent = planner.snapshot, planner.agent
    now = snapshot.startup
    # Other files are given room only when MEMORY.md is not the matter.
    others = [file for file in incomplete_others(now) if now.memory.cut.whole and not file.withheld]
    capped = USER if agent.release.traits.caps_user_file else None
    wanting = [file for file in (now.memory, *others) if file.name != capped and not file.fetched]
    per_file, total = _roomy_budgets(snapshot, max((file.cut.raw for file in wanting), default=0))
    set_budgets(planner.config, agent, per_file, total)
    if not planner.config.changes:
        raise Refused(_("The size limit is large enough already."))
    if agent.release.traits.shared_startup_settings:
        planner.notes.append(_("This version of OpenClaw has one size limit for all agents."))
    then = predict_startup(agent, snapshot.files, snapshot.state, (per_file, total))
    if not now.memory.fetched:
        message = _("MEMORY.md then has room for {new:,} characters instead of {old:,}.")
        planner.notes.append(message.format(new=then.memory.limit, old=now.memory.limit))
    added = max(0, sum(file.spent for file in then.files) - sum(file.spent for file in now.files))
    message = _(
        "Every reply then sends {characters:,} more characters to the model, about {tokens:,} tokens."
    )
    planner.notes.append(message.format(characters=added, tokens=added // _CHARACTERS_PER_TOKEN))
    if others and (names := [file.name for file in wanting if not file.cut.whole]):
        return _("{names} will fit whole. No file is edited.", names=listed(names))
    return _("All of MEMORY.md will fit, with room to grow. The file itself is not edited.")


def startup_with(planner: Planner, text: str) -> Startup:
    """The startup files with this MEMORY.md, once any review has cleared its trust record."""
    snapshot = planner.snapshot
    files = with_content(snapshot.files, MEMORY, text.encode("utf-8", "surrogateescape"))
    records = {name: record for name, record in snapshot.state.records.items() if name != MEMORY}
    return predict_startup(planner.agent, files, WorkspaceState(records, snapshot.state.setup_complete))


def _clutter(text: str, pinned: frozenset[int]) -> Clutter:
    scraps, outline = frozenset(promoted_lines(split_lines(text))), Outline(text)
    repeated = (range(first, last + 1) for first, last in map(outline.span, repeats(outline)))
    return Clutter(
        scraps, frozenset(n for each in repeated if (scraps | pinned).isdisjoint(each) for n in each)
    )


def _section_options(text: str, clutter: Clutter, pinned: frozenset[int]) -> Iterator[Option]:
    lines = split_lines(text)

    def size(numbers: Iterable[int]) -> str:
        return _("{count:,} characters", count=sum(len(lines[number - 1]) for number in numbers))

    if clutter.repeats:
        yield Option(REPEATS, _("Lines that only repeat another"), size(clutter.repeats))
    for part in sections(text):
        numbers = range(part.first_line, part.last_line + 1)
        tracked = not pinned.isdisjoint(numbers)
        detail = _("Holds something that you track") if tracked else size(numbers)
        yield Option(part.key, part.title, detail, part.fixed or tracked)


def _curation_obstacle(snapshot: AgentSnapshot, chosen: frozenset[str], then: Startup) -> str | None:
    unsearched = (
        known_obstacle(snapshot) or not snapshot.indexes_notes or is_link(snapshot.workspace / NOTES_FOLDER)
    )
    if unsearched and chosen != {REPEATS}:
        return _("This agent cannot search its notes, so it could not find the moved text.")
    if not chosen:
        return _("Tick the sections to move.")
    if then.memory.withheld or not then.memory.cut.whole:
        return _("MEMORY.md would still be cut. Tick more sections, or raise the size limit.")
    return None


def curate_memory(planner: Planner) -> str:
    snapshot = planner.snapshot
    text, note = planner.text(MEMORY), planner.free_name(f"{NOTES_FOLDER}/moved-from-memory.md")
    if snapshot.startup.memory.fetched:
        raise Refused(_("This agent looks things up in MEMORY.md, so the file’s length cuts nothing."))
    if cause := line_end_cause(MEMORY, text):
        raise Refused(cause)
    places = [place for place in snapshot.locations.values() if place.path == MEMORY]
    pinned = frozenset(line for place in places for line in range(place.first_line, place.last_line + 1))

    def fits(kept: str) -> bool:
        memory = startup_with(planner, kept).memory
        return not memory.withheld and memory.cut.raw <= _SHORTENED_TO * memory.limit

    clutter = _clutter(text, pinned)
    options = list(_section_options(text, clutter, pinned))
    wanted = planner.choices.many
    if wanted is None:
        wanted = suggest(text, pinned_lines=pinned, fits=fits, note_path=note, clutter=clutter)
    chosen = frozenset(option.key for option in options if option.key in wanted and not option.locked)
    curated = curate(text, chosen, note, clutter)
    then = startup_with(planner, curated.kept)
    picking = PickMany(_("Which sections should move to a note?"), tuple(options), chosen)
    spans = {part.key: (part.first_line, part.last_line) for part in sections(text)}
    planner.forms.append(
        Curation(picking, spans, startup_with(planner, text).cut_map, then.cut_map, clutter.repeats)
    )
    planner.blocker = _curation_obstacle(snapshot, chosen, then)
    if chosen == {REPEATS}:
        planner.write_text(_("Take the repeats out of MEMORY.md."), MEMORY, curated.kept)
    elif chosen:
        # The mark lets a search prove the note without sending any of its sentences as a query.
        mark = hashlib.sha256(planner.before.diagnosis.checked_at.isoformat().encode()).hexdigest()[:10]
        heading = f"Moved out of MEMORY.md (mark {mark})." + newline_of(text) * 2
        planner.write_text(_("Write the sections to {name}.", name=note), note, heading + curated.moved)
        planner.write_text(_("Take them out of MEMORY.md, and leave a pointer."), MEMORY, curated.kept)
        planner.own_lines |= stripped_lines(curated.kept)  # its own lines, and the pointer
        planner.proofs.append(Proof(mark, note, 1, 1, exact=False, is_mark=True))
    return _("The ticked sections move word for word to a note that the agent can search.")


def set_marker_aside(planner: Planner) -> str:
    if not planner.snapshot.old_markers:
        raise Refused(_("No file of an older OpenClaw is in the way."))
    for path in map(settled, planner.snapshot.old_markers):
        aside = Path(planner.free_name(f"{path}.set-aside"))
        label = _("Rename {path} to “{name}”.", path=path, name=aside.name)
        planner.steps.append(MoveAside(label, path, aside))
    return _("Chats can start again. That file only noted that the agent’s first set-up was over.")


def enable_bootstrap(planner: Planner) -> str:
    snapshot, names = planner.snapshot, []
    if not planner.agent.injects:
        switch_injection_on(planner.config, planner.agent)
        names.append(MEMORY)
    for name in (loaded.name for loaded in snapshot.startup.files):
        file = snapshot.files[name]
        if isinstance(file.error, PermissionError) and file.status:
            mode, label = file.status.st_mode & 0o7777, _("Let its owner read and write {name}.")
            planner.steps.append(ChangeMode(label.format(name=name), settled(file.path), mode, mode | 0o600))
            names.append(name)
    if not names:
        raise Refused(_("No permission or setting that Memlight knows of blocks the file."))
    return _("New chats will start with {names}.", names=listed(list(dict.fromkeys(names))))
