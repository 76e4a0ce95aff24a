"""Text for a terminal. Names and notes come from users' files, so control characters are made visible."""

import errno
import sys
from contextlib import suppress
from typing import TextIO

from memlight.model.language import _
from memlight.model.visible import one_line, visible


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding
    print(visible(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say(text: str) -> None:
    """Prints a result, and fails if it cannot be delivered."""
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, _("it is closed"))
        _print(text, sys.stdout)
    except OSError as error:
        raise OSError(_("The output could not be written: {cause}.", cause=error.strerror)) from error


def tell(text: str) -> None:
    """Whether or not anybody listens, the work goes on."""
    if sys.stderr:
        with suppress(OSError):
            _print(text, sys.stderr)


def lines(*sentences: str) -> str:
    """Joins lines, each of which stays one line whatever the names in it hold."""
    return "\n".join(map(one_line, sentences))
