"""When passages that are gone amount to a loss."""

from collections.abc import Sequence

from memlight.engine.ledger.tables import LOST, Mark, Removal, RemovalKind
from memlight.engine.openclaw.memory.trust import GUARDED

# Below this many bytes in all, it is an ordinary edit.
LEAST_LOST = 200
WINDOW_SECONDS = 30 * 24 * 3600
# Of a file's text, this share must be gone. An agent rewrites its notes more freely.
_SHARE_OF_STARTUP_FILE, _SHARE_OF_NOTE = 0.4, 0.6


def is_large_share(path: str, lost: int, whole: int) -> bool:
    return lost > 0 and lost >= whole * (_SHARE_OF_STARTUP_FILE if path in GUARDED else _SHARE_OF_NOTE)


def _unaccounted(removal: Removal) -> list[Mark]:
    return [mark for mark in removal.marks if mark.fate in LOST and not mark.loss]


def lost_marks(removals: Sequence[Removal], size_now: int) -> list[Mark]:
    """The marks that make a loss, given one file's removals of the last 30 days, newest first.

    The latest removal is measured by itself. An earlier one is measured with all since, if the file has
    never been as full again, so that erosion counts and the turnover of a growing file does not.
    """
    lost: list[Mark] = []
    since_then: list[Mark] = []
    fullest = size_now
    for removal in removals:
        since_then += _unaccounted(removal)
        if removal is removals[0] or removal.size_before > fullest:
            had_then = [mark for mark in since_then if mark.since < removal.look]
            if is_large_share(removal.path, sum(mark.size for mark in had_then), removal.size_before):
                lost = list(since_then)
        fullest = max(fullest, removal.size_before)
    return lost or [mark for mark in since_then if mark.fate is RemovalKind.DREAMING and mark.size]
