"""Makes a backup: gathers each agent's files, and puts the zip in place once it reads back."""

import os
import tempfile
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from msgspec import Struct, structs

from memlight.api.agents import AgentOverview
from memlight.api.backups import BackupListing, ListForBackup, ReadForBackup
from memlight.api.request import EngineClient
from memlight.desk.backups.archive import ArchiveWriter, Manifest, open_archive, verified_manifest
from memlight.desk.backups.keeping import has_more, keep_for_good
from memlight.files.paths import is_absent, is_folder, real
from memlight.model.backup import PAGE_FILES
from memlight.model.language import _, listed, ngettext
from memlight.model.target import Target
from memlight.model.work import Job, Refused

TERMS = (
    _("The file is not encrypted: whoever has it can read the memory. Keep it somewhere private."),
    _("It holds no chat and none of OpenClaw’s keys, but it does hold the notes that were made of chats."),
)


class BackupSource(Struct, frozen=True):
    client: EngineClient
    target: Target
    name: str
    machine: str = ""
    only_points: bool = False  # its folder here may only lead to a machine that has been added


class Gathered(Struct):
    """The agents that can be backed up, and a sentence for all that cannot."""

    listings: list[tuple[BackupSource, BackupListing]] = []
    gaps: list[str] = []

    @property
    def warnings(self) -> list[str]:
        return [
            *TERMS,
            *(each for _source, listing in self.listings for each in listing.warnings),
            *self.gaps,
        ]


class MadeBackup(Struct, frozen=True):
    path: Path
    manifest: Manifest
    gaps: tuple[str, ...]
    notices: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        agents = self.manifest.agents
        return ngettext(
            "{n} file of {names} is in {path}, and was read back.",
            "{n:,} files of {names} are in {path}, and were read back.",
            sum(len(each.files) for each in agents),
            names=listed(each.about.title for each in agents),
            path=self.path,
        )


def left_out(name: str, cause: object) -> str:
    return _("{name} is not in the backup. {cause}", name=name, cause=cause)


def sources_of(
    client: EngineClient, overview: AgentOverview, machine: str, pointers: Set[str] = frozenset()
) -> tuple[list[BackupSource], list[str]]:
    """One machine's agents, and a sentence for each of its set-ups whose agents are not known."""
    sources = [
        BackupSource(client, each.target, each.name, machine, str(profile.state_dir) in pointers)
        for profile in overview.profiles
        for each in profile.agents
    ]
    unknown = (
        x for x in overview.profiles if x.problem and not x.agents and str(x.state_dir) not in pointers
    )
    return sources, [left_out(str(each.state_dir), each.problem) for each in unknown]


def _unread(source: BackupSource, names: Sequence[str]) -> list[str]:
    message = _("These files of {agent}’s cannot be backed up: {names}.")
    return [message.format(agent=source.name, names=listed(names))] if names else []


def gather(
    sources: Sequence[BackupSource], gaps: Sequence[str], job: Job, *, seeks_secrets: bool
) -> Gathered:
    found = Gathered([], list(gaps))
    for source in sources:
        job.step(_("Looking at {agent}’s memory", agent=source.name))
        try:
            listing = source.client.call(ListForBackup(source.target, seeks_secrets), job)
        except Refused as cause:
            found.gaps += [] if source.only_points else [left_out(source.name, cause)]
        else:
            found.listings.append((source, listing))
            found.gaps += _unread(source, listing.left_out)
    return found


def _files(
    source: BackupSource, listing: BackupListing, gaps: list[str], job: Job
) -> Iterator[tuple[str, bytes]]:
    yield from listing.startup.items()
    notes, done, unread = list(listing.notes.items()), 0, []
    while page := notes[done : done + PAGE_FILES]:
        job.step(
            _(
                "Saving {agent}’s notes, {done:,} of {count:,}",
                agent=source.name,
                done=done + 1,
                count=len(notes),
            )
        )
        contents = source.client.call(
            ReadForBackup(source.target, tuple(name for _stored, name in page)), job
        )
        for (stored, name), content in zip(page, contents, strict=False):
            if content is None:
                unread.append(name)
            else:
                yield stored, content
        done += len(contents) or len(page)
        unread += [] if contents else [name for _stored, name in page]
    gaps += _unread(source, unread)


def _write(draft: Path, gathered: Gathered, gaps: list[str], job: Job) -> None:
    with draft.open("wb") as file:
        with ZipFile(file, "w") as archive:
            writer = ArchiveWriter(archive)
            for source, listing in gathered.listings:
                writer.add_agent(
                    structs.replace(listing.about, machine=source.machine), _files(source, listing, gaps, job)
                )
            writer.finish(is_whole=not gaps)
        file.flush()
        os.fsync(file.fileno())


def _earlier(path: Path) -> Manifest | None:
    if is_absent(path):
        return None
    if is_folder(path):
        raise Refused(_("{path} is a folder. Name a file in it.", path=path))
    try:
        with open_archive(path) as archive:
            return archive.manifest
    except Refused as cause:
        raise Refused(
            _("{cause} Memlight does not write over it. Choose another name.", cause=cause)
        ) from cause


def _require_outside_the_memory(folder: Path, gathered: Gathered) -> None:
    # A link on the way may lead into a workspace, or out of one.
    places = [real(each) for each in (folder, *Path(os.path.abspath(folder)).parents)]
    local = (listing for source, listing in gathered.listings if not source.machine)
    for workspace, name in (each for listing in local for each in listing.workspaces.items()):
        if any(place.is_relative_to(workspace) for place in places):
            message = _(
                "{path} belongs to {agent}, so the agent could read the backup, and it would be lost with "
                "the memory. Choose another folder."
            )
            raise Refused(message.format(path=folder, agent=name))


def make_backup(path: Path, gathered: Gathered, job: Job) -> MadeBackup:
    """A backup that is there already is replaced, or kept under another name if it holds much more."""
    if not gathered.listings:
        raise Refused(" ".join([_("There is no memory to back up, so nothing was written."), *gathered.gaps]))
    if not is_folder(path.parent):
        raise Refused(_("The folder {path} is not there. Is its disk connected?", path=path.parent))
    _require_outside_the_memory(path.parent, gathered)
    earlier, gaps, draft = _earlier(path), list(gathered.gaps), None
    try:
        descriptor, name = tempfile.mkstemp(".tmp", ".memlight-backup-", path.parent)
        os.close(descriptor)
        _write(draft := Path(name), gathered, gaps, job)
        job.step(_("Reading the backup back"))
        manifest = verified_manifest(draft, job, _("The new backup"))
        is_poorer = earlier and has_more(earlier, manifest)
        notices = (keep_for_good(path, earlier),) if earlier and is_poorer else ()
        draft.replace(path)
    except OSError as error:
        message = _("The backup could not be written to {path}: {cause}. Earlier backups are as they were.")
        raise Refused(message.format(path=path.parent, cause=error.strerror)) from error
    finally:
        with suppress(OSError):
            if draft:
                draft.unlink()
    return MadeBackup(path, manifest, tuple(gaps), notices)
