"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """As `functools.cached_property`, whose one lock per class on Python 3.11 lets one agent stall all."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, owner: object, kind: type | None = None) -> T:
        value = vars(owner)[self._compute.__name__] = self._compute(owner)
        return value
