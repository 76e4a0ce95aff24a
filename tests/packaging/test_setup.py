import functools
import hashlib
import os
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.support.homes import write
from tools import ROOT, SetupError, environment, lockfile, system

WHEEL = "pip-1.0-py3-none-any.whl"
MISSING = {"libmissing1": "libmemlight-missing.so.1", "coreutils": "present"}


@pytest.fixture
def index(tmp_path, monkeypatch):
    digest = hashlib.sha256(b"genuine").hexdigest()
    lock = f"pip==1.0 \\\n    --hash=sha256:{digest}\n    # via memlight (pyproject.toml:setup)\n"
    monkeypatch.setattr(lockfile, "PATH", write(tmp_path / "requirements.lock", lock))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    write(tmp_path / "simple/pip/index.html", f'<a href="../../files/{WHEEL}#sha256=0">{WHEEL}</a>')
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/simple"
        server.shutdown()


def test_pip_is_downloaded_without_pip(index, tmp_path):
    write(tmp_path / "files" / WHEEL, "genuine")
    assert environment.download_pip(index, tmp_path).read_text() == "genuine"


def test_a_damaged_pip_is_refused(index, tmp_path):
    write(tmp_path / "files" / WHEEL, "cut short")
    with pytest.raises(SetupError, match="does not match its hash"):
        environment.download_pip(index, tmp_path)
    assert not (tmp_path / WHEEL).exists()


def test_an_index_without_the_locked_pip_is_named_as_the_cause(index, tmp_path):
    write(tmp_path / "simple/pip/index.html", "")
    with pytest.raises(SetupError, match="does not offer"):
        environment.download_pip(index, tmp_path)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An ordinary user on Linux, whose PATH holds only the scripts that a test adds."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(system, "_on_linux", lambda: True)

    def add(name, script="true"):
        write(tmp_path / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    add("present")
    return add


def test_without_apt_the_missing_libraries_are_named(programs):
    with pytest.raises(SetupError, match=r"try again: libmemlight-missing\.so\.1$"):
        system.provide(MISSING)


def test_when_sudo_refuses_the_command_for_an_administrator_is_given(programs):
    programs("apt-get")
    programs("sudo", "exit 1")
    with pytest.raises(SetupError, match=r"apt-get install .* libmissing1$"):
        system.provide(MISSING)


def test_with_sudo_only_what_is_missing_is_installed(programs, tmp_path):
    programs("apt-get")
    programs("sudo", f"echo \"$*\" >> '{tmp_path}/asked'")
    system.provide(MISSING)
    install = (tmp_path / "asked").read_text().splitlines()[-1].split()
    assert {"install", "libmissing1"} <= set(install)
    assert "coreutils" not in install


def test_without_a_new_enough_python_run_says_so(tmp_path):
    (tmp_path / "dirname").symlink_to("/usr/bin/dirname")
    done = subprocess.run([ROOT / "run"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Python 3.11 or newer" in done.stderr
