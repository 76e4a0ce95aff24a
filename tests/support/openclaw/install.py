"""Fetches Node and releases of OpenClaw, once, into the cache folder."""

import asyncio
import functools
import shutil
import subprocess
import sys

from memlight.files.private import locked
from tests.support.cache import FOLDER, OUTER_ENVIRONMENT

NEWEST = "2026.9.6"
RELEASES = (NEWEST, "2026.7.35", "2026.7.1-2", "2026.3.24")
NODE = FOLDER / "node" / "bin" / "node"


def _fetch_node():
    import rattler

    async def fetch():
        records = await rattler.solve(
            ["conda-forge"], ["nodejs>=24.16,<25"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, FOLDER / "node", cache_dir=FOLDER / "conda", show_progress=False)

    asyncio.run(fetch())


@functools.cache
def package(release=NEWEST):
    """The folder of OpenClaw's npm package."""
    folder = FOLDER / f"openclaw-{release}"
    with locked(FOLDER / "install.lock"):
        if not (folder / "complete").exists():
            if not NODE.exists():
                # In a process of its own, so that it sees the real home folder and its certificates.
                subprocess.run(
                    [sys.executable, "-m", __spec__.name, "node"], env=OUTER_ENVIRONMENT, check=True
                )
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            (folder / "package.json").write_text("{}")
            path = f"{NODE.parent}:{OUTER_ENVIRONMENT['PATH']}"
            command = [NODE.parent / "npm", "install", "--no-audit", "--no-fund", f"openclaw@{release}"]
            subprocess.run(command, cwd=folder, env={**OUTER_ENVIRONMENT, "PATH": path}, check=True)
            (folder / "complete").touch()
    return folder / "node_modules" / "openclaw"


if __name__ == "__main__":
    if sys.argv[1:] == ["node"]:
        _fetch_node()
    else:
        for name in sys.argv[1:] or RELEASES:
            print(package(name))
