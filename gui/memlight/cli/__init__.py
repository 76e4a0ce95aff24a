"""The command line. A process is the window, an engine or a command, and loads only that."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress

from memlight.cli.output import tell
from memlight.files import crash_log
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.work import Cancelled, Refused

# Monitoring takes 0, 1 and 2 for verdicts, so no mishap may end with one of them.
_COULD_NOT = 3
_INTERRUPTED = 130


def _open_window(*, background: bool = False) -> int:
    from memlight.ui.app import run

    return run(background=background)


def _run(words: list[str]) -> int:
    if not words:
        return _open_window()
    if words in (["--engine"], ["--practice-engine"]):  # the window's own, and no part of the command line
        from memlight.desk.link.in_process import serve

        serve(practice=words != ["--engine"])
    # These two are for a Memlight on another computer.
    if words == ["--engine-build"]:
        from memlight.desk.machines.parts import code

        print(code().name)
        return 0
    if len(words) == 3 and words[0] == "--far-engine":
        from memlight.desk.link.in_process import serve_from_afar

        serve_from_afar(*words[1:])

    from memlight.cli.arguments import parse

    options = parse(words)
    if options.command is None:
        return _open_window(background=options.background)

    from memlight.cli.commands import COMMANDS
    from memlight.cli.terminal import Terminal

    with closing(Terminal(options)) as terminal:
        return COMMANDS[options.command](terminal, options)


def _explain(error: BaseException) -> int:
    if isinstance(error, Cancelled | KeyboardInterrupt):
        tell(_("memlight: cancelled."))
        return _INTERRUPTED
    if isinstance(error, Refused | OSError):
        tell(one_line(f"memlight: {error}"))
    else:
        crash_log.note(error)
        message = _("memlight: this is a fault in Memlight ({kind}). A note of it is in {path}.")
        tell(one_line(message.format(kind=type(error).__name__, path=crash_log.log_path())))
    return _COULD_NOT


def _flush() -> None:
    """Flushes the output, and drops what a closed stream holds, or Python would complain at exit."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except (Exception, KeyboardInterrupt) as error:
        with suppress(Exception):
            return _explain(error)
        return _COULD_NOT
    finally:
        _flush()
