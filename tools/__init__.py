"""Set-up shared by the project's commands. Only the standard library may be assumed here."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class SetupError(Exception):
    """Says what is missing and what to do about it."""
