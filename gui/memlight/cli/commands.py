"""The function of each command."""

from argparse import Namespace

from memlight.cli import changes, chats, checks, repairs, review, traces
from memlight.cli.terminal import Terminal


def _with_backups(terminal: Terminal, options: Namespace) -> int:
    from memlight.cli import backups  # no other command needs the zip library

    return (backups.run_backup if options.command == "backup" else backups.run_restore)(terminal, options)


COMMANDS = {
    "check": checks.run_check,
    "verify": checks.run_verify,
    "repair": repairs.run_repair,
    "backup": _with_backups,
    "restore": _with_backups,
    "undo": repairs.run_undo,
    "trace": traces.run_trace,
    "review": review.run_review,
    "recall": checks.run_recall,
    "changes": changes.run_changes,
    "chats": chats.run_chats,
}
