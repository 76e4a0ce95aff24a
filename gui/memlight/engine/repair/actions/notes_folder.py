"""The repair for a folder of notes that is a link."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.repair.actions.index import WHO_CAN_SEARCH
from memlight.engine.repair.plan.files import MAX_BYTES, settled, state_of
from memlight.engine.repair.plan.planner import Planner
from memlight.files.paths import is_link, real
from memlight.files.walk import files_under
from memlight.model.language import _, listed
from memlight.model.steps import ChangeFile, Regular
from memlight.model.work import Refused

_MOST_FILES = 5000


def _consequences(planner: Planner, original: Path, links: list[str]) -> Iterator[str]:
    yield WHO_CAN_SEARCH
    yield _("{path} stays as it is, but the agent’s new notes no longer go there.", path=original)
    if links:
        yield _("These are links themselves, and are not copied: {names}.", names=listed(links))
    if NOTES_FOLDER not in planner.snapshot.notes.skipped:
        yield _("That folder is also listed for search, which will then find each note twice.")


def unlink_notes(planner: Planner) -> str:
    link = settled(planner.workspace / NOTES_FOLDER)
    if not is_link(link):
        raise Refused(_("The folder “memory” is no link."))
    original = real(link)

    def visited(folder: str, error: OSError | None) -> None:
        if error:
            message = _("Memlight cannot read {path}: {cause}. If its disk is away, bring that back first.")
            raise Refused(message.format(path=original / folder, cause=error.strerror))

    found = list(islice(files_under(original, lambda folder: folder != ".git", visited), _MOST_FILES + 1))
    files = [(name, entry) for name, entry in found if entry.is_file(follow_symlinks=False)]
    if len(found) > _MOST_FILES or sum(entry.stat().st_size for _name, entry in files) > MAX_BYTES:
        message = _("{path} holds over {count:,} files or 64 MB, which is more than Memlight copies.")
        raise Refused(message.format(path=original, count=_MOST_FILES))
    planner.steps.append(ChangeFile(_("Remove the link “memory”."), link, state_of(link), None, False))
    for name, _entry in files:
        if isinstance(copy := state_of(original / name), Regular):
            label = _("Copy {name} into the new folder.", name=name)
            planner.steps.append(ChangeFile(label, link / name, None, copy, show_diff=False))
    planner.sync = True
    planner.notes += _consequences(planner, original, [name for name, entry in found if entry.is_symlink()])
    if not files:
        return _("The link goes, and OpenClaw makes a real folder with the agent’s next note.")
    return _("The folder “memory” becomes a real one, with copies of the notes.")
