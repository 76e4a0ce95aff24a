"""The agent that a request is about."""

from pathlib import Path

from msgspec import Struct

from memlight.model.vocabulary import SessionKind


class Target(Struct, frozen=True):
    """One agent of one profile, seen as one kind of session."""

    state_dir: Path
    agent: str
    session_kind: SessionKind = SessionKind.MAIN
    expected_workspace: Path | None = None
    as_release: str | None = None  # predicts for this release of OpenClaw, and records nothing
