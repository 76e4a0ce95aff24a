"""The owner's own corrections: one passage, or a whole file."""

import re

from msgspec import Struct, structs

from memlight.api.memory import REACHES, dated
from memlight.engine.check.tracking import with_record
from memlight.engine.memory.comparing import alike
from memlight.engine.memory.reach import Reaches
from memlight.engine.openclaw.memory.generated import is_label
from memlight.engine.openclaw.memory.startup import cut_lines, predict_startup, with_content
from memlight.engine.openclaw.memory.trust import GUARDED, WorkspaceState
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.versions import text_id
from memlight.engine.text.drafts import with_draft
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import replace_lines, split_bom, split_lines
from memlight.engine.text.merging import merge
from memlight.engine.text.restoring import is_statement, lines_of
from memlight.model.language import _
from memlight.model.passages import passage_around
from memlight.model.plan import EditText, Option, PickMany, Place, Pointed, Proof
from memlight.model.visible import visible
from memlight.model.work import Refused

_LEAD = re.compile(r"\s*(?:[-*+•]|\d+[.)])[ \t]+")
_LONGEST_QUERY = 300


class Located(Struct, frozen=True):
    path: str
    first: int
    last: int
    lines: list[str]  # without their ends


def text_of(planner: Planner, path: str) -> str:
    reaches = Reaches(planner.survey)
    reaches.require(path)
    if not reaches.can_be_edited(path):
        raise Refused(
            _("{path} is not a plain file in the agent’s folder, so Memlight does not edit it.").format(
                path=path
            )
        )
    return planner.text(path)


def _bare_lines(text: str) -> list[str]:
    return [line.removesuffix("\n").removesuffix("\r") for line in split_lines(split_bom(text)[1])]


def locate(planner: Planner, place: Place) -> Located:
    """Where the words are now, if lines were added above them since the owner pointed at them."""
    text = text_of(planner, place.path)
    lines = _bare_lines(text)
    if "\r" in text.replace("\r\n", ""):
        raise Refused(
            _(
                "{path} has unusual line ends, so its passages cannot be told apart. Edit the whole file."
            ).format(path=place.path)
        )
    if place.was is None:
        if not (1 <= place.line <= len(lines) and lines[place.line - 1].strip()):
            raise Refused(_("{path} has no text in line {line}.").format(path=place.path, line=place.line))
        first, last = passage_around(lines, place.line)
    else:
        shown, wanted = (
            [line.strip() for line in _bare_lines(each)] for each in (masked(text), masked(place.was))
        )
        starts = [
            at
            for at, line in enumerate(shown)
            if [line] == wanted[:1] and shown[at : at + len(wanted)] == wanted
        ]
        if not starts:
            raise Refused(
                _("That passage is no longer in {path}. Nothing was changed.").format(path=place.path)
            )
        first = 1 + min(starts, key=lambda at: abs(at + 1 - place.line))
        last = first + len(wanted) - 1
    return Located(place.path, first, last, lines[first - 1 : last])


def pointed_at(planner: Planner) -> Located | None:
    if not (place := planner.choices.at):
        planner.forms.append(Pointed(None))
        planner.blocker = _("Say which passage is meant.")
        return None
    found = locate(planner, place)
    shown = _bare_lines(masked(planner.text(found.path)))[found.first - 1 : found.last]
    pinned = Place(found.path, found.first, "\n".join(shown))
    planner.choices = structs.replace(planner.choices, at=pinned)
    planner.forms.append(Pointed(pinned))
    return found


def without(text: str, first: int, last: int) -> str:
    """Takes along the labels that OpenClaw keeps above the lines, and leaves no double gap."""
    lines = _bare_lines(text)
    while first > 1 and is_label(lines[first - 2]):
        first -= 1
    between_gaps = first > 1 and last < len(lines) and not (lines[first - 2].strip() or lines[last].strip())
    return replace_lines(text, first, last + between_gaps, "")


def as_item(text: str, lead: str = "- ") -> str:
    """Within a list item, no line of it can pass for a heading, or open a block that swallows the rest."""
    return lead + text.replace("\n", "\n" + " " * len(lead))


def left_out(planner: Planner, path: str) -> frozenset[int] | None:
    """The lines of the file, as planned, that no chat starts with. None where that is all of them."""
    if path not in GUARDED:
        return None
    survey = planner.survey
    files = with_content(survey.files, path, planner.content(planner.workspace / path) or b"")
    state = WorkspaceState(
        {n: r for n, r in survey.state.records.items() if n != path}, survey.state.setup_complete
    )
    file = next(each for each in predict_startup(planner.agent, files, state).files if each.name == path)
    return cut_lines(files[path].text, file.cut) | file.filtered_lines if file.pasted else None


