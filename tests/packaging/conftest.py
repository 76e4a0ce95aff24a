import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cache import OUTER_ENVIRONMENT
from tests.support.machines.remote import engines
from tools import ROOT

sys.path.append(str(ROOT / "packaging"))

# Each system can build and open only its own installers.
collect_ignore = (
    ["test_linux_installers.py", "test_podman.py"]
    if sys.platform == "darwin"
    else ["test_macos_installer.py"]
)


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The folder that MEMLIGHT_DIST names, or a quick build with this platform's engine alone."""
    if named := os.environ.get("MEMLIGHT_DIST"):
        return Path(named)
    folder = tmp_path_factory.mktemp("dist")
    environment = {**OUTER_ENVIRONMENT, "PYTHONPATH": f"{ROOT}:{ROOT / 'packaging'}"}
    command = [sys.executable, "-P", "-m", "installers.build", "--quick", "--output", folder]
    command += ["--engines", engines()]
    subprocess.run(command, env=environment, check=True)
    return folder
