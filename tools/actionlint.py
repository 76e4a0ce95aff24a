"""Runs actionlint, which is fetched from conda-forge into .venv the first time."""

import asyncio
import os
import subprocess
import sys

import rattler

from tools import ROOT, environment

FOLDER = environment.FOLDER / "actionlint"


async def fetch() -> None:
    platform = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["actionlint>=1.7,<2"], virtual_packages=platform)
    await rattler.install(records, FOLDER, show_progress=False)


if __name__ == "__main__":
    program = FOLDER / "bin" / "actionlint"
    if not program.exists():
        asyncio.run(fetch())
    path = f"{program.parent}:{os.environ['PATH']}"
    sys.exit(subprocess.run([program], cwd=ROOT, env={**os.environ, "PATH": path}, check=False).returncode)
