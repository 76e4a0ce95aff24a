"""Tells a new agent, which has never had a MEMORY.md, from one that has lost it."""

from datetime import date, timedelta

from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.errors import attempt
from memlight.engine.openclaw.memory.first_run import RULES
from memlight.engine.openclaw.memory.notes import day_of
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.store.history import History
from memlight.files.paths import small_text
from memlight.model.target import Target

# Daily notes come first. An agent that has kept them for longer should have a MEMORY.md too.
_FIRST_DAYS = timedelta(days=7)


def _has_only_first_notes(snapshot: AgentSnapshot) -> bool:
    notes = snapshot.notes
    # Folders that the settings add are the owner's, and no sign that the agent has written anything.
    names = [name for name in (*notes, *notes.unreadable, *notes.skipped) if name.lower().startswith("memor")]
    days = [day_of(name) for name in names if name != CANARY]
    return all(day and date.today() - day < _FIRST_DAYS for day in days)


def _once_had_memory(snapshot: AgentSnapshot) -> bool:
    return bool(
        snapshot.preferences.records
        or attempt(lambda: any(name != USER for name in snapshot.drift.removed)) is True
        or attempt(lambda: MEMORY in snapshot.state.records) is True
        or MEMORY in small_text(snapshot.workspace / ".git" / "index")
        or Ledger(snapshot.kept).knows(MEMORY)
        or any(
            size.raw_chars
            for size in History(snapshot.services.store).sizes(
                Target(snapshot.target.state_dir, snapshot.target.agent)
            )
        )
    )


def is_new(snapshot: AgentSnapshot) -> bool:
    """Whether the agent never had a memory. Without OpenClaw's starter files, it was emptied."""
    is_fresh = snapshot.memory.kind is FileKind.ABSENT and RULES in snapshot.listing
    return is_fresh and _has_only_first_notes(snapshot) and not _once_had_memory(snapshot)
