import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.packaging.same_app import assert_diagnoses, assert_has_all_resources
from tests.support.cache import OUTER_ENVIRONMENT
from tools import ROOT, lockfile

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packaging")]

FIND_PACKAGE = "import memlight.ui.app, memlight.bundled as b; print(b.RESOURCES.parent)"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=OUTER_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """One environment for both tests, so that Qt is installed once."""
    folder = tmp_path_factory.mktemp("elsewhere")
    venv.create(folder / "venv", symlinks=True)
    versions = (pin.line.partition("\\")[0] for pin in lockfile.read())
    (folder / "versions.txt").write_text("\n".join(versions))
    return folder


def from_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def from_git(folder):
    """A repository of its own, so that uncommitted work is tested too."""
    for name in ("docs", "gui", "icons", "resources"):
        shutil.copytree(ROOT / name, folder / name)
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        run(*git, *command, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_it_runs_outside_the_checkout(source, place, tmp_path):
    python = place / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "uninstall", "--yes", "memlight", cwd=place)
    run(*pip, "install", "--no-compile", "--constraint", "versions.txt", source(tmp_path), cwd=place)
    shutil.rmtree(tmp_path)

    package = Path(run(python, "-c", FIND_PACKAGE, cwd=place))
    assert package.is_relative_to(place)
    assert_has_all_resources(package)
    (about,) = package.parent.glob("memlight-*.dist-info")
    assert "License-Expression: MIT" in (about / "METADATA").read_text()
    assert "The Memlight authors" in (about / "licenses/LICENSE").read_text()
    assert_diagnoses(place / "venv/bin/memlight")
