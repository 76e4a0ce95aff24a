"""Letting Memlight ask OpenClaw by itself, and that asking."""

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.target import Target


class AutoCheckTerms(Struct, frozen=True):
    is_on: bool
    sentences: tuple[str, ...]  # all that the owner agrees to


class ShowAutoCheckTerms(Request[AutoCheckTerms], frozen=True):
    target: Target


class AllowAutoCheck(Request[None], frozen=True):
    """The owner's answer to the terms. Either answer ends the offer."""

    target: Target
    on: bool


class RunAutoCheck(Request[None], frozen=True):
    """It asks only with consent, and only when that is due. The next free check shows the result."""

    target: Target

    takes_long = True
