"""Runs PyInstaller, and proves that the result can import everything that the source imports."""

import os
import shutil
import sys
from pathlib import Path

from installers import SOURCES, contents, run


def freeze(work: Path, engines: Path) -> Path:
    """Returns the folder that holds the program."""
    places = ["--distpath", str(work / "frozen"), "--workpath", str(work / "steps")]
    command = [sys.executable, "-P", "-m", "PyInstaller", "--log-level", "WARN", *places]
    variables = {"PYINSTALLER_CONFIG_DIR": str(work / "cache"), "MEMLIGHT_ENGINES": str(engines)}
    run(*command, SOURCES / "memlight.spec", env={**os.environ, **variables})
    frozen = work / "frozen" / "memlight"
    if sys.platform == "linux":
        _strip(frozen / "_internal")
    _check_imports(work / "steps" / "memlight" / "check-imports", frozen)
    return frozen


def _strip(libraries: Path) -> None:
    """Qt comes stripped, and stripping breaks the renamed libraries that wheels carry in `*.libs`."""
    for path in [*libraries.glob("libpython*"), *libraries.rglob("*.cpython-*.so")]:
        run("strip", "--strip-unneeded", path)


def _check_imports(checker: Path, frozen: Path) -> None:
    beside_app = Path(shutil.copy(checker, frozen))
    beside_app.chmod(0o755)
    run(beside_app, *contents.modules(sys.platform), env={"HOME": str(frozen.parent)})
    beside_app.unlink()
