import json
import os
import re
import subprocess
from contextlib import closing

import psutil
import pytest

from memlight import __version__
from memlight.api import wire
from memlight.api.agents import ListAgents
from tests.packaging.same_app import assert_diagnoses, assert_has_all_resources, launcher_environment
from tests.packaging.screens import running, wait_for, xvfb
from tests.support.client import has_ended
from tests.support.homes import Home, durable_folder, write
from tests.support.machines.remote import HOST, Server, script

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packaging")]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def unpacked(dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    output("dpkg-deb", "--raw-extract", next(dist.glob(f"memlight_{__version__}_*.deb")), folder / "deb")
    output("tar", "-xf", next(dist.glob(f"memlight-{__version__}-*.tar.gz")), "-C", folder)
    return folder


@pytest.fixture(params=["deb/opt/memlight", "memlight"], ids=["deb", "portable"])
def app(request, unpacked):
    return unpacked / request.param


def test_the_checksums_match(dist):
    (listing,) = dist.glob("SHA256SUMS-linux-*.txt")
    assert output("sha256sum", "--check", "--strict", listing, cwd=dist).count(": OK") == 3


def test_the_menu_entry_and_appstream_data_are_valid(unpacked):
    share = unpacked / "deb/usr/share"
    assert output("desktop-file-validate", share / "applications/memlight.desktop") == ""
    output("appstreamcli", "validate", "--no-net", *share.glob("metainfo/*.xml"))
    assert (share / "icons/hicolor/256x256/apps/memlight.png").read_bytes().startswith(b"\x89PNG")


def test_the_deb_runs_no_scripts_and_owns_only_system_folders(unpacked):
    assert [path.name for path in (unpacked / "deb/DEBIAN").iterdir()] == ["control"]
    assert {path.name for path in (unpacked / "deb").iterdir()} == {"DEBIAN", "opt", "usr"}


def test_it_is_whole_and_diagnoses(app):
    assert [path for path in app.rglob("*") if not path.exists()] == []
    assert_has_all_resources(app / "_internal/memlight")
    assert_diagnoses(app / "memlight")


def test_it_sends_its_own_engine_to_another_machine_and_serves_as_one(unpacked):
    program = unpacked / "deb/opt/memlight/memlight"
    with durable_folder() as folder, closing(Server(folder / "ssh", folder / "home")) as server:
        write(Home(server.home).workspace / "MEMORY.md", "- A fact.\n".encode("utf-16"))
        del server.start().environ["MEMLIGHT_ENGINES"]
        for is_installed in (True, False):
            script(server.tools / "memlight", f'exec {program} "$@"' if is_installed else "exit 64")
            command = [program, "check", "--json", "--host", HOST]
            done = subprocess.run(command, env=server.environ, stdin=subprocess.DEVNULL, capture_output=True)
            assert done.returncode == 2, done.stderr
            assert json.loads(done.stdout)["verdict"] == "UNREADABLE_TEXT"
            assert server.sent.exists() != is_installed
        assert os.access(program.parent / "_internal/memlight/resources/far/askpass", os.X_OK)


def test_commands_and_the_engine_load_no_qt(app):
    with durable_folder() as folder:
        write(Home(folder).workspace / "MEMORY.md", "- A fact.\n")
        environment = launcher_environment(folder, LD_DEBUG="files")
        asked = wire.encode(wire.call_for(1, ListAgents()))
        for word, answer in (("check", b"main: "), ("--engine", b'"agent":"main"')):
            done = subprocess.run([app / "memlight", word], env=environment, input=asked, capture_output=True)
            assert answer in done.stdout
            assert b"libpython" in done.stderr and b"libQt6" not in done.stderr


def test_each_installer_carries_the_licence(app, unpacked):
    licence = (app / "LICENSE").read_text()
    assert licence.startswith("MIT License") and "The Memlight authors" in licence
    assert licence in (unpacked / "deb/usr/share/doc/memlight/copyright").read_text()


def test_qt_is_replaceable_and_the_notices_say_how(app):
    assert (app / "_internal/PySide6/Qt/lib/libQt6Widgets.so.6").is_file()
    assert not list(app.rglob("*Qt6Network*"))
    notices = (app / "THIRD-PARTY-NOTICES.txt").read_text()
    assert "You may replace them" in notices
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    assert {"Python", "cryptography", "msgspec"} <= set(re.findall(r"^=+\n(\S+) \d", notices, re.M))


def test_the_window_opens_and_a_second_launch_ends(app, tmp_path):
    log = tmp_path / "log"
    with xvfb() as screen, log.open("w") as errors:
        environment = launcher_environment(tmp_path, DISPLAY=screen.display, LANG="C.UTF-8")
        with running([app / "memlight"], env=environment, stderr=errors) as first:
            screen.wait_for_window(first)
            output(app / "memlight", env=environment, timeout=120)
            assert len(screen.windows()) == 1
            [engine] = psutil.Process(first.pid).children()
            assert engine.cmdline()[1:] == ["--engine"]
        wait_for("the engine to end", lambda: has_ended(engine.pid))
    assert log.read_text() == ""


@pytest.mark.parametrize("own", [{}, {"LD_LIBRARY_PATH": "/users/own/libraries"}])
def test_a_child_gets_none_of_the_bundles_paths(unpacked, own):
    with durable_folder() as folder:
        write(Home(folder).workspace / "MEMORY.md", "# Memory\n")
        # Off the PATH, as it is for an app started from a launcher.
        write(folder / ".local/bin/openclaw", f"#!/bin/sh\nenv > '{folder}/seen'\nexit 1\n").chmod(0o755)
        command = [unpacked / "memlight/memlight", "check", "--depth", "runtime", "--json"]
        done = subprocess.run(
            command, env=launcher_environment(folder, **own), capture_output=True, text=True
        )
        assert json.loads(done.stdout)["verdict"] != "VERIFIED"
        seen = dict(line.split("=", 1) for line in (folder / "seen").read_text().splitlines())
    assert seen.get("LD_LIBRARY_PATH") == own.get("LD_LIBRARY_PATH")
    assert [name for name in seen if name.startswith(("_PYI", "QT_PLUGIN", "QML"))] == []
    assert [name for name, value in seen.items() if "_internal" in value] == []
