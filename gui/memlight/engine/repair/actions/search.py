"""The repairs for a search that is off, broken or misses a passage."""

from collections.abc import Mapping

from msgspec import structs

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY
from memlight.engine.agent.tracked_records import with_record
from memlight.engine.check.layers.search import impostors, needs_trigrams, retrieval
from memlight.engine.openclaw.agent import config_edits, plugins
from memlight.engine.openclaw.groups.group_chats import groups
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.runtime.answers import SearchResults
from memlight.engine.records import markdown
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import append_block
from memlight.engine.text.lines import split_bom, split_lines
from memlight.model.language import _, listed
from memlight.model.plan import Proof
from memlight.model.vocabulary import State
from memlight.model.work import Refused

_KEPT = f"{NOTES_FOLDER}/kept.md"


def _failing(planner: Planner) -> list[tuple[SearchSubject, SearchResults]]:
    seen = planner.before.observations
    if seen is None or not isinstance(seen.searches, Mapping):
        return []
    tested = [(subject, seen.searches[subject.id]) for subject in seen.subjects]
    return [pair for pair in tested if retrieval(*pair) is not State.OK]


def enable_search(planner: Planner) -> str:
    planner.notes += config_edits.switch_search_on(planner.config, planner.agent)
    if not planner.config.changes:
        raise Refused(_("Search is switched on already."))
    planner.restart = planner.agent.memory_plugin_off
    planner.sync = planner.starts_search = True
    return _("The agent will be able to search its notes.")


def use_keyword_search(planner: Planner) -> str:
    config_edits.use_keywords(planner.config, planner.agent)
    planner.rebuild = True
    planner.notes.append(_("A question in other words than the note’s will no longer find it."))
    return _("This agent will search by exact words, with no outside service.")


def restart_gateway(planner: Planner) -> str:
    planner.restart = planner.sync = True
    return _("OpenClaw starts again, with the settings as they are now.")


def tune_search(planner: Planner) -> str:
    agent, failing = planner.agent, _failing(planner)
    if not planner.snapshot.indexes_notes or not agent.searches_notes:
        config_edits.search_notes_too(planner.config, agent)
    if any(hit.in_chat for pair in failing for hit in impostors(*pair)):
        config_edits.search_notes_only(planner.config, agent)
        planner.notes.append(_("Search will return notes only, and no old chats."))
    if any(needs_trigrams(planner.snapshot, subject.query) for subject, _found in failing):
        config_edits.split_words_into_parts(planner.config, agent)
        planner.notes.append(_("Search will match parts of words, which Korean, Chinese and Japanese need."))
    if not planner.config.changes:
        raise Refused(_("No search setting is at fault."))
    planner.rebuild = True
    tracked = planner.snapshot.locations
    for subject, _found in failing:
        if subject.path != CANARY and subject.id not in tracked:
            planner.proofs.append(
                Proof(subject.query, subject.path, subject.first_line, subject.last_line, subject.exact)
            )
    return _("The search settings are corrected for this agent.")


def keep_passage(planner: Planner) -> str:
    subjects = [subject for subject, _found in _failing(planner) if subject.path != CANARY]
    if not subjects:
        raise Refused(_("Search finds every passage that was tested."))
    preferences = planner.snapshot.preferences
    for subject in subjects:
        lines = split_lines(split_bom(planner.text(subject.path))[1])[
            subject.first_line - 1 : subject.last_line
        ]
        # A note of its own: in a long one, the passage would share its score with its neighbours.
        note = planner.free_name(_KEPT)
        planner.write_text(
            _("Copy the passage to {name}.", name=note), note, append_block("", "".join(lines))
        )
        if record := next((record for record in preferences.records if record.id == subject.id), None):
            preferences = with_record(preferences, record.id, structs.replace(record, path=note))
        else:
            planner.proofs.append(Proof(subject.query, note, 1, len(lines), subject.exact))
    if preferences != planner.snapshot.preferences:
        planner.prefer(_("Track the copy from now on."), preferences)
    return _("The passage is copied to an undated note. The original stays.")


def mark_superseded(planner: Planner) -> str:
    marked = False
    for subject, found in _failing(planner):
        for hit in impostors(subject, found):
            text = planner.text(hit.path) if hit.in_notes and hit.path != subject.path else ""
            if (new := markdown.mark_superseded(text, subject.id)) != text:
                planner.write_text(_("Mark the copy in {name} as superseded.", name=hit.path), hit.path, new)
                marked = True
    if not marked:
        raise Refused(_("No other note stands in for a tracked record."))
    return _("The older copy stays readable, but search no longer takes it for the right one.")


def allow_plugin(planner: Planner) -> str:
    if not (plugin := plugins.ungranted(planner.agent)):
        raise Refused(_("No memory plugin is waiting for that permission."))
    known = plugins.described(plugin)
    plugins.allow(planner.config, plugin)
    planner.restart = True
    planner.is_in_force = lambda snapshot: plugins.may_listen(snapshot.agent, plugin)
    message = _("{name} then reads every message in the chats of all agents, and sends it to be searched.")
    planner.notes.append(message.format(name=known.name))
    if known.is_hosted:
        planner.notes.append(
            _("Unless you have set it up otherwise, the messages go to its makers’ servers.")
        )
    if shared := [group.name for group in groups(planner.agent) if group.agents]:
        message = _("It adds private memories to group chats too, where others can get at them: {names}.")
        planner.notes.append(message.format(names=listed(shared)))
    planner.notes.append(
        _("The plugin could keep a test as a memory, so only “Ask the agent” tries it in a chat.")
    )
    return _("{name} will add the memories that fit to each message.", name=known.name)
