"""What each of the project's commands needs, and the program that gets it."""

import subprocess
import sys
from typing import NamedTuple

from tools import SetupError, environment, lockfile, system


class Needs(NamedTuple):
    groups: set[str]
    packages: dict[str, str]


PURPOSES = {
    "command": Needs({lockfile.APP}, {}),
    "window": Needs({lockfile.APP}, system.WINDOW),
    "lock": Needs({"lock"}, {}),
    "build": Needs({lockfile.APP, "release"}, system.WINDOW | system.BUILD),
    "fast-tests": Needs({lockfile.APP, "dev"}, system.WINDOW | system.TESTS),
    "tests": Needs(
        {lockfile.APP, "dev", "release"},
        system.WINDOW | system.TESTS | system.BUILD | system.INSTALLER_TESTS | system.MACHINE_TESTS,
    ),
    "benchmark": Needs(
        {lockfile.APP, "dev", "benchmark"},
        system.WINDOW | system.TESTS | system.ENGINES | system.MACHINE_TESTS,
    ),
    "bare-root": Needs({lockfile.APP, "dev"}, system.WINDOW | system.BARE_ROOT),
}


def main(purpose: str) -> None:
    needs = PURPOSES[purpose]
    try:
        system.provide(system.DOWNLOADS | needs.packages)
        environment.provide(needs.groups)
    except (SetupError, subprocess.CalledProcessError) as error:
        sys.exit(f"Set-up stopped: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
