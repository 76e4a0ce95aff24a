"""Restores one agent from a backup, onto a new install or a used one."""

from collections.abc import Iterator, Set

from msgspec import structs

from memlight.engine.ledger.wordings import owner_rewrites
from memlight.engine.memory.arrival import arriving, as_passage, missing_from
from memlight.engine.openclaw.agent.config_edits import search_folder_too
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.memory.notes import COPIES_FOLDER, RESTORED_FOLDER, is_dated
from memlight.engine.openclaw.memory.tool_notes import TOOL_NOTES
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.actions.restore import with_passages
from memlight.engine.repair.moves.corrections import Correction, correction_ticks
from memlight.engine.repair.moves.keep_arriving import ArrivalPlanner
from memlight.engine.repair.moves.merge import (
    Addition,
    is_writable,
    lacking_from,
    merge_file,
    without_forgotten,
)
from memlight.engine.repair.plan.files import content_of
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.encoding import TEXT_ENDINGS
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Outline
from memlight.files.paths import is_file
from memlight.model.backup import AgentBackup, ExtraFolder, is_safe_name
from memlight.model.language import _, listed, ngettext
from memlight.model.plan import Option, Review, StartupPassage
from memlight.model.records import Tracked
from memlight.model.work import NothingToDo, Refused

_NEW_NOTES, _RECORDS, _COPIES = "new-notes", "records", "undated-copies"
_TOOLS = f"file={TOOL_NOTES}"
_ADDS = _("Add the backup’s passages to {name}.")


