"""Folders that were dropped from `extraPaths` and are still on disk, until the owner has chosen."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, SkipReason
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.store.store import SearchedPath
from memlight.files.paths import is_absent, is_file, is_link, real
from memlight.model.language import _

_BUILT_IN = (MEMORY.lower(), USER.lower())


def _inside(path: Path, roots: Iterable[Path]) -> bool:
    return any(path.is_relative_to(root) for root in roots)


def _extra_paths(snapshot: AgentSnapshot) -> dict[str, str]:
    """Each extra path in full, with its pattern."""
    home = snapshot.agent.profile.home
    return {
        str(expand(path, home, snapshot.workspace)): pattern for path, pattern in snapshot.agent.extra_paths
    }


def _behind_links(snapshot: AgentSnapshot) -> list[Path]:
    """The folders that OpenClaw skips as links, which are reported as links and not as unlisted."""
    skipped = snapshot.notes.skipped
    return [real(snapshot.workspace / name) for name, why in skipped.items() if why is SkipReason.LINK]


def unlisted_files(snapshot: AgentSnapshot) -> dict[str, Path]:
    """The files that the index and the disk have but the settings leave out, by indexed name."""
    found = {}
    for name in snapshot.drift.removed:
        path = Path(os.path.normpath(snapshot.workspace / name))
        built_in = name.lower() in _BUILT_IN or name.startswith(f"{NOTES_FOLDER}/")
        if not built_in and is_file(path) and not is_link(path):
            found[name] = path
    links = _behind_links(snapshot) if found else []
    return {name: path for name, path in found.items() if not _inside(real(path), links)}


def _dropped(snapshot: AgentSnapshot) -> list[SearchedPath]:
    """The extra paths that were dropped, going by the index and by what earlier checks saw."""
    known = {each.path: each for each in snapshot.seen.searched_paths}
    covered = [*map(Path, _extra_paths(snapshot)), snapshot.workspace / NOTES_FOLDER]
    gone = [Path(path) for path in known if not _inside(Path(path), covered) and not is_absent(path)]
    gone = [path for path in gone if not _inside(real(path), _behind_links(snapshot))]
    for file in unlisted_files(snapshot).values():
        root = next((Path(path) for path in known if file.is_relative_to(path)), None)
        # A folder that holds the workspace is too wide a guess.
        gone.append(root or (file if snapshot.workspace.is_relative_to(file.parent) else file.parent))
    paths = set(gone)
    outermost = sorted(str(path) for path in paths if paths.isdisjoint(path.parents))
    return [known.get(path) or SearchedPath(path) for path in outermost]


def unlisted_paths(snapshot: AgentSnapshot) -> list[SearchedPath]:
    """The dropped paths that the owner has yet to choose about. Raises `CheckUnavailable`."""
    meant = snapshot.preferences.dropped_paths
    return [each for each in _dropped(snapshot) if each.key not in meant] if snapshot.indexes_notes else []


def why_index_must_wait(snapshot: AgentSnapshot, settled: Collection[str] = ()) -> str | None:
    """Says why no sync may run: it would drop an unlisted folder's notes. `settled` do not count."""
    files = unlisted_files(snapshot).values()
    waiting = [
        each.path
        for each in unlisted_paths(snapshot)
        if each.path not in settled and any(file.is_relative_to(each.path) for file in files)
    ]
    message = _("The index is left as it is until you say whether search is meant to go without {names}.")
    return message.format(names=", ".join(waiting)) if waiting else None


def searched_paths(snapshot: AgentSnapshot, earlier: Iterable[SearchedPath]) -> tuple[SearchedPath, ...]:
    """What the next check has to know: each path that is listed, was listed, or shows in the index."""
    known = {each.path: each for each in (*_dropped(snapshot), *earlier)}
    paths = {path: SearchedPath(path, each.pattern, False, each.returns) for path, each in known.items()}
    for path, pattern in _extra_paths(snapshot).items():
        was = known.get(path)
        paths[path] = SearchedPath(path, pattern, True, was.returns + (not was.listed) if was else 0)
    return tuple(paths[path] for path in sorted(paths))
