"""The owner's own corrections: one passage, or a whole file."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from memlight.api.memory import REACHES, dated
from memlight.engine.agent.tracked_records import with_record
from memlight.engine.memory.conflicts import alike, statement
from memlight.engine.memory.passages import LocatedPassage, locate
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.generated import is_label
from memlight.engine.openclaw.memory.startup import cut_lines, predict_startup, with_content
from memlight.engine.openclaw.memory.trust import GUARDED, WorkspaceState
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import edited, in_place_of, with_draft
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.merge import merge
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.similarity import changed_words
from memlight.engine.text.words import words_of
from memlight.model.language import _, ngettext
from memlight.model.plan import EditText, Option, Outdated, PickMany, Place, Pointed, Proof
from memlight.model.visible import visible
from memlight.model.work import Refused

_LONGEST_QUERY = 300


def require_editable(reaches: ReachMap, path: str) -> None:
    reaches.require(path)
    if not reaches.can_be_edited(path):
        message = _("{path} is not a plain file in the agent’s folder, so Memlight does not edit it.")
        raise Refused(message.format(path=path))


def pointed_at(planner: Planner) -> LocatedPassage | None:
    if not (place := planner.choices.at):
        planner.forms.append(Pointed(None))
        planner.blocker = _("Say which passage is meant.")
        return None
    require_editable(ReachMap(planner.snapshot), place.path)
    found = locate(planner.outline(place.path), place)
    planner.choose(at=found.place())
    planner.forms.append(Pointed(planner.choices.at))
    return found


class Edits:
    """Collects changes to passages, and writes each file once. Blocks come from `Planner.outline`."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._removed: dict[str, list[Block]] = {}
        self._rewritten: dict[str, dict[Block, str]] = {}

    def reread(self, found: LocatedPassage) -> LocatedPassage:
        """The same passages in the text that the planner has read, which may be newer."""
        outline = self._planner.outline(found.path)
        return locate(outline, Place(found.path, found.line, pins=found.pins))

    def remove(self, found: LocatedPassage) -> None:
        self._removed.setdefault(found.path, []).extend(found.blocks)

    def rewrite(self, path: str, block: Block, lines: str) -> None:
        self._rewritten.setdefault(path, {})[block] = lines
        self._planner.own_lines |= stripped_lines(lines)

    def save(self, label: str) -> None:
        """Plans the writes. `label` has a place for the file's name."""
        for path in dict.fromkeys((*self._rewritten, *self._removed)):
            outline = self._planner.outline(path)
            removed = _with_labels(outline, self._removed.get(path, ()))
            text = edited(outline, removed, self._rewritten.get(path))
            save(self._planner, label.format(name=path), path, text)


def _with_labels(outline: Outline, blocks: Iterable[Block]) -> list[Block]:
    """The blocks, with the comments that OpenClaw keeps straight above them."""
    labels = {each.lines.stop: each for each in outline.blocks if each.kind is BlockKind.METADATA}
    found = list(blocks)
    for block in found:
        if (above := labels.pop(block.lines.start, None)) and is_label(above.text):
            found.append(above)
    return found


def nested_in(blocks: Sequence[Block]) -> list[Block]:
    """The passages that go with these."""
    return [each for block in blocks for each in block.family() if each.is_passage and each not in blocks]


def require_removable(planner: Planner, found: LocatedPassage) -> None:
    """Says what goes with the passage. Without its heading, a section's text would be about someone else."""
    if any(
        (block.level or block.kind is BlockKind.TABLE)
        and nested_in([block])
        and block.children[-1] not in found.blocks
        for block in found.blocks
    ):
        raise Refused(_("That is a heading with text under it. Reword it, or choose the text too."))
    if count := len(nested_in(found.blocks)):
        planner.notes.append(
            ngettext(
                "{n} passage that is nested in it goes too.",
                "{n} passages that are nested in it go too.",
                count,
            )
        )


