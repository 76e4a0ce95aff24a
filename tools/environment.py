"""Makes .venv from the lock file, on a Python that may have neither pip nor ensurepip."""

import fcntl
import hashlib
import html
import os
import re
import subprocess
import sys
from pathlib import Path

from tools import ROOT, SetupError, lockfile

FOLDER = ROOT / ".venv"
PYTHON = FOLDER / "bin" / "python"


def provide(groups: set[str]) -> None:
    # Two commands started together take turns.
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        current = FOLDER / f"made-from-{_fingerprint()}"
        if not (current.exists() and PYTHON.exists()):
            _create()
            current.touch()
        if missing := groups - set(current.read_text().split()):
            print("Installing Python packages into .venv", file=sys.stderr)
            _install(missing | {"setup"})
            _pip("--no-build-isolation", "--editable", str(ROOT))
            current.write_text(" ".join({*current.read_text().split(), *missing}))


def _fingerprint() -> str:
    """Holds the checkout's path too, because a virtual environment does not survive a move."""
    sources = lockfile.PATH.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(sources + os.fsencode(ROOT)).hexdigest()[:16]


def _create() -> None:
    import venv

    venv.create(FOLDER, clear=True, symlinks=True)
    # ensurepip comes first: a new Python on macOS has no certificates but those inside pip.
    if subprocess.run([PYTHON, "-m", "ensurepip"], capture_output=True, check=False).returncode == 0:
        return
    wheel = download_pip(os.environ.get("PIP_INDEX_URL") or "https://pypi.org/simple", FOLDER)
    subprocess.run([PYTHON, wheel / "pip", "install", "-qq", "--no-index", wheel], check=True)
    wheel.unlink()


def download_pip(index: str, folder: Path) -> Path:
    from urllib.parse import urljoin
    from urllib.request import urlopen

    pin = next(pin for pin in lockfile.read() if pin.name == "pip")
    wheel = folder / f"pip-{pin.version}-py3-none-any.whl"
    try:
        with urlopen(f"{index.rstrip('/')}/pip/", timeout=120) as page:
            link = re.search(rf'href="([^"#]*{re.escape(wheel.name)})', page.read().decode())
            if not link:
                raise SetupError(f"the package index does not offer {wheel.name}")
            address = urljoin(page.url, html.unescape(link[1]))
        with urlopen(address, timeout=120) as download:
            content = download.read()
    except OSError as error:
        raise SetupError(f"pip could not be downloaded: {error}") from error
    if hashlib.sha256(content).hexdigest() not in pin.hashes:
        raise SetupError(f"the downloaded {wheel.name} does not match its hash in {lockfile.PATH.name}")
    wheel.write_bytes(content)
    return wheel


def _install(groups: set[str]) -> None:
    wanted = FOLDER / "wanted.txt"
    wanted.write_text("\n".join(pin.line for pin in lockfile.needed_by(groups)))
    _pip("--require-hashes", "--only-binary", ":all:", "--requirement", str(wanted))
    wanted.unlink()


def _pip(*arguments: str) -> None:
    options = ["-qq", "--no-deps", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([PYTHON, "-m", "pip", "install", *options, *arguments], stdout=sys.stderr, check=True)
