"""A fact that was looked for, and its way through the layers."""

from pathlib import Path

from msgspec import Struct


class Match(Struct, frozen=True):
    path: str  # relative to the workspace, or to `folder`
    start_line: int
    end_line: int
    text: str
    folder: Path | None = None  # set for another workspace than the one in use