def left_out(planner: Planner, path: str) -> frozenset[int] | None:
    """The lines of the file, as planned, that no chat starts with. None where that is all of them."""
    if path not in GUARDED:
        return None
    snapshot = planner.snapshot
    files = with_content(snapshot.files, path, planner.content(planner.workspace / path) or b"")
    state = WorkspaceState(
        {n: r for n, r in snapshot.state.records.items() if n != path}, snapshot.state.setup_complete
    )
    file = next(each for each in predict_startup(planner.agent, files, state).files if each.name == path)
    return cut_lines(files[path].text, file.cut) | file.filtered_lines if file.pasted else None


def prove(planner: Planner, path: str, added: set[str]) -> None:
    """Plans a search for the `added` stripped lines, where no chat starts with them."""
    unsent, outline = left_out(planner, path), Outline(masked(planner.text(path)))
    for block in outline.passages:
        number, is_new = outline.span(block)[0], outline.lines[block.lines.start].strip() in added
        if is_new and words_of(block.text) and (unsent is None or number in unsent):
            if path in GUARDED:
                planner.notes.append(
                    _("No chat starts with this part of the file, so only a search finds it.")
                )
            query = " ".join(visible(block.text).split())[:_LONGEST_QUERY]
            planner.proofs.append(Proof(query, path, number, number, exact=False))
            return


def save(planner: Planner, label: str, path: str, text: str) -> None:
    """Plans the write, and stops tracking any record that it rewrites."""
    before, preferences = planner.text(path), planner.preferences
    planner.write_text(label, path, text)
    gone = stripped_lines(before) - stripped_lines(text) - {""}
    for record in preferences.records:
        if planner.snapshot.locations[record.id].path == path and not gone.isdisjoint(
            stripped_lines(record.text)
        ):
            planner.preferences = with_record(planner.preferences, record.id, None)


def option_label(found: LocatedPassage) -> str:
    """A passage in one line, after what it stands under."""
    block = found.blocks[0]
    return masked(" › ".join([*block.trail[-2:], " ".join(found.shown().removeprefix(block.lead).split())]))


def outdated_ones(
    planner: Planner, edits: Edits, words: str, but_for: LocatedPassage | None = None
) -> list[LocatedPassage]:
    """Offers the passages on the same matter, and gives those that the owner has ticked as outdated."""
    reaches = ReachMap(planner.snapshot)
    others = {each.key: each for each in alike(reaches, words, but_for)}
    options = []
    for key, found in others.items():
        told = statement(planner.snapshot, reaches, found)
        options.append(
            Option(key, option_label(found), f"{found.path}  ·  {dated(told)}  ·  {REACHES[told.reach]}")
        )
    chosen = frozenset(others) & (planner.choices.many or frozenset())
    if others:
        prompt = _("These may be about the same thing. Tick those that are outdated.")
        planner.forms.append(PickMany(prompt, tuple(options), chosen))
    return [edits.reread(found) for key, found in others.items() if key in chosen]


def replace_outdated(
    planner: Planner, edits: Edits, outdated: Sequence[LocatedPassage], new: str
) -> Mapping[str, str]:
    """Takes them out. `new` takes the place of the first in a startup file, so that it is always given too.

    Returns that file's name, with the lines that it got.
    """
    heir = next((found for found in outdated if found.path in GUARDED and new), None)
    for found in outdated:
        if found is not heir:
            require_removable(planner, found)
            edits.remove(found)
    if not heir:
        return {}
    edits.rewrite(heir.path, heir.blocks[0], lines := in_place_of(heir.blocks[0], new))
    return {heir.path: lines}


def _editable_text(found: LocatedPassage) -> str:
    return found.blocks[0].text if len(found.blocks) == 1 else found.written


def _correct(edits: Edits, found: LocatedPassage, new: str) -> str:
    """Returns the lines that are written. An item's children stay."""
    first, *others = found.blocks
    lines = new if others else in_place_of(first, new)
    edits.rewrite(found.path, first, lines)
    for block in others:
        edits.rewrite(found.path, block, "")
    return lines


