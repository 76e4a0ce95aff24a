"""The function of each command."""

from memlight.cli import changes, chats, checks, repairs, review, traces

COMMANDS = {
    "check": checks.run_check,
    "verify": checks.run_verify,
    "repair": repairs.run_repair,
    "undo": repairs.run_undo,
    "trace": traces.run_trace,
    "review": review.run_review,
    "recall": checks.run_recall,
    "changes": changes.run_changes,
    "chats": chats.run_chats,
}
