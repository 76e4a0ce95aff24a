"""One journal entry carried out, or taken back from wherever it stopped."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memlight.engine.repair.apply import file_changes
from memlight.engine.repair.apply.file_changes import ChangedMeanwhile, naming_the_cause
from memlight.engine.repair.apply.rehearsal import rehearse, require_no_conflict
from memlight.engine.repair.plan.files import settled, state_of
from memlight.engine.store.journal import EntryStatus, FileMetadata, Journal, JournalEntry, sync_folder
from memlight.files.paths import is_absent, is_file
from memlight.model.language import _
from memlight.model.steps import (
    CLEARING_TEXT,
    ApplySettings,
    ChangeFile,
    ChangeMode,
    ChangeStore,
    ClearTrust,
    FileStep,
    MoveAside,
    Regular,
    RuntimeStep,
    Step,
    SyncCopies,
)
from memlight.model.work import Cancelled, Job, NothingToDo, Refused

Perform = Callable[[RuntimeStep, Job], None]


def reverse(step: FileStep) -> FileStep:
    label = _("Undo: {step}", step=step.label)
    if isinstance(step, MoveAside):
        return MoveAside(label, step.destination, step.path)
    return replace(step, label=label, before=step.after, after=step.before)


def reverse_in_store(step: ChangeStore) -> ChangeStore:
    return replace(step, label=_("Undo: {step}", step=step.label), adds=not step.adds)


class EntryRun:
    def __init__(self, journal: Journal, entry: JournalEntry, perform: Perform) -> None:
        self.entry = entry
        self.notices: list[str] = []
        self._journal = journal
        self._perform = perform
        self._failed_cleanly = False

    def carry_out(self, job: Job) -> None:
        """Does the required steps, or rolls back and raises."""
        try:
            for step in self.entry.steps[: self.entry.required]:
                job.step(step.label)
                self._begin(step)
                self._do(step, job)
            if self.entry.undoes and self.entry.required < len(self.entry.steps):
                self._record(begun=len(self.entry.steps))
            else:
                self._record(status=EntryStatus.APPLIED)
        except BaseException as error:
            self.roll_back(job.uncancellable())
            if self.notices and isinstance(error, Refused | Cancelled):
                raise Refused(" ".join([str(error), *self.notices]).strip()) from error
            raise
        if self.entry.status is EntryStatus.RUNNING:
            self.finish(job)

    def finish(self, job: Job) -> None:
        """Runs the remaining steps. An undo stands even if OpenClaw or its provider cannot follow."""
        for step in self.entry.steps[self.entry.required :]:
            self._attempt(step, job)
        self._record_if_possible(status=EntryStatus.APPLIED)

    def roll_back(self, job: Job) -> None:
        """Stays `RUNNING` if the disk does not allow it now, so that the next recovery tries again."""
        try:
            status = self._revert_steps()
        except Refused as refusal:
            message = _(
                "Not everything could be put back yet. {cause} Memlight has a copy and will try again."
            )
            self.notices.append(message.format(cause=refusal))
            return
        self._revert_store(job)
        if self.entry.begun:
            for step in self.entry.steps:
                if isinstance(step, ApplySettings | SyncCopies):
                    # Whatever made the repair fail is the cause worth telling.
                    with suppress(Exception):
                        self._perform(step, job)
        self._record_if_possible(status=status)

    def _revert_store(self, job: Job) -> None:
        """The last step that began may not have happened, and its text may have been in the store before."""
        done = self.entry.begun - (not self._failed_cleanly)
        for index, step in enumerate(self.entry.steps[: self.entry.begun]):
            if isinstance(step, ChangeStore):
                with suppress(Refused):
                    if step.text and index < done:
                        self._perform(reverse_in_store(step), job)
                        continue
                notice = _("The plugin may have made this change all the same: {step}", step=step.label)
                self.notices += [] if notice in self.notices else [notice]

    def _attempt(self, step: Step, job: Job) -> None:
        try:
            job.step(step.label)
            self._do(step, job)
        except (Refused, Cancelled) as error:
            message = _("The files are back as they were, but this step was not finished: {step}. {cause}")
            self.notices.append(message.format(step=step.label, cause=error).strip())

    def _record(self, **progress: object) -> None:
        entry = replace(self.entry, **progress)
        with naming_the_cause(self._journal.folder):
            self._journal.save(entry)
        self.entry = entry

    def _record_if_possible(self, **progress: object) -> None:
        """Records the progress if the disk allows. Recovery copes with a record that lags behind."""
        self.entry = replace(self.entry, **progress)
        with suppress(OSError):
            self._journal.save(self.entry)

    def _begin(self, step: Step) -> None:
        require_no_conflict([step])
        folders, traits = self.entry.folders, self.entry.traits
        if isinstance(step, ChangeFile | MoveAside) and not self.entry.undoes:
            folders += file_changes.missing_folders(_written(step))
        if isinstance(step, ClearTrust) or (
            isinstance(step, ChangeFile) and not isinstance(step.after, Regular)
        ):
            traits += tuple(filter(None, [file_changes.traits_of(step.path)]))
        self._record(begun=self.entry.begun + 1, folders=folders, traits=traits)

    def _do(self, step: Step, job: Job) -> None:
        if isinstance(step, ClearTrust):
            self._clear_trust(step, job)
        elif isinstance(step, FileStep):
            try:
                self._write(step)
            except Refused:
                # It is known not to have happened, so what is at its path now must not stop the rollback.
                file_changes.remove_empty_folders(_written(step), self.entry.folders)
                self._record_if_possible(begun=self.entry.begun - 1)
                raise
            if self.entry.undoes:
                file_changes.remove_empty_folders(step.path, self.entry.folders)
        else:
            try:
                self._perform(step, job)
            except NothingToDo:
                self._failed_cleanly = True
                self._record_if_possible(begun=self.entry.begun - 1)
                raise

    def _write(self, step: FileStep) -> None:
        with naming_the_cause(step.path):
            if isinstance(step, ChangeFile):
                traits = file_changes.traits_of(step.path) or self._former_traits(step.path)
                file_changes.replace_file(step.path, step.before, step.after, self._draft(step.path), traits)
                return
            if any(rehearse([step])):
                raise ChangedMeanwhile(step.path)
            if isinstance(step, ChangeMode):
                step.path.chmod(step.after)
            else:
                file_changes.make_folders(step.destination)
                step.path.rename(step.destination)
                sync_folder(step.destination.parent)
            sync_folder(step.path.parent)

    def _draft(self, path: Path) -> Path:
        return file_changes.draft_for(path, self.entry.id)

    def _former_traits(self, path: Path) -> FileMetadata | None:
        return next((traits for traits in reversed(self.entry.traits) if traits.path == path), None)

    def _clear_trust(self, step: ClearTrust, job: Job) -> None:
        """Has OpenClaw drop the trust record. If that fails, the rollback puts the file back."""
        with naming_the_cause(step.path):
            # Proves that the file can be put back, and holds the room for it, before it is given away.
            file_changes.write_draft(self._draft(step.path), step.file, None)
        require_no_conflict([step])
        self._perform(step, job)
        if not self._put_back(step):
            raise Refused(_("{path} was written to during the repair.", path=step.path))

    def _put_back(self, step: ClearTrust) -> bool:
        """Whether the file is now exactly the reviewed one."""
        with naming_the_cause(step.path):
            self._remove_draft(step.path)
            if settled(step.path) != step.path or (not is_absent(step.path) and not is_file(step.path)):
                return False
            found = state_of(step.path)
            if found == step.file:
                return True
            if found is not None and not isinstance(found, Regular):
                return False
            content = _with_nothing_lost(step.file.content, found.content if found else b"")
            if content is None:
                return False
            restored = replace(step.file, content=content)
            file_changes.replace_file(
                step.path, found, restored, self._draft(step.path), self._former_traits(step.path)
            )
            if restored != step.file:
                message = _("{path} now holds the reviewed text, followed by what was written meanwhile.")
                self.notices.append(message.format(path=step.path))
            return restored == step.file

    def _remove_draft(self, path: Path) -> None:
        if not is_absent(draft := self._draft(path)):
            draft.unlink()

    def _revert_steps(self) -> EntryStatus:
        """Stops at newer text: an earlier step may hold what a later one moved, so it has to stay too."""
        while (index := self.entry.begun - self.entry.reverted - 1) >= 0:
            if not self._revert(index):
                self._keep_copies(index)
                return EntryStatus.PARTLY_APPLIED
            self._record_if_possible(reverted=self.entry.reverted + 1)
        return EntryStatus.ROLLED_BACK

    def _revert(self, index: int) -> bool:
        step, earlier = self.entry.steps[index], self.entry.steps[:index]
        if isinstance(step, ClearTrust):
            if index < self.entry.begun - 1 or (
                not is_absent(step.path) and _already_reverted(step.path, earlier)
            ):
                return True
            return self._put_back(step)
        if not isinstance(step, FileStep):
            return True
        with naming_the_cause(step.path):
            self._remove_draft(step.path)
        back = reverse(step)
        if isinstance(step, ChangeFile) and step.lasting:
            return True
        if not any(rehearse([back])):
            if not (isinstance(step, ChangeFile) and step.before == step.after):
                self._write(back)
        elif any(rehearse([step])) and not _already_reverted(step.path, earlier):
            return False
        if not self.entry.undoes:
            file_changes.remove_empty_folders(_written(step), self.entry.folders)
        return True

    def _keep_copies(self, index: int) -> None:
        changed = self.entry.steps[index]
        if isinstance(changed, FileStep | ClearTrust):
            message = _("{path} has changed in the meantime, so Memlight did not go further back.")
            self.notices.append(message.format(path=changed.path))
        originals: dict[Path, Regular] = {}
        for step in self.entry.steps[: index + 1]:
            if isinstance(step, ChangeFile) and isinstance(step.before, Regular):
                originals.setdefault(step.path, step.before)
            elif isinstance(step, ClearTrust):
                originals.setdefault(step.path, step.file)
            elif isinstance(step, MoveAside) and not is_absent(step.destination):
                message = _("What was at {path} is now at {destination}.")
                self.notices.append(message.format(path=step.path, destination=step.destination))
        for number, (path, original) in enumerate(originals.items(), 1):
            with naming_the_cause(self._journal.folder):
                copy = self._journal.keep_copy(self.entry, f"{number}-{path.name[-50:]}", original.content)
            self.notices.append(_("The earlier text of {path} is kept in {copy}.", path=path, copy=copy))


def _written(step: FileStep) -> Path:
    return step.destination if isinstance(step, MoveAside) else step.path


def _already_reverted(path: Path, earlier: tuple[Step, ...]) -> bool:
    """Whether the path is as an earlier step found it, after a rollback that went unrecorded."""
    return any(
        isinstance(step, FileStep) and step.path == path and not any(rehearse([step])) for step in earlier
    )


def _with_nothing_lost(reviewed: bytes, found: bytes) -> bytes | None:
    """The reviewed text, then whatever the agent wrote while it was away. None leaves the file as it is."""
    if found == reviewed or CLEARING_TEXT.startswith(found):
        return reviewed
    if CLEARING_TEXT not in found or CLEARING_TEXT in reviewed:
        lines = {line for line in reviewed.splitlines() if line.strip()}
        if len(lines & set(found.splitlines())) * 2 > len(lines) or reviewed in found:
            return None  # the reviewed text itself, edited
    gap = b"" if reviewed.endswith(b"\n") or not reviewed else b"\n"
    return reviewed + gap + found.replace(CLEARING_TEXT, b"")
