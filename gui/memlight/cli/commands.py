"""The function of each command."""

from memlight.cli import chats, checking, repairing, reviewing, tracing

COMMANDS = {
    "check": checking.run_check,
    "verify": checking.run_verify,
    "repair": repairing.run_repair,
    "undo": repairing.run_undo,
    "trace": tracing.run_trace,
    "review": reviewing.run_review,
    "chats": chats.run_chats,
}
