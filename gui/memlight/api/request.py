"""What every request has in common."""

from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from memlight.model.work import Job

R = TypeVar("R")


class Request(Struct, Generic[R], frozen=True):
    """The base of all requests. One is answered with an `R`, or raises `Refused` or `Cancelled`."""

    @property
    def takes_long(self) -> bool:
        """Whether it may wait for OpenClaw, under deadlines of its own, and not only use the disk."""
        return False

    @property
    def shows_secrets(self) -> bool:
        """Whether keys and passwords stay unmasked in its reply."""
        return False


class EngineClient(Protocol):
    def call(self, request: Request[R], job: Job) -> R: ...


class SecretStore(Protocol):
    """The desk's keyring, as far as an engine may know it."""

    def secret(self, name: str) -> str | None: ...
