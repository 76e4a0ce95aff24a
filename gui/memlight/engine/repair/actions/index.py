"""The repairs for the search index and the notes that it skips."""

from pathlib import Path

from msgspec import structs

from memlight.engine.agent.unlisted_folders import unlisted_paths
from memlight.engine.check.layers.index import garbled_notes, ignored_notes
from memlight.engine.openclaw.agent.config_edits import search_folder_too
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, SkipReason, adopted_name
from memlight.engine.repair.plan.files import content_of
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.store.store import SearchedPath
from memlight.engine.text.encoding import decode
from memlight.engine.trace.passage import WHY_IGNORED, is_searchable, skipped_entry
from memlight.files.paths import is_folder, is_link, real
from memlight.model.language import _, listed
from memlight.model.plan import Option
from memlight.model.work import Refused

WHO_CAN_SEARCH = _("Anyone who can make the agent search its notes can get these, in a group chat too.")


def sync_index(planner: Planner) -> str:
    planner.sync = True
    return _("Search will know the latest notes. No memory file is changed.")


def rebuild_index(planner: Planner) -> str:
    planner.rebuild = True
    return _("Search will take in every note anew. No memory file is changed.")


def _chosen_notes(planner: Planner, *, leaving_out: SkipReason | None = None) -> list[str]:
    """The notes to act on. A traced passage's file is offered even if dismissed, and ticked alone."""
    snapshot, traced = planner.snapshot, planner.traced
    skipped = {name: snapshot.notes.skipped[name] for name in ignored_notes(snapshot)}
    if leaving_out and traced and not traced.folder and not is_searchable(snapshot, traced):
        name = skipped_entry(snapshot, traced.path)
        skipped[name] = snapshot.notes.skipped.get(name, SkipReason.FOLDER)
        if planner.choices.many is None:
            planner.choose(many=frozenset([name]))
    names = sorted(name for name, why in skipped.items() if why is not leaving_out)
    options = [Option(name, name, WHY_IGNORED[skipped[name]]) for name in names]
    if not leaving_out:
        options += [
            Option(name, name, _("Some of its words are garbled.")) for name in garbled_notes(snapshot)
        ]
    if not options:
        raise Refused(_("OpenClaw skips no notes."))
    return sorted(planner.pick_many(_("Which files?"), options))


def _dismiss(planner: Planner, names: list[str]) -> None:
    preferences = planner.snapshot.preferences
    dismissed = tuple(dict.fromkeys((*preferences.dismissed_notes, *names)))
    planner.prefer(_("Stop warning about them."), structs.replace(preferences, dismissed_notes=dismissed))


def adopt_notes(planner: Planner) -> str:
    folders = []
    for name in _chosen_notes(planner, leaving_out=SkipReason.ABSENT):
        source = planner.workspace / name
        if is_folder(source):
            # Named as a further place to search, a folder stays current, which a copy would not.
            search_folder_too(planner.config, planner.agent, real(source))
            folders.append(name)
            continue
        if is_link(planner.workspace / NOTES_FOLDER):
            raise Refused(_("The folder “memory” is a link, so a copy there would be skipped too."))
        content = decode(content_of(source)).encode()
        copy = adopted_name(name)
        copy = copy if planner.content(planner.workspace / copy) == content else planner.free_name(copy)
        label = _("Copy {name} to {destination}.", name=name, destination=copy)
        planner.write(label, planner.workspace / copy, content)
        if copy != adopted_name(name):
            folders.append(name)
    if folders:
        planner.rebuild = bool(planner.config.changes)
        _dismiss(planner, folders)
    planner.notes.append(WHO_CAN_SEARCH)
    return _("Search will cover these notes. The originals stay as they are.")


def dismiss_notes(planner: Planner) -> str:
    _dismiss(planner, _chosen_notes(planner))
    return _("Nothing changes for the agent. Memlight only takes note.")


def _chosen_paths(planner: Planner) -> list[SearchedPath]:
    if not (unlisted := unlisted_paths(planner.snapshot)):
        raise Refused(_("No folder has been dropped from search."))
    options = [Option(each.path, each.path, each.pattern) for each in unlisted]
    chosen = planner.pick_many(_("Which folders?"), options)
    planner.settled_paths = chosen
    return [each for each in unlisted if each.path in chosen]


def relist_folder(planner: Planner) -> str:
    chosen = _chosen_paths(planner)
    for each in chosen:
        search_folder_too(planner.config, planner.agent, Path(each.path), each.pattern)
    planner.sync = True
    return _("Search will cover the notes in {names} again.", names=listed(each.path for each in chosen))


def drop_folder(planner: Planner) -> str:
    chosen, preferences = _chosen_paths(planner), planner.preferences
    dropped = (*preferences.dropped_paths, *(each.key for each in chosen))
    planner.prefer(_("Stop asking about them."), structs.replace(preferences, dropped_paths=dropped))
    planner.sync = not planner.snapshot.index_is_current
    return _(
        "Search will go without {names}. The files stay as they are.",
        names=listed(each.path for each in chosen),
    )
