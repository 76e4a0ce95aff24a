"""Builds Memlight's installers and tries them out."""

import subprocess
from pathlib import Path
from typing import Any

from tools import ROOT

SOURCES = ROOT / "packaging"
LICENCE = ROOT / "LICENSE"
APP_ID = "local.memlight.Memlight"


class BuildError(Exception):
    """Says why the installers would be wrong."""


def run(*command: str | Path, **options: Any) -> str:
    """Returns what the command printed. Its complaints go straight to the terminal."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, **options)
    if done.returncode:
        # Without the arguments, which may hold a password.
        raise BuildError(f"{Path(command[0]).name} ended with status {done.returncode}\n{done.stdout}")
    return str(done.stdout)
