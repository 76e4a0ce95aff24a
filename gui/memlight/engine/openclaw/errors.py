"""The error by which a check says that it could not learn something."""

import errno
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from memlight.model.catalogue import REASONS
from memlight.model.vocabulary import Reason
from memlight.model.work import Refused

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")


class CheckUnavailable(Exception):
    """A check could not learn something. The message may quote OpenClaw, so it stays local."""

    def __init__(self, reason: Reason, message: str = "") -> None:
        super().__init__(message)
        self.reason = reason

    @property
    def explanation(self) -> str:
        return f"{REASONS[self.reason].why} {self}".strip()


def unavailable(error: Exception) -> CheckUnavailable:
    """Turns whatever stopped a step of a check into a reason."""
    if isinstance(error, CheckUnavailable):
        return error
    if isinstance(error, OSError) and error.strerror:
        reason = Reason.DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else Reason.FILE_UNREADABLE
        return CheckUnavailable(
            reason, f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        )
    said = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
    return CheckUnavailable(Reason.CHECK_CRASHED, said)


def attempt(learn: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | CheckUnavailable:
    """Turns what could not be learned into a value, so that the rest goes on."""
    try:
        return learn(*arguments, **options)
    except CheckUnavailable as error:
        return error


def attempt_or(otherwise: U, learn: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | U:
    """Gives `otherwise` for what could not be learned."""
    found = attempt(learn, *arguments, **options)
    return otherwise if isinstance(found, CheckUnavailable) else found
