"""The command line. Each command imports only what it needs, since a check must start at once."""

import gc
import sys
from collections.abc import Sequence

_COULD_NOT = 3
_INTERRUPTED = 130


def _open_window(*, background: bool = False) -> int:
    from memlight.ui.app import run

    return run(background=background)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words:
        return _open_window()
    if words == ["--scout"]:  # the window's own helper, and no part of the command line
        gc.disable()
        from memlight.ui.scout import report_back

        return report_back()

    from memlight.cli.arguments import parse

    options = parse(words)
    if options.command is None:
        return _open_window(background=options.background)

    # Importing makes many objects and no garbage, so collecting meanwhile, or again at exit, is wasted time.
    gc.disable()
    import signal

    from memlight.cli.printing import tell
    from memlight.engine.services import Services
    from memlight.model.language import _
    from memlight.model.work import Cancelled, Job, Refused

    job = Job(tell if sys.stderr and sys.stderr.isatty() else None)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, frame: job.cancel())
    if options.command in ("repair", "undo"):
        from memlight.cli.repairing import COMMANDS
    elif options.command == "trace":
        from memlight.cli.tracing import COMMANDS
    else:
        from memlight.cli.checking import COMMANDS
    gc.freeze()
    gc.enable()
    try:
        return COMMANDS[options.command](Services.for_this_user(), options, job)
    except (Refused, OSError) as cause:
        tell(f"memlight: {cause}")
        return _COULD_NOT
    except Cancelled:
        tell(_("memlight: cancelled."))
        return _INTERRUPTED