def prove(planner: Planner, path: str, added: set[str]) -> None:
    """What no chat starts with must be found by a search."""
    unsent = left_out(planner, path)
    for number, line in enumerate(_bare_lines(masked(planner.text(path))), 1):
        if line.strip() in added and is_statement(line.strip()) and (unsent is None or number in unsent):
            if path in GUARDED:
                planner.notes.append(
                    _("No chat starts with this part of the file, so only a search finds it.")
                )
            query = " ".join(_LEAD.sub("", visible(line), count=1).split())[:_LONGEST_QUERY]
            planner.proofs.append(Proof(query, path, number, number, exact=False))
            return


def save(planner: Planner, label: str, path: str, text: str) -> None:
    """A tracked record that the owner rewrites is no longer looked for."""
    before, preferences = planner.text(path), planner.preferences
    planner.write_text(label, path, text)
    gone = lines_of(before) - lines_of(text) - {""}
    for record in preferences.records:
        if planner.survey.locations[record.id].path == path and not gone.isdisjoint(lines_of(record.text)):
            planner.preferences = with_record(planner.preferences, record.id, None)


def offer_others(planner: Planner, words: str, but_for: Located | None = None) -> None:
    """Only what the owner ticks is taken out: Memlight cannot know which is true."""
    own = (but_for.path, range(but_for.first, but_for.last + 1)) if but_for else None
    others = {
        f"{each.path}:{text_id(each.text.encode(errors='replace'))[:8]}": each
        for each in alike(planner.survey, words, own)
    }
    chosen = frozenset(others) & (planner.choices.many or frozenset())
    options = (
        Option(
            key,
            " ".join(each.text.split()).removeprefix("- "),
            f"{each.path}  ·  {dated(each)}  ·  {REACHES[each.reach]}",
        )
        for key, each in others.items()
    )
    if others:
        prompt = _("These may be about the same thing. Tick those that are outdated.")
        planner.forms.append(PickMany(prompt, tuple(options), chosen))
    for other in (others[key] for key in sorted(chosen)):
        found = locate(planner, Place(other.path, other.line, other.text))
        label = _("Take what is outdated out of {name}.").format(name=other.path)
        save(planner, label, other.path, without(planner.text(other.path), found.first, found.last))


def correct_passage(planner: Planner) -> str:
    found = pointed_at(planner)
    lead = _LEAD.match(found.lines[0]) if found else None
    old = "\n".join(found.lines) if found else ""
    prefilled = old[lead.end() :].replace("\n" + " " * lead.end(), "\n") if lead else old
    typed = planner.choices.text
    # A key is not shown, and what cannot be seen would not survive the typing.
    offered = typed if typed is not None else prefilled if visible(masked(old)) == old else ""
    planner.forms.append(EditText(_("What is right? Leave this empty to take the passage out."), offered))
    if not found:
        return _("Replaces one passage, or takes it out.")
    new = (prefilled if typed is None else typed).replace("\r\n", "\n").strip()
    if new == prefilled.strip():
        planner.blocker = _("Change the words, or delete them.")
    elif visible(new) != new:
        planner.blocker = _("The text holds invisible characters. Type it anew.")
    elif not new:
        label = _("Take the passage out of {name}.").format(name=found.path)
        save(planner, label, found.path, without(planner.text(found.path), found.first, found.last))
    else:
        new = as_item(_LEAD.sub("", new, count=1) if _LEAD.match(new) else new, lead[0]) if lead else new
        text = replace_lines(planner.text(found.path), found.first, found.last, new)
        save(planner, _("Change the passage in {name}.").format(name=found.path), found.path, text)
        planner.own_lines |= lines_of(new)
    offer_others(planner, old, found)
    if new and not planner.blocker:
        prove(planner, found.path, lines_of(new))
    return _("Only this passage changes. The rest of the file stays exactly as it is.")


def edit_file(planner: Planner) -> str:
    if not (draft := planner.choices.draft):
        raise Refused(_("A file is edited in the window’s Memory view. Here, use correct-passage."))
    now, ours = text_of(planner, draft.path), with_draft(draft.base, draft.text)
    merged = merge(draft.base, ours, now)
    if merged.text == now:
        planner.blocker = _("There is no change to save.")
        return _("The file already reads like that.")
    if merged.clashed:
        planner.notes.append(_("Lines that you changed were also changed meanwhile. Both wordings are kept."))
    elif now != draft.base:
        planner.notes.append(_("The file was written to meanwhile. Those changes stay."))
    typed = lines_of(ours) - lines_of(draft.base)
    save(planner, _("Save your changes to {name}.").format(name=draft.path), draft.path, merged.text)
    planner.own_lines |= typed
    prove(planner, draft.path, typed)
    return _("Only the lines that you changed are written.")
