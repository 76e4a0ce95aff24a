"""Write: whether tracked records are intact, and saves succeed."""

import os
import shutil
from itertools import chain

from memlight.api.report import Detail
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats import RECENT
from memlight.engine.chats.unsaved import failed_among
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.chats import retention
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.files.paths import is_absent, is_folder
from memlight.model.evidence import WriteEvidence
from memlight.model.language import _, listed, ngettext
from memlight.model.vocabulary import Action, Confidence, Reason


def _read_only(snapshot: AgentSnapshot, seen: Observations) -> str | None:
    for path in (snapshot.workspace, snapshot.workspace / NOTES_FOLDER, snapshot.memory.path):
        if not is_absent(path) and not os.access(path, os.W_OK):
            return _("{path} cannot be written to.", path=path)
    if seen.canary_read_back is False:
        return _("A test note could not be written and read back.")
    if snapshot.agent.sandbox_hides_writes:
        return _("The agent runs in a sandbox without write access to its workspace.")
    if not any(map(snapshot.agent.may_use, ("write", "edit", "apply_patch"))):
        return _("The agent is denied every tool that writes files.")
    return None


def _disk_is_full(snapshot: AgentSnapshot, seen: Observations) -> bool:
    if seen.disk_full or not is_folder(snapshot.workspace):
        return seen.disk_full
    usage = shutil.disk_usage(snapshot.workspace)
    # Some network disks report no size at all, and root may use what is held back from others.
    return usage.total > 0 and (usage.used >= usage.total or (usage.free == 0 and os.geteuid() != 0))


def _failures(snapshot: AgentSnapshot) -> tuple[int, int, int]:
    """Counts the failed saves, the failed flushes, and what was skipped. Their words stay out of a check."""
    if not snapshot.reads_chats:
        # A switch that cannot be read is not the owner's choice to go without.
        return 0, 0, int(bool(snapshot.kept.switches.doubt()))
    since = snapshot.at - RECENT
    with Chats(snapshot.agent) as chats:
        turns = chats.turns_that_wrote(since)
        first = next(turns, None)
        saves = len(failed_among(snapshot, chats, chain([first], turns)).items) if first else 0
        flushes = chats.failed_flushes(since) if retention.flushes(snapshot.agent) else 0
        return saves, flushes, chats.gaps.count_since(since)


def with_status(snapshot: AgentSnapshot, status: str) -> list[str]:
    return [record for record, place in snapshot.locations.items() if place.status == status]


def gather(snapshot: AgentSnapshot, seen: Observations) -> tuple[WriteEvidence, Detail]:
    if doubt := snapshot.kept.preferences.doubt():
        # No record to read back must not pass for none being lost.
        raise CheckUnavailable(Reason.FILE_UNREADABLE, doubt)
    missing, changed = with_status(snapshot, "missing"), with_status(snapshot, "changed")
    if missing and snapshot.notes.unreadable:
        raise CheckUnavailable(
            Reason.FILE_UNREADABLE,
            _("A record may be in {names}, which cannot be read.", names=listed(snapshot.notes.unreadable)),
        )
    read_only = _read_only(snapshot, seen)
    failed, unflushed, skipped = _failures(snapshot)
    is_linked = not snapshot.agent.problem and retention.flush_is_refused(snapshot.agent)
    sentences = [
        missing and _("Vanished: {names}.", names=listed(missing)),
        changed and _("Changed: {names}.", names=listed(changed)),
        read_only,
        failed
        and ngettext(
            "In the last 14 days, {count} thing that the agent tried to save did not reach its memory.",
            "In the last 14 days, {count} things that the agent tried to save did not reach its memory.",
            failed,
            count=failed,
        ),
        is_linked
        and _("“memory” is a link, so the notes that the agent takes before a chat is shortened are lost."),
        unflushed
        and ngettext(
            "In {n} chat, the agent’s latest turn to take notes before it is shortened has failed.",
            "In {n} chats, the agent’s latest turn to take notes before they are shortened has failed.",
            unflushed,
        ),
        skipped and _("Only a part of the recent chats was looked through for saves that went wrong."),
        skipped and snapshot.kept.switches.doubt(),
        seen.canary_read_back and _("A test note was written and read back."),
    ]
    evidence = WriteEvidence(
        at=(seen.searched_at or seen.at) if seen.canary_read_back else snapshot.at,
        confidence=Confidence.FILES if seen.canary_read_back is None else Confidence.RUNTIME,
        read_back=len(with_status(snapshot, "intact")) + bool(seen.canary_read_back),
        missing=len(missing),
        changed=len(changed),
        writable=not read_only,
        failed_saves=failed,
        failed_flushes=unflushed,
        notes_linked=is_linked,
        chats_skipped=skipped,
        disk_full=_disk_is_full(snapshot, seen),
    )
    actions = [Action.RESTORE_RECORD, Action.ACCEPT_RECORD, Action.RETIRE_RECORD]
    actions += [Action.UNLINK_NOTES] * is_linked
    return evidence, Detail(
        tuple(each for each in sentences if isinstance(each, str)), actions=tuple(actions)
    )
