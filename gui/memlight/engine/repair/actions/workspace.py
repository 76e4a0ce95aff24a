"""The repairs for an agent that works in the wrong folder."""

import os
from pathlib import Path

from msgspec import structs

from memlight.engine.agent.snapshot import CANARY
from memlight.engine.check.layers.workspace import intended_folders
from memlight.engine.openclaw.memory.first_run import FIRST_RUN
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY, read_workspace_state, untrusted_notes
from memlight.engine.repair.plan.files import unreadable
from memlight.engine.repair.plan.planner import Planner
from memlight.files.paths import is_file, is_folder, names_in, read_bytes, real
from memlight.files.walk import files_under
from memlight.model.evidence import Trust
from memlight.model.language import _
from memlight.model.plan import ComparedFile, FolderReview, Option, Relation, Resolution, Review
from memlight.model.work import Refused

_SHOWN_CHARACTERS = 200_000


def _intended(planner: Planner) -> Path:
    traced = planner.traced.folder if planner.traced else None
    folders = [str(folder) for folder in intended_folders(planner.snapshot, traced) if is_folder(folder)]
    if not folders:
        raise Refused(_("Memlight knows of no other folder with this agent’s memory."))
    return Path(
        planner.pick_one(_("Which folder holds the memory?"), [Option(name, name) for name in folders])
    )


def _memory_files(folder: Path) -> dict[str, bytes]:
    paths = [folder / name for name in names_in(folder) if name.lower().endswith(".md")]
    notes = files_under(folder / NOTES_FOLDER, lambda inner: "/." not in f"/{inner}")
    paths += [Path(entry.path) for _name, entry in notes if not entry.name.startswith(".")]
    try:
        return {str(path.relative_to(folder)): read_bytes(path) for path in paths if is_file(path)}
    except OSError as error:
        raise unreadable(error.filename or folder, error) from error


def _second_name(name: str, there: Path) -> str:
    stem, ending = os.path.splitext(name)
    # A second MEMORY.md is of use only where search finds it.
    return (f"{NOTES_FOLDER}/" if name == MEMORY else "") + f"{stem} (from {there.name}){ending}"


def _shown(content: bytes | None) -> str | None:
    return None if content is None else content[:_SHOWN_CHARACTERS].decode("utf-8", "replace")


def _merge(planner: Planner, there: Path) -> None:
    """Copies into the planner's workspace. The other folder is never changed."""
    here = planner.workspace
    ours, theirs = _memory_files(here), _memory_files(there)
    their_state = read_workspace_state(planner.agent, there)
    marked = untrusted_notes(planner.agent, there, theirs.keys() - set(GUARDED))
    compared = []
    for name in sorted((ours.keys() | theirs.keys()) - {CANARY}):
        mine, other = ours.get(name), theirs.get(name)
        if mine is None and is_file(here / name):
            # Behind a linked folder, or under another spelling on a disk that ignores case.
            mine = planner.content(real(here / name))
        relation = Relation.SAME if mine == other else Relation.DIFFERENT
        relation = Relation.ONLY_THERE if mine is None else Relation.ONLY_HERE if other is None else relation
        chosen = planner.choices.resolutions.get(name, Resolution.KEEP_BOTH)
        resolution = chosen if relation is Relation.DIFFERENT else None
        compared.append(ComparedFile(name, relation, _shown(mine), _shown(other), resolution))
        # A first-run file would have the agent introduce itself all over again.
        stays = relation is Relation.SAME or resolution is Resolution.KEEP_HERE
        if other is None or name == FIRST_RUN or stays:
            continue
        destination = name
        if resolution is Resolution.KEEP_BOTH:
            if ours.get(_second_name(name, there)) == other:
                continue
            destination = planner.free_name(_second_name(name, there))
        if name in marked or (destination in GUARDED and their_state.trust(name, other) is Trust.UNTRUSTED):
            # A copy carries no mark, so copying it is trusting it.
            planner.reviews.append(Review(name, other.decode("utf-8", "replace")))
        label = _("Copy {name} to {destination}.", name=there / name, destination=destination)
        planner.write(label, here / destination, other, mode=(there / name).stat().st_mode & 0o777)
    planner.forms.append(FolderReview(here, there, tuple(compared)))
    planner.notes.append(_("{path} stays as it is.", path=there))


def _confirm(planner: Planner) -> None:
    label = _("Remember {path} as this agent’s intended folder.", path=planner.workspace)
    planner.prefer(
        label, structs.replace(planner.snapshot.preferences, confirmed_workspace=str(planner.workspace))
    )


def point_workspace(planner: Planner) -> str:
    planner.workspace = _intended(planner)
    _merge(planner, planner.snapshot.workspace)
    planner.agent.member.move_to(planner.workspace, planner.config)
    _confirm(planner)
    planner.restart = planner.sync = True
    return _("The agent will work in {path}.", path=planner.workspace)


def migrate_workspace(planner: Planner) -> str:
    if planner.snapshot.target.expected_workspace:
        raise Refused(
            _("You named another folder as the intended one, and copying would not make the agent use it.")
        )
    there = _intended(planner)
    _merge(planner, there)
    _confirm(planner)
    return _("The memory in {there} is copied to {here}.", there=there, here=planner.workspace)


def confirm_workspace(planner: Planner) -> str:
    _confirm(planner)
    return _("Nothing changes for the agent. Memlight only takes note.")
