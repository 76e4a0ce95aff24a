"""How lights look, as plain values. No Qt."""

from enum import StrEnum
from typing import NamedTuple


class Shape(StrEnum):
    """A status shape, named as its file in icons/status. A prediction is an outline."""

    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    PASS_PREDICTED = "pass-predicted"
    WARN_PREDICTED = "warn-predicted"
    FAIL_PREDICTED = "fail-predicted"
    WAITING = "waiting"
    UNKNOWN = "unknown"
    NOT_IN_USE = "not-in-use"


class Verdict(NamedTuple):
    shape: Shape
    word: str
    sentence: str
    explanation: str
    rank: int  # its place in the order of lights


class LightLook(NamedTuple):
    shape: Shape
    title: str
    word: str
    sentence: str
    source: str = ""
    troubled: bool = False