class _Restore:
    def __init__(self, planner: Planner, backup: AgentBackup) -> None:
        self._planner, self._about, self._untrusted = planner, backup.about, set(backup.about.untrusted)
        self._snapshot = snapshot = planner.snapshot
        # Whichever agent it was forgotten for: after a move, the same agent has another store.
        known = (each.forgotten.load() for each in snapshot.services.store.all_agents())
        self._forgotten = [each for each in known if each.of_forgotten]
        self._folders = [
            each for each in backup.about.extra_folders if self._is_here(each, backup.files.keys())
        ]
        self._files: dict[str, bytes] = {}
        self._paths: dict[str, str] = {}
        self._additions: dict[str, Addition] = {}
        self._corrections: dict[Option, tuple[str, Correction]] = {}  # by their tick, with the file's name
        self._rewrites = dict(owner_rewrites(snapshot))
        self._read(backup.files)

    def _is_here(self, folder: ExtraFolder, names: Set[str]) -> bool:
        """Whether to search it where it was. A folder of the same name with other files is another one."""
        if not folder.stored_in:
            return is_safe_name(folder.path) or folder.path == "."
        root, prefix = expand(folder.path, self._planner.agent.profile.home), f"{folder.stored_in}/"
        inside = (root / name.removeprefix(prefix) for name in names if name.startswith(prefix))
        return is_file(root) or any(map(is_file, inside))

    def _destination(self, name: str, content: bytes) -> str | None:
        """None for a file that its extra folder still has. Memlight never writes into those."""
        for folder in self._about.extra_folders:
            if folder.stored_in and name.startswith(f"{folder.stored_in}/"):
                root = expand(folder.path, self._planner.agent.profile.home)
                file = root if is_file(root) else root / name.removeprefix(f"{folder.stored_in}/")
                there = content_of(file) if is_file(file) else b""
                is_there = there == content or not lacking_from(
                    Outline.of_bytes(there), Outline.of_bytes(content).passages
                )
                return None if is_there else f"{RESTORED_FOLDER}/{name}"
        return name

    def _is_retired(self, name: str) -> bool:
        """Whether it was a startup file there and is none here, so that its text has to go into another."""
        return name == TOOL_NOTES and name in self._about.written and name not in self._snapshot.files

    def _merge(self, name: str) -> None:
        found = merge_file(
            self._planner, self._paths[name], self._files[name], self._about.written.get(name), self._rewrites
        )
        if found.addition:
            self._additions[name] = found.addition
        for tick, correction in correction_ticks(self._paths[name], found.corrections):
            self._corrections[tick] = name, correction

    def _read(self, files: dict[str, bytes]) -> None:
        planner, forgotten, blocked = self._planner, 0, []
        for name, stored in files.items():
            if not (is_safe_name(name) and name.lower().endswith(TEXT_ENDINGS)):
                raise Refused(_("The backup has a file that is no memory: {name}", name=name))
            content, count = without_forgotten(self._forgotten, stored)
            if not (path := self._destination(name, content)):
                continue
            if not is_writable(planner, path):
                blocked.append(path)
                continue
            self._files[name], self._paths[name] = content, path
            forgotten += count
            if not self._is_retired(name):
                self._merge(name)
        if forgotten:
            planner.notes.append(
                ngettext(
                    "{n} passage that you had Memlight forget stays out.",
                    "{n:,} passages that you had Memlight forget stay out.",
                    forgotten,
                )
            )
        if blocked:
            message = _("These stay out, since a link or a folder is in their place: {names}.")
            planner.left_to_do.append(message.format(names=listed(blocked)))

    def _key(self, name: str) -> str:
        is_plain = (
            self._additions[name].is_new and name not in self._about.written and name not in self._untrusted
        )
        return _NEW_NOTES if is_plain else f"file={name}"

    def _new_records(self) -> list[Tracked]:
        tracked = {each.id for each in self._snapshot.preferences.records}
        return [
            each
            for each in self._about.records
            if each.id not in tracked
            and each.path in self._files
            and not without_forgotten(self._forgotten, f"{each.text}\n\n{each.query or ''}".encode())[1]
        ]

    def _new_folders(self) -> dict[str, ExtraFolder]:
        home, workspace = self._planner.agent.profile.home, self._planner.workspace
        searched = {expand(written, home, workspace) for written, _pattern in self._planner.agent.extra_paths}
        return {
            f"folder={x.path}": x for x in self._folders if expand(x.path, home, workspace) not in searched
        }

    def _would_fade(self) -> bool:
        is_open = self._planner.agent.fades_dated_notes and self._snapshot.preferences.old_notes is None
        return is_open and self._snapshot.indexes_notes and any(map(is_dated, self._additions))

    def _has_tool_notes(self) -> bool:
        """Whether a retired TOOLS.md has passages that chats do not start with yet."""
        if not (TOOL_NOTES in self._files and self._is_retired(TOOL_NOTES)):
            return False
        sent = arriving(self._planner.agent, self._snapshot.files, self._snapshot.state)
        return bool(missing_from(sent, self._expected_of(TOOL_NOTES)))

    def _expected_of(self, name: str) -> list[StartupPassage]:
        keys = set((self._about.written if self._is_retired(name) else self._about.arrived)[name])
        return [as_passage(name, x) for x in Outline.of_bytes(self._files[name]).passages if x.key in keys]

    def _options(self) -> Iterator[Option]:
        for name, each in self._additions.items():
            if self._key(name) == _NEW_NOTES:
                continue
            detail = ngettext("{n} passage is added", "{n:,} passages are added", each.passages)
            detail = _("It is not here yet") if each.is_new else detail
            if name in self._untrusted:
                detail = _("OpenClaw did not trust this text. Tick it to read it first.")
            yield Option(self._key(name), each.path, detail)
        if self._has_tool_notes():
            yield Option(
                _TOOLS, TOOL_NOTES, _("This OpenClaw no longer loads it, so its text goes into AGENTS.md")
            )
        if new := [name for name in self._additions if self._key(name) == _NEW_NOTES]:
            label = ngettext("{n} note that is not here yet", "{n:,} notes that are not here yet", len(new))
            yield Option(_NEW_NOTES, label, listed(new, 3))
        if records := self._new_records():
            label = ngettext(
                "{n} of your decisions and questions", "{n:,} of your decisions and questions", len(records)
            )
            yield Option(_RECORDS, label, _("Memlight goes on checking them"))
        for key, folder in self._new_folders().items():
            yield Option(key, _("Search {path} too", path=folder.path), _("As the agent did before"))
        if self._would_fade():
            detail = _("Here, old daily notes fade from search. Memlight keeps undated copies in {folder}.")
            yield Option(_COPIES, _("Keep old notes findable"), detail.format(folder=COPIES_FOLDER))
        yield from self._corrections

    def _write(self, names: list[str], chosen: Set[str]) -> None:
        planner = self._planner
        # Changed files first, where the preview shows them.
        for name in sorted(names, key=lambda name: self._key(name) == _NEW_NOTES):
            each = self._additions[name]
            label = _("Restore {name}.") if each.is_new else _ADDS
            planner.write(label.format(name=each.path), planner.workspace / each.path, each.content)
        wanted = [pair for tick, pair in self._corrections.items() if tick.key in chosen]
        for name, correction in wanted:
            path = self._paths[name]
            text = with_passages(planner.text(path), correction.backup, correction.old)
            planner.write_text(_ADDS.format(name=path), path, text)
        for name in dict.fromkeys((*names, *(name for name, _correction in wanted))):
            if name in self._untrusted:
                # A restored file has no mark, so restoring it is trusting it.
                planner.reviews.append(Review(name, self._files[name].decode("utf-8", "replace")))
            if self._paths[name] in GUARDED:
                planner.own_lines |= stripped_lines(self._files[name].decode("utf-8", "surrogateescape"))

    def _outdated(self, chosen: Set[str]) -> set[StartupPassage]:
        """The corrected passages that stay out, of which the preview and the result tell."""
        unwanted = [pair for tick, pair in self._corrections.items() if tick.key not in chosen]
        if unwanted:
            self._planner.left_to_do.append(
                ngettext(
                    "{n} passage stays in the backup, since the memory now says otherwise.",
                    "{n:,} passages stay in the backup, since the memory now says otherwise.",
                    len(unwanted),
                )
            )
        return {as_passage(name, block) for name, each in unwanted for block in each.old}

    def _keep_arriving(self, left_out: Set[str], outdated: Set[StartupPassage]) -> None:
        planner, snapshot = self._planner, self._snapshot
        names = [name for name in self._about.arrived if name in self._files and name not in left_out]
        theirs = {name: Outline.of_bytes(self._files[name]) for name in names if name == TOOL_NOTES}
        planner.expected = arriving(planner.agent, snapshot.files, snapshot.state)
        planner.expected += [
            each for name in names for each in self._expected_of(name) if each not in outdated
        ]
        merged = {name: Outline(planner.text(name)) for name in GUARDED}
        arrival = ArrivalPlanner(planner, planner.agent, snapshot.files)
        arrival.copy_what_cannot_arrive(theirs | merged)
        arrival.offer_room(self._about.budgets)

    def _prefer(self, chosen: Set[str], left_out: Set[str]) -> None:
        planner = self._planner
        paths = self._paths | {name: each.path for name, each in self._additions.items()}
        records = [
            structs.replace(x, path=paths[x.path]) for x in self._new_records() if x.path not in left_out
        ]
        if _RECORDS in chosen:
            planner.preferences = structs.replace(
                planner.preferences, records=(*planner.preferences.records, *records)
            )
        if _COPIES in chosen:
            planner.preferences = structs.replace(planner.preferences, old_notes="copied")
            planner.syncs_copies = True
        for folder in (folder for key, folder in self._new_folders().items() if key in chosen):
            root = expand(folder.path, planner.agent.profile.home, planner.workspace)
            search_folder_too(planner.config, planner.agent, root, folder.pattern)
            planner.rebuild = True

    def plan(self) -> None:
        planner, options = self._planner, list(self._options())
        waiting = [name for name in self._additions if name in self._untrusted]
        unticked = {*map(self._key, waiting), *([] if self._about.finds_old_notes else [_COPIES])}
        unticked |= {tick.key for tick in self._corrections}
        chosen = planner.pick_many(_("What should come back?"), options, may_be_empty=True, unticked=unticked)
        left_out = {name for name in self._additions if self._key(name) not in chosen}
        self._write([name for name in self._additions if name not in left_out], chosen)
        self._keep_arriving(
            left_out if _TOOLS in chosen or not self._is_retired(TOOL_NOTES) else {*left_out, TOOL_NOTES},
            self._outdated(chosen),
        )
        self._prefer(chosen, left_out)
        if waiting := [name for name in waiting if name in left_out]:
            message = _(
                "OpenClaw did not trust {names}. That stays in the backup until you tick and read it."
            )
            planner.left_to_do.append(message.format(names=listed(waiting)))
        if not (chosen or planner.edits or planner.config.changes):
            if not (options or planner.forms):
                raise NothingToDo(
                    " ".join(
                        [
                            _("The agent has all that this backup can give it."),
                            *planner.left_to_do,
                            *planner.notes,
                        ]
                    )
                )
            planner.blocker = _("Tick at least one.")


def restore_backup(planner: Planner) -> str:
    if not (backup := planner.choices.backup):
        raise NothingToDo(_("Open a backup to restore from it."))
    _Restore(planner, backup).plan()
    message = _("Adds to {agent} from the backup of {other}. All that it has now stays.")
    return message.format(agent=planner.agent.name, other=backup.about.title)
