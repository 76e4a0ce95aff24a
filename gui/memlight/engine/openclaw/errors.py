from collections.abc import Callable
from typing import ParamSpec, TypeVar

from memlight.model.catalogue import REASONS
from memlight.model.vocabulary import Reason

P = ParamSpec("P")
T = TypeVar("T")


class Unlearned(Exception):
    """Something could not be learned. The message is for this machine only: it may quote OpenClaw."""

    def __init__(self, reason: Reason, message: str = "") -> None:
        super().__init__(message)
        self.reason = reason

    @property
    def explanation(self) -> str:
        return f"{REASONS[self.reason].why} {self}".strip()


def attempt(learn: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | Unlearned:
    """Turns what could not be learned into a value, so that the rest goes on."""
    try:
        return learn(*arguments, **options)
    except Unlearned as error:
        return error
