"""What a check concludes. Nothing here can hold a user's text, path or name."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from memlight.model.vocabulary import Confidence, Depth, Layer, Light, Reason, Route, SessionKind, State


class OpaqueId(Struct, frozen=True):
    """A random number that stands for a folder, file or record on this machine."""

    number: int

    def __str__(self) -> str:
        return f"{self.number:016x}"


class Anchor(Struct, frozen=True):
    file: OpaqueId
    start_line: int
    end_line: int


Fact = bool | int | StrEnum | datetime | OpaqueId | Anchor | None
if TYPE_CHECKING:
    Facts = Mapping[str, Fact]
else:
    # JSON does not tell a code from a time, so a decoder needs a type of its own to stop at.
    Facts = type("Facts", (dict,), {})


class Finding(Struct, frozen=True):
    layer: Layer
    light: Light
    state: State
    confidence: Confidence
    checked_at: datetime
    reason: Reason | None = None
    facts: Facts = {}

    @property
    def starts_without_memory(self) -> bool:
        """Whether it says that the kind of session being checked rightly gets no MEMORY.md."""
        searches = self.state is State.SEARCHABLE_IN_GROUPS and not self.facts.get("privateSession", True)
        return searches or self.state is State.SCOPE_EXCLUDED

    @property
    def is_too_early(self) -> bool:
        """Whether it is not in use only because the agent is new, or nothing is tracked yet."""
        is_new = self.state is State.NOT_STARTED or bool(self.facts.get("nothingYet"))
        return (is_new or self.layer is Layer.WRITE) and self.light is Light.NOT_APPLICABLE


class RecordFindings(Struct, frozen=True):
    """One tracked record's own row of lights: Write, Startup, Index, Search and Decision."""

    record: OpaqueId
    findings: tuple[Finding, ...]


_LAST_LAYER = {Depth.FILES: Layer.INDEX, Depth.RUNTIME: Layer.SEARCH, Depth.SESSION: Layer.DECISION}
# The one order of lights. Not knowing outranks a warning, since it may hide a failure, unless nobody has
# tried to know yet: that is None.
_WORST_FIRST = (Light.FAIL, Light.UNKNOWN, Light.WARN, None, Light.PASS, Light.NOT_APPLICABLE)


def rank(light: Light, *, calm: bool = False) -> int:
    """Orders lights, worst first. `calm` is for an unknown that only waits for its check."""
    return _WORST_FIRST.index(None if calm and light is Light.UNKNOWN else light)


def worst(lights: Iterable[Light]) -> Light:
    """The worst of these lights, or unknown if there are none."""
    return min(lights, key=rank, default=Light.UNKNOWN)


class Diagnosis(Struct, frozen=True):
    findings: tuple[Finding, ...]
    depth: Depth
    checked_at: datetime
    session_kind: SessionKind = SessionKind.MAIN
    route: Route | None = None
    release: tuple[int, ...] | None = None
    workspace: OpaqueId | None = None
    records: tuple[RecordFindings, ...] = ()
    # A plain digest of the files and config that were seen: it leaves the machine only under the HMAC key.
    snapshot: bytes = b""
    model_calls: int = 0
    tokens: int = 0
    is_forecast: bool = False  # `release` is not the one that is installed

    def __getitem__(self, layer: Layer) -> Finding:
        return next(finding for finding in self.findings if finding.layer is layer)

    def first(self, light: Light) -> Finding | None:
        return next((finding for finding in self.findings if finding.light is light), None)

    @property
    def leading_failure(self) -> Finding | None:
        """The failure to deal with first. A leak makes nothing forgotten, so a later one leads."""
        failures = [finding for finding in self.findings if finding.light is Light.FAIL]
        return min(failures, key=lambda finding: finding.state is State.SCOPE_LEAK, default=None)

    @property
    def verdict(self) -> State:
        if failure := self.first(Light.FAIL):
            return failure.state
        if self[Layer.SCOPE].starts_without_memory:
            return State.SCOPE_EXCLUDED
        unknown = self.first(Light.UNKNOWN)
        return unknown.state if unknown else State.VERIFIED

    @property
    def light(self) -> Light:
        """The overall light: never green while any layer is unknown."""
        return worst(finding.light for finding in self.findings)

    @property
    def covered(self) -> tuple[Finding, ...]:
        """The findings for the layers that this depth can speak for."""
        return self.findings[: list(Layer).index(_LAST_LAYER[self.depth]) + 1]
