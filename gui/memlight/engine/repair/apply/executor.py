"""Applies, undoes and recovers the steps of repairs. Callers hold `exclusive()` around whatever writes."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from memlight.engine.repair.apply.file_changes import naming_the_cause
from memlight.engine.repair.apply.later_writes import keeping_later_writes, rebased
from memlight.engine.repair.apply.rehearsal import rehearse, require_no_conflict
from memlight.engine.repair.apply.run import EntryRun, Perform, reverse, reverse_in_store
from memlight.engine.repair.plan.files import settled
from memlight.engine.store.journal import EntryStatus, Journal, JournalEntry
from memlight.engine.store.store import AgentStore
from memlight.files.notices import UnusableFile
from memlight.files.private import locked
from memlight.model.actions import ACTIONS
from memlight.model.language import _
from memlight.model.plan import Conflict
from memlight.model.steps import ApplySettings, ChangeFile, ChangeStore, FileStep, Step, SyncCopies, SyncIndex
from memlight.model.vocabulary import Action
from memlight.model.work import Job, Refused

_RECOVERED = {
    EntryStatus.ROLLED_BACK: _("“{work}” was cut short. Everything is back as it was before."),
    EntryStatus.APPLIED: _("“{work}” was cut short, and has now been finished."),
}


class Executor:
    def __init__(self, agent: AgentStore, perform: Perform) -> None:
        self._lock = agent.folder / "work.lock"
        self._journal = Journal(agent)
        self._perform = perform
        self._preferences = agent.preferences
        self._losses = settled(agent.losses.path)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with ExitStack() as held:
            with naming_the_cause(self._lock.parent):
                try:
                    held.enter_context(locked(self._lock, wait=False))
                except BlockingIOError:
                    message = _("Another Memlight is working on this agent. Try again when it is done.")
                    raise Refused(message) from None
            yield

    def apply(self, action: Action, steps: Iterable[Step], job: Job, *, syncs: bool = True) -> JournalEntry:
        """Unless it `syncs`, the index's sync is left to the caller. An undo still makes it."""
        steps = tuple(steps)
        self._require_recovered(job)
        require_no_conflict(steps)
        required = sum(syncs or not isinstance(step, SyncIndex) for step in steps)
        return self._run(action, steps, required, None, job).entry

    def entries(self) -> tuple[JournalEntry, ...]:
        """The journal's entries, newest first. An undo is one too, with `undoes` set."""
        return tuple(self._journal.entries())

    def last(self) -> JournalEntry | None:
        """The repair that an undo would take back. None also where `require_undo_in_order` refuses."""
        with suppress(UnusableFile):
            return self._last()
        return None

    def require_undo_in_order(self) -> None:
        """Raises where an undo would pass over an entry that cannot be read."""
        try:
            self._last()
        except UnusableFile as error:
            message = _("Memlight undoes nothing, since it cannot tell what the last repair changed. {why}")
            raise Refused(message.format(why=error)) from error

    def _last(self) -> JournalEntry | None:
        return next(filter(_reversed, self._journal.undoable()), None)

    def undo_steps(self, entry: JournalEntry) -> tuple[Step, ...]:
        return self._way_back(entry) + _repeated(entry)

    def _way_back(self, entry: JournalEntry) -> tuple[Step, ...]:
        steps = [rebased(step, self._preferences) for step in _reversed(entry)]
        # A loss that was dismissed since stays so, and is no reason to refuse.
        steps = [step for step in steps if not (_changes(step, self._losses) and any(rehearse([step])))]
        return keeping_later_writes(steps)

    def conflicts(self, entry: JournalEntry) -> tuple[Conflict, ...]:
        return tuple(rehearse(self._way_back(entry), entry.folders))

    def undo(self, entry: JournalEntry, job: Job, extra: tuple[Step, ...] = ()) -> tuple[str, ...]:
        """Returns a sentence for each `ApplySettings` or `SyncIndex` that failed once the files were back."""
        self._require_recovered(job)
        self.require_undo_in_order()
        if not any(applied.id == entry.id for applied in self._journal.entries(EntryStatus.APPLIED)):
            raise Refused(_("This repair is no longer in place, so there is nothing to undo."))
        if conflicts := self.conflicts(entry):
            message = _(
                "Undoing would overwrite what has changed since the repair: {paths}. Nothing was changed."
            )
            raise Refused(message.format(paths=", ".join(str(conflict.path) for conflict in conflicts)))
        required = self._way_back(entry) + extra
        require_no_conflict(required, entry.folders)
        return tuple(self._run(entry.action, required + _repeated(entry), len(required), entry, job).notices)

    def recover(self, job: Job) -> tuple[str, ...]:
        with naming_the_cause(self._journal.folder):
            sentences = self._journal.tidy()
        for entry in tuple(self._journal.entries(EntryStatus.RUNNING)):
            run = EntryRun(self._journal, entry, self._perform)
            if entry.begun > entry.required:
                run.finish(job.uncancellable())
            else:
                run.roll_back(job.uncancellable())
            title = ACTIONS[entry.action].title
            work = _("Undo: {step}", step=title) if entry.undoes else title
            sentences.append(_RECOVERED.get(run.entry.status, _("“{work}” was cut short.")).format(work=work))
            sentences += run.notices
        return tuple(sentences)

    def expire(self, now: datetime) -> None:
        """Forgets entries older than 90 days, with their copies, but always keeps the newest 10."""
        with suppress(OSError):
            self._journal.expire(now)

    def _require_recovered(self, job: Job) -> None:
        """Raises while interrupted work is unrecovered, since the preview knew nothing of it."""
        if sentences := self.recover(job):
            raise Refused(" ".join([*sentences, _("Check again before you go on.")]))

    def _run(
        self, action: Action, steps: tuple[Step, ...], required: int, undoes: JournalEntry | None, job: Job
    ) -> EntryRun:
        job.stop_if_cancelled()
        with naming_the_cause(self._journal.folder):
            entry = self._journal.begin(action, steps, required, undoes)
        run = EntryRun(self._journal, entry, self._perform)
        run.carry_out(job)
        return run


def _changes(step: Step, path: Path) -> bool:
    return isinstance(step, ChangeFile) and step.path == path


def _reversed(entry: JournalEntry) -> tuple[Step, ...]:
    """Leaves out rescued copies, changes that the repair itself took back, and what was forgotten."""
    files = (
        reverse(step)
        for step in reversed(entry.steps)
        if isinstance(step, FileStep)
        and not (isinstance(step, ChangeFile) and (step.lasting or step.passing))
    )
    stored = (step for step in entry.steps if isinstance(step, ChangeStore) and step.text)
    return (*files, *map(reverse_in_store, stored))


def _repeated(entry: JournalEntry) -> tuple[Step, ...]:
    return tuple(step for step in entry.steps if isinstance(step, ApplySettings | SyncCopies | SyncIndex))
