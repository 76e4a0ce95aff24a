"""Saves words that the owner has confirmed."""

from collections.abc import Sequence

from memlight.engine.agent.recipients import where_words_go
from memlight.engine.chats.unsaved import dismissing
from memlight.engine.memory.passages import LocatedPassage
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.repair.actions.edits import Edits, left_out, outdated_ones, prove, replace_outdated
from memlight.engine.repair.actions.pasted_list import (
    FEWEST_FACTS,
    MOST_FACTS,
    facts_in,
    outline_of,
    ticked_facts,
)
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import as_item, prepend_block
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Block, Outline
from memlight.engine.text.similarity import changed_words
from memlight.engine.text.words import words_of
from memlight.files.paths import is_link
from memlight.model.catalogue import headline
from memlight.model.language import _
from memlight.model.plan import EditText, Option, Outdated, Proof
from memlight.model.steps import ChangeStore
from memlight.model.visible import visible
from memlight.model.vocabulary import Layer, Light, State

_NOTE = f"{NOTES_FOLDER}/remembered.md"
_LONGEST, _LONGEST_LIST = 4000, 60_000
_LONGEST_QUERY = 300
_TITLE = "# Memory\n"
_WHEN_ASKED = Option("when=asked", _("When asked"), _("It finds this by searching its notes."))
_IN_STORE = "when=fitting"
_ALWAYS = Option(
    "when=always", _("Always"), _("Every private chat starts with it. It counts towards the size limit.")
)


def _obstacle(text: str, longest: int) -> str | None:
    if not words_of(text):
        return _("Type what the agent should know.")
    if len(text) > longest:
        return _("That is more than {count:,} characters. Save it in parts.", count=longest)
    if visible(text) != text:
        return _("The text holds invisible characters. Type it anew.")
    return None


def _into_notes(planner: Planner, texts: Sequence[str]) -> str | None:
    if plugin := plugins.replacing_search(planner.agent):
        message = _("This agent searches {name}, not its notes, so it would never find this there.")
        return message.format(name=plugins.described(plugin).name)
    if not planner.snapshot.indexes_notes:
        return _("This agent cannot search its notes, so it would never find this. Switch search on first.")
    if is_link(planner.workspace / NOTES_FOLDER):
        return _("The folder “memory” is a link, and OpenClaw does not search it.")
    # A note of its own: in a long one, it would share its score with its neighbours.
    for text in texts:
        note = planner.free_name(_NOTE)
        planner.write_text(_("Write it to {name}.", name=note), note, f"{text}\n")
        query = " ".join(text.split())[:_LONGEST_QUERY]
        planner.proofs[:] = [Proof(query, note, 1, text.count("\n") + 1, exact=False)]
    return None


def _into_store(planner: Planner, plugin: str, texts: Sequence[str]) -> str | None:
    name = plugins.described(plugin).name
    if not planner.snapshot.gateway_running:
        return _("{name} takes memories only while OpenClaw is running.", name=name)
    label = _("{name}’s own tool adds it to its memories.", name=name)
    planner.steps += [ChangeStore(label, plugin, text, adds=True) for text in texts]
    planner.notes += filter(None, [where_words_go(planner.snapshot)])
    return None


def _places(planner: Planner) -> list[Option]:
    """Where it can go, the likeliest to be recalled first."""
    if not (plugin := plugins.editable_store(planner.agent)):
        return [_WHEN_ASKED, _ALWAYS]
    detail = _("{name} adds it to the messages that it fits.", name=plugins.described(plugin).name)
    in_store = Option(_IN_STORE, _("When it fits"), detail)
    recalls = plugins.may_listen(planner.agent, plugin) and plugins.is_set_to_recall(planner.agent, plugin)
    is_best = recalls and planner.snapshot.gateway_running
    return [in_store, _WHEN_ASKED, _ALWAYS] if is_best else [_WHEN_ASKED, _ALWAYS, in_store]


