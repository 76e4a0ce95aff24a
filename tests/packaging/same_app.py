"""What every installed copy must do, whichever way it was installed."""

import json
import subprocess

from tests.support.homes import Home, durable_folder, write
from tools import ROOT

BARE_PATH = "/usr/bin:/bin"


def launcher_environment(home, **more):
    return {
        "HOME": str(home),
        "PATH": BARE_PATH,
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        **more,
    }


def assert_diagnoses(program):
    with durable_folder() as folder:
        write(Home(folder).workspace / "MEMORY.md", "- Ein Satz über das Studio.\n" * 2000)
        command = [program, "check", "--json"]
        done = subprocess.run(
            command, env=launcher_environment(folder), cwd=folder, capture_output=True, text=True
        )
    assert (done.returncode, done.stderr) == (2, ""), done.stdout + done.stderr
    assert json.loads(done.stdout)["verdict"] == "BOOTSTRAP_TRUNCATED"


def assert_has_all_resources(package):
    for name in ("resources", "icons", "docs/user", "docs/images"):
        wanted = _files(ROOT / name)
        assert wanted
        assert _files(package / name) == wanted


def _files(folder):
    visible = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in visible}
