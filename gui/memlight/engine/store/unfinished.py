"""Whether a Memlight that was killed left anything to clear up. Every start asks, so it loads little."""

from memlight.engine.store.journal import Journal
from memlight.engine.store.store import AgentStore
from memlight.files.paths import is_absent


def has_unfinished_work(kept: AgentStore) -> bool:
    left = kept.leftovers.load()
    if left.canary or left.sessions:
        return True
    if is_absent(kept.folder / "journal"):
        return False
    return Journal(kept).needs_recovery()