def _into_every_chat(planner: Planner, texts: Sequence[str]) -> str | None:
    """Puts the text at the top of MEMORY.md, which no cut reaches however long the file grows."""
    file = planner.before.diagnosis[Layer.FILE]
    if file.light is Light.FAIL and file.state is not State.MEMORY_LOST:
        return _("MEMORY.md has to be put in order first. {why}", why=headline(file))
    item = "\n".join(as_item(text.removeprefix("- ")) for text in texts)
    was_left_out = left_out(planner, MEMORY)
    new = prepend_block(planner.text(MEMORY) or _TITLE, item)
    planner.write_text(_("Write it at the top of MEMORY.md."), MEMORY, new)
    planner.own_lines |= stripped_lines(item + "\n" + _TITLE)
    unsent = left_out(planner, MEMORY)
    if unsent is None:
        return _("This agent’s chats do not start with MEMORY.md, so it would not always have this.")
    first = new.replace("\r\n", "\n").partition(item)[0].count("\n") + 1
    if not unsent.isdisjoint(range(first, first + item.count("\n") + 1)):
        return _("OpenClaw would leave this out of a chat. Shorten it, or take any project label off it.")
    if len(unsent) > len(was_left_out or ()):
        planner.notes.append(
            _("MEMORY.md is over its size limit, so this pushes other lines out of every chat.")
        )
    return None


def _in_place_of(planner: Planner, edits: Edits, outdated: list[LocatedPassage], text: str) -> bool:
    """Replaces outdated passages. True where the text has taken one's place in a startup file."""
    written = replace_outdated(planner, edits, outdated, text)
    edits.save(
        _("Replace what is outdated in {name}.") if written else _("Take what is outdated out of {name}.")
    )
    for path, lines in written.items():
        prove(planner, path, stripped_lines(lines))
    if outdated:
        was, now = changed_words(outdated[0].blocks[0].text, text)
        planner.outdated = Outdated((was,), now)
    return bool(written)


def _on_its_own(outline: Outline, fact: Block) -> str:
    """The fact with what is nested in it, after the headings that say whom it is about."""
    lines = "".join(outline.lines[fact.lines.start : fact.stop]).rstrip()
    return "".join(f"{step.strip('*_:： ')}: " for step in fact.trail) + lines.removeprefix(fact.lead)


def remember(planner: Planner) -> str:
    text = (planner.choices.text or "").replace("\r\n", "\n").strip()
    planner.forms.append(EditText(_("What should the agent know?"), text))
    place = planner.pick_one(_("When should it have this?"), _places(planner))
    always, plugin = (
        place == _ALWAYS.key,
        plugins.editable_store(planner.agent) if place == _IN_STORE else None,
    )
    outline, edits = outline_of(text[:_LONGEST_LIST]), Edits(planner)
    is_list = len(facts := facts_in(outline)) >= FEWEST_FACTS
    planner.blocker, texts, is_placed = _obstacle(text, _LONGEST_LIST if is_list else _LONGEST), [text], False
    if len(facts) > MOST_FACTS:
        planner.blocker = _("That is more than {count} facts. Save it in parts.", count=MOST_FACTS)
    if is_list and not planner.blocker:
        texts = [_on_its_own(outline, fact) for fact in ticked_facts(planner, facts)]
    elif not planner.blocker:
        is_placed = _in_place_of(planner, edits, outdated_ones(planner, edits, text), text)
    planner.notes.insert(
        0,
        _("Every private chat gets this, and so can anyone who can make the agent search its memory.")
        if always or is_placed
        else _("Anyone who can make the agent search its notes can get this, in a group chat too."),
    )
    if plugin and not (planner.blocker or is_placed):
        planner.blocker = _into_store(planner, plugin, texts)
    elif not (planner.blocker or is_placed):
        planner.blocker = (_into_every_chat if always else _into_notes)(planner, texts)
    if settled := planner.choices.settles:
        planner.preferences = dismissing(planner.preferences, settled)
    if is_placed:
        return _("It takes the place of the outdated passage, so every private chat starts with it.")
    if always:
        return _("It goes into the part of MEMORY.md that every private chat starts with.")
    if plugin:
        return _("It goes into the memories that {name} keeps.", name=plugins.described(plugin).name)
    return _("It goes into a note that the agent finds when it searches its memory.")
