"""Automatic checks, and the consent to them."""

from msgspec import Struct

from memlight.api.request import Request
from memlight.model.target import Target


class AutoCheckTerms(Struct, frozen=True):
    is_on: bool
    sentences: tuple[str, ...]  # all that the owner agrees to


class ShowAutoCheckTerms(Request[AutoCheckTerms], frozen=True):
    target: Target


class AllowAutoCheck(Request[None], frozen=True):
    """Gives or withdraws consent to automatic checks. Either answer ends the offer."""

    target: Target
    on: bool


class RunAutoCheck(Request[None], frozen=True):
    """Runs the automatic check, if it has consent and is due. The next `Check` shows the result."""

    target: Target

    takes_long = True