def _changes_other_passages(found: LocatedPassage, text: str) -> bool:
    """Whether code would become prose, or the reverse, as after three backticks."""
    old = (each for each in found.outline.blocks if each not in found.blocks)
    new = Outline.of_bytes(text.encode("utf-8", "surrogateescape")).blocks
    before, after = ({(each.kind is BlockKind.CODE, each.text) for each in blocks} for blocks in (old, new))
    return any((not is_code, words) in after for is_code, words in before - after)


def _keep_questions(planner: Planner, found: LocatedPassage, lines: str) -> None:
    """A question that the passage answered is answered by its new wording."""
    for record in planner.snapshot.preferences.records:
        place = planner.snapshot.locations[record.id]
        is_answer = (place.path, place.first_line) == (found.path, found.line) and not record.decision
        if is_answer and record.query and stripped_lines(record.text) <= stripped_lines(found.written) | {""}:
            reworded = structs.replace(record, path=found.path, text=lines)
            planner.preferences = with_record(planner.preferences, record.id, reworded)


def correct_passage(planner: Planner) -> str:
    found, typed = pointed_at(planner), planner.choices.text
    old = _editable_text(found) if found else ""
    # A key is not shown, and what cannot be seen would not survive the typing.
    is_plain = found and visible(found.shown()) == found.written
    offered = typed if typed is not None else old if is_plain else ""
    planner.forms.append(EditText(_("What is right? Leave this empty to take the passage out."), offered))
    if not found:
        return _("Replaces one passage, or takes it out.")
    new = (old if typed is None else typed).replace("\r\n", "\n").lstrip("\n").rstrip()
    edits, written = Edits(planner), dict[str, str]()
    if new == old:
        planner.blocker = _("Change the words, or delete them.")
    elif visible(new) != new:
        planner.blocker = _("The text holds invisible characters. Type it anew.")
    elif new:
        written[found.path] = _correct(edits, found, new)
        was, now = changed_words(old, new)
        planner.outdated = Outdated((was,), now) if now else None
    else:
        require_removable(planner, found)
        edits.remove(found)
    outdated = outdated_ones(planner, edits, old, found)
    written |= replace_outdated(
        planner, edits, outdated, "" if found.path in GUARDED or planner.blocker else new
    )
    edits.save(_("Change the passage in {name}.") if new else _("Take the passage out of {name}."))
    if found.path in written and not outdated and _changes_other_passages(found, planner.text(found.path)):
        planner.blocker = _("In Markdown, these words would change how the text after them is read.")
    if found.path in written:
        _keep_questions(planner, found, written[found.path])
    for path, lines in written.items():
        prove(planner, path, stripped_lines(lines))
    return _("Only this passage changes. The rest of the file stays exactly as it is.")


def edit_file(planner: Planner) -> str:
    if not (draft := planner.choices.draft):
        raise Refused(_("A file is edited in the window’s Memory view. Here, use correct-passage."))
    require_editable(ReachMap(planner.snapshot), draft.path)
    now, ours = planner.text(draft.path), with_draft(draft.base, draft.text)
    merged = merge(draft.base, ours, now)
    if merged.text == now:
        planner.blocker = _("There is no change to save.")
        return _("The file already reads like that.")
    if merged.clashed:
        planner.notes.append(_("Lines that you changed were also changed meanwhile. Both wordings are kept."))
    elif now != draft.base:
        planner.notes.append(_("The file was written to meanwhile. Those changes stay."))
    typed = stripped_lines(ours) - stripped_lines(draft.base)
    save(planner, _("Save your changes to {name}.", name=draft.path), draft.path, merged.text)
    planner.own_lines |= typed
    prove(planner, draft.path, typed)
    return _("Only the lines that you changed are written.")
