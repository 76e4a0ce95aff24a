"""File: whether MEMORY.md exists, is readable and has lost nothing."""

import re
from datetime import UTC, datetime

from msgspec import structs

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import workspace
from memlight.engine.check.newness import is_new
from memlight.engine.check.observations import Observations
from memlight.engine.ledger.ledger import Ledger, LedgerUnavailable
from memlight.engine.ledger.losses import Loss, LossDetector
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, attempt_or
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.text.encoding import Encoding, inspect
from memlight.files.paths import is_absent, is_file, small_text
from memlight.model.evidence import FileEvidence
from memlight.model.language import _, listed
from memlight.model.vocabulary import Action, Reason

_MISNAMED = r"memory(([ ._(-].*)?\.(md|markdown|txt|rtf|bak|old|orig)|\.md.*)?"
_KINDS = {
    FileKind.SYMLINK: _("It is a symbolic link to another file."),
    FileKind.HARD_LINK: _("It is a hard link: the same file also has another name."),
    FileKind.FINDER_ALIAS: _("It is a Finder alias. Replace it with a copy of its original."),
    FileKind.FOLDER: _("It is a folder."),
    FileKind.SPECIAL: _("It is a pipe, socket or device."),
}
_ENCODINGS = {
    Encoding.utf16: _("It is saved as UTF-16."),
    Encoding.utf32: _("It is saved as UTF-32."),
    Encoding.legacy: _("Some of its characters are lost: they are broken, or in an old encoding."),
    Encoding.rich_text: _("It is saved as rich text, so the agent gets formatting codes."),
    Encoding.binary: _("It does not hold text."),
}


def misnamed_copies(snapshot: AgentSnapshot) -> list[str]:
    names = (name for name in snapshot.listing if name != MEMORY and re.fullmatch(_MISNAMED, name, re.I))
    files = (name for name in names if is_file(snapshot.workspace / name))
    return sorted(files, key=lambda name: (len(name), name))


def only_in_icloud(snapshot: AgentSnapshot) -> bool:
    return MEMORY not in snapshot.listing and f".{MEMORY}.icloud" in snapshot.listing


def all_vanished(snapshot: AgentSnapshot) -> bool:
    """Whether every memory file is gone. A USER.md that OpenClaw has seeded anew does not count."""
    return bool(snapshot.drift.removed) and all(name == USER for name in snapshot.notes)


def _absent(snapshot: AgentSnapshot) -> Detail:
    if only_in_icloud(snapshot):
        raise CheckUnavailable(
            Reason.FILE_UNREADABLE, _("MEMORY.md is only in iCloud. Download it in the Finder.")
        )
    sentences = [_("The agent’s folder does not exist.")] if is_absent(snapshot.workspace) else []
    if misnamed := misnamed_copies(snapshot):
        sentences.append(_("OpenClaw loads only the exact name, not {names}.", names=listed(misnamed)))
    gone = attempt_or((), lambda: snapshot.drift.removed)
    if len(gone) > 1 and all_vanished(snapshot):
        message = _(
            "All {count} memory files have vanished. The search index may hold the last copy of them."
        )
        sentences.append(message.format(count=len(gone)))
    elif MEMORY in gone:
        sentences.append(_("It has vanished, and the search index still holds its text."))
    restorable = (
        misnamed
        or MEMORY in gone
        or Ledger(snapshot.kept).knows(MEMORY)
        or MEMORY in small_text(snapshot.workspace / ".git" / "index")
    )
    restoring = [Action.RESTORE_MEMORY] if restorable else []
    actions = (*restoring, Action.CREATE_MEMORY, Action.DECLARE_NO_MEMORY)
    return Detail(tuple(sentences), ((_("Expected at"), str(snapshot.memory.path)),), actions)


def _losses(snapshot: AgentSnapshot, seen: Observations) -> list[Loss]:
    detector = LossDetector(snapshot)
    if detector.is_on and (detector.knows_the_folder() or _is_right_folder(snapshot, seen)):
        detector.record()
    return detector.losses()


def _is_right_folder(snapshot: AgentSnapshot, seen: Observations) -> bool:
    """Whether this is the agent's real folder. A wrong folder has lost nothing."""
    folder = attempt(workspace.gather, snapshot, seen)
    return not isinstance(folder, CheckUnavailable) and getattr(folder[0], "active_workspace_matches", False)


def _told(losses: list[Loss]) -> Detail:
    sentences = []
    if kept := [loss for loss in losses if loss.paths]:
        names = dict.fromkeys(path for loss in kept for path in loss.paths)
        message = _(
            "{count:,} characters from {names} are now out of the agent’s reach. Memlight has a copy."
        )
        sentences.append(message.format(count=sum(loss.characters for loss in kept), names=listed(names)))
    if any(loss.by_dreaming for loss in losses):
        sentences.append(
            _(
                "OpenClaw’s nightly dreaming deleted an old “Promoted” section to make room, and with it the "
                "lines that had been written below its heading."
            )
        )
    if len(kept) < len(losses):
        sentences.append(_("Memlight’s copy of the lost text was damaged. Git or a chat may still have it."))
    return Detail(tuple(sentences), actions=(Action.RESTORE_MEMORY, Action.DISMISS_LOSS))


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[FileEvidence, Detail]:
    evidence, detail = _of_the_file(snapshot)
    is_sound = evidence.regular_file and evidence.plain_utf8
    is_sound = is_sound or (not evidence.file_exists and evidence.optional)
    try:
        losses = _losses(snapshot, seen)
    except LedgerUnavailable as error:
        if is_sound:
            raise CheckUnavailable(Reason.LEDGER_UNUSABLE, str(error)) from error
        losses = []
    if not losses:
        return evidence, detail
    evidence = structs.replace(evidence, lost_chars=sum(loss.characters for loss in losses))
    return evidence, _told(losses) if is_sound else detail


def _of_the_file(snapshot: AgentSnapshot) -> tuple[FileEvidence, Detail]:
    memory = snapshot.memory
    if memory.status is None:
        optional = snapshot.preferences.no_memory
        new = not (optional or only_in_icloud(snapshot) or misnamed_copies(snapshot)) and is_new(snapshot)
        evidence = FileEvidence(
            at=snapshot.at, file_exists=False, regular_file=False, optional=optional, new_agent=new
        )
        return evidence, Detail() if optional or new else _absent(snapshot)
    # OpenClaw's being refused the file is a matter for Startup. Other errors leave its content unknown.
    too_big_or_denied = isinstance(memory.error, PermissionError) or memory.status.st_size > 2**21
    if memory.error and not too_big_or_denied:
        raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{memory.path}: {memory.error.strerror}")
    encoding = inspect(memory.content or b"")
    evidence = FileEvidence(
        at=snapshot.at,
        regular_file=memory.kind is FileKind.REGULAR,
        plain_utf8=encoding is Encoding.utf8,
        bytes=memory.status.st_size,
        modified_at=datetime.fromtimestamp(memory.status.st_mtime, UTC),
    )
    cause = _KINDS.get(memory.kind) or _ENCODINGS.get(encoding)
    hopeless = memory.kind is FileKind.FINDER_ALIAS or (
        memory.kind is FileKind.REGULAR and encoding is Encoding.binary
    )
    actions = (Action.RESTORE_MEMORY,) if hopeless else (Action.REPLACE_ALIAS, Action.CONVERT_TEXT)
    technical = ((_("File"), str(memory.path)), (_("Bytes"), f"{memory.status.st_size:,}"))
    return evidence, Detail((cause,) if cause else (), technical, actions)
