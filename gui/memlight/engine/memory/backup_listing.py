"""What goes into a backup of one agent: its memory as it is now, and nothing of OpenClaw's own state."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memlight.api.backups import BackupListing
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.memory.arrival import arriving, as_passage, written_blocks
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.memory.candidates import other_agents_folders
from memlight.engine.openclaw.memory.first_run import FIRST_RUN
from memlight.engine.openclaw.memory.notes import RESTORED_FOLDER, SkipReason
from memlight.engine.openclaw.memory.trust import GUARDED, untrusted_notes
from memlight.engine.text.encoding import TEXT_ENDINGS, as_utf8
from memlight.engine.text.keys import find_keys, masked
from memlight.engine.text.outline import Outline
from memlight.files.paths import is_file, is_folder, read_bytes, real
from memlight.model.backup import LARGEST_FILE, PAGE_BYTES, BackedUpAgent, ExtraFolder, is_safe_name
from memlight.model.evidence import Trust
from memlight.model.language import _
from memlight.model.work import Job, Refused

EXTRA_FOLDERS = "extra-folders"


def read_page(workspace: Path, names: Sequence[str]) -> Iterator[bytes | None]:
    size = 0
    for name in names:
        try:
            yield (content := read_bytes(f"{workspace}/{name}", LARGEST_FILE))
        except OSError:
            yield None
            continue
        if (size := size + len(content)) > PAGE_BYTES:
            return


def _extra_folders(snapshot: AgentSnapshot) -> dict[str, ExtraFolder]:
    """Each by its path from the workspace."""
    found, home = {}, snapshot.agent.profile.home
    for number, (written, pattern) in enumerate(snapshot.agent.extra_paths, 1):
        root = expand(written, home, snapshot.workspace)
        if root.is_relative_to(snapshot.workspace):
            folder = ExtraFolder(os.path.relpath(root, snapshot.workspace), pattern)
        else:
            path = f"~/{root.relative_to(home)}" if root.is_relative_to(home) else str(root)
            folder = ExtraFolder(path, pattern, f"{EXTRA_FOLDERS}/{number}")
        found[os.path.relpath(root, snapshot.workspace)] = folder
    return found


def _name_in_backup(name: str, folders: Mapping[str, ExtraFolder]) -> str:
    for root, folder in folders.items() if name.startswith("../") else ():
        if folder.stored_in and f"{name}/".startswith(f"{root}/"):
            return f"{folder.stored_in}/{name[len(root) + 1 :] or os.path.basename(name)}"
    if is_safe_name(name):
        return name
    # A misplaced note may be outside the workspace, or in a hidden folder.
    return f"{RESTORED_FOLDER}/" + re.sub(r"(?:^|(?<=/))[./]+|[\0-\x1f\\\ud800-\udfff]", "", name)


def _notes(snapshot: AgentSnapshot, folders: Mapping[str, ExtraFolder]) -> tuple[dict[str, str], list[str]]:
    """The notes by their names in the backup, and those that it cannot hold."""
    notes, named, left_out = snapshot.notes, {}, list(snapshot.notes.unreadable)
    dismissed = snapshot.preferences.dismissed_notes
    skipped = [
        name for name, why in notes.skipped.items() if why is not SkipReason.ABSENT or name not in dismissed
    ]
    for name in dict.fromkeys((*notes, *skipped)):
        # Hidden folders hold OpenClaw's working copies of chats.
        if name == CANARY or name in snapshot.files or (name.startswith("memory/") and "/." in name):
            continue
        stored = _name_in_backup(name, folders)
        is_text = name in notes or (
            name.lower().endswith(TEXT_ENDINGS) and is_file(snapshot.workspace / name)
        )
        if is_safe_name(stored) and is_text and stored not in named:
            named[stored] = name
        else:
            left_out.append(name)
    return named, left_out


def _startup(snapshot: AgentSnapshot) -> tuple[dict[str, bytes], list[str]]:
    read, left_out = {}, []
    for name, file in snapshot.files.items():
        if name == FIRST_RUN or file.kind is FileKind.ABSENT:
            continue
        content = next(read_page(snapshot.workspace, [name])) if file.content is None else file.content
        if content is None or len(content) > LARGEST_FILE or not is_safe_name(name):
            left_out.append(name)
        else:
            read[name] = content
    return read, left_out


def _with_secrets(snapshot: AgentSnapshot, names: Sequence[str], job: Job) -> Iterator[str]:
    for name in names:
        job.stop_if_cancelled()
        content = next(read_page(snapshot.workspace, [name])) or b""
        if any(find_keys(as_utf8(content).decode("utf-8", "replace"))):
            yield name


def _warnings(snapshot: AgentSnapshot, secret: str | None) -> Iterator[str]:
    agent = snapshot.agent
    if secret:
        message = _("{agent}’s memory holds a password or key, in {name} for one. The backup has it too.")
        yield message.format(agent=agent.name, name=secret)
    if stores := plugins.stores_and_wiki(agent):
        names = plugins.names_of(stores)
        yield _("What {names} keeps for {agent} is not in the backup.", names=names, agent=agent.name)


def backup_listing(snapshot: AgentSnapshot, job: Job, *, seeks_secrets: bool) -> BackupListing:
    snapshot.require_settings()
    agent, folders = snapshot.agent, _extra_folders(snapshot)
    if not is_folder(snapshot.workspace):
        raise Refused(_("Its folder {path} is not there.", path=snapshot.workspace))
    (startup, unread), (notes, left_out) = _startup(snapshot), _notes(snapshot, folders)
    marked = untrusted_notes(agent, snapshot.workspace, notes.values())
    distrusted = [
        x for x in GUARDED if x in startup and snapshot.state.trust(x, startup[x]) is Trust.UNTRUSTED
    ]
    written = {name: written_blocks(agent, name, Outline.of_bytes(startup[name])) for name in startup}
    sent = set(arriving(agent, snapshot.files, snapshot.state))
    about = BackedUpAgent(
        id=agent.id,
        name=masked(agent.name),
        profile=agent.profile.name,
        release=agent.release.label,
        untrusted=(*distrusted, *(stored for stored, name in notes.items() if name in marked)),
        written={name: tuple(each.key for each in blocks) for name, blocks in written.items()},
        arrived={
            name: tuple(each.key for each in blocks if as_passage(name, each) in sent)
            for name, blocks in written.items()
        },
        records=snapshot.preferences.records,
        budgets=(agent.file_budget, agent.total_budget),
        extra_folders=tuple(folders.values()),
        finds_old_notes=snapshot.preferences.old_notes == "copied" or not agent.fades_dated_notes,
        has_loss=bool(snapshot.kept.open_losses.load().characters),
    )
    searched = [*startup, *notes.values()] if seeks_secrets else []
    warnings = _warnings(snapshot, next(_with_secrets(snapshot, searched, job), None))
    # The reply as a whole goes unmasked, and these parts of it are shown.
    gaps = dict.fromkeys(map(masked, (*unread, *left_out)))
    folders_of_agents = {real(snapshot.workspace): agent.name, **other_agents_folders(agent)}
    workspaces = {str(folder): masked(name) for folder, name in folders_of_agents.items()}
    return BackupListing(about, startup, notes, tuple(map(masked, warnings)), tuple(gaps), workspaces)
