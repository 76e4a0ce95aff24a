import plistlib
import re
import shlex
import subprocess

import pytest

from memlight.desk import autostart
from memlight.model.work import Refused

AWKWARD = ("/opt/My Apps/mem\"light's $HOME `x` 100% \\ é", "--background")


def test_an_entry_comes_and_goes_and_a_desktop_can_switch_it_off(tmp_path):
    environ = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "settings")}
    entry = tmp_path / "settings/autostart/memlight.desktop"
    assert not autostart.is_enabled(environ, "linux")
    autostart.set_enabled(environ, True, AWKWARD, "linux")
    assert autostart.is_enabled(environ, "linux")
    entry.write_text(entry.read_text() + "Hidden=true\n")
    assert not autostart.is_enabled(environ, "linux")
    for _twice in range(2):
        autostart.set_enabled(environ, False, AWKWARD, "linux")
    assert not entry.exists()


def test_a_desktop_reads_back_the_very_command(tmp_path):
    autostart.set_enabled({"HOME": str(tmp_path)}, True, AWKWARD, "linux")
    value = (tmp_path / ".config/autostart/memlight.desktop").read_text().partition("Exec=")[2]
    line = value.replace("\\\\", "\\").replace("%%", "%")
    assert not re.search(r"(?<!\\)[$`]", line)
    assert tuple(shlex.split(re.sub(r"\\([$`])", r"\1", line))) == AWKWARD


def test_macos_gets_a_launch_agent(tmp_path):
    environ = {"HOME": str(tmp_path)}
    autostart.set_enabled(environ, True, AWKWARD, "darwin")
    (path,) = (tmp_path / "Library/LaunchAgents").iterdir()
    job = plistlib.loads(path.read_bytes())
    assert (tuple(job["ProgramArguments"]), job["RunAtLoad"], job["Label"]) == (AWKWARD, True, path.stem)
    assert autostart.is_enabled(environ, "darwin")


@pytest.mark.parametrize("folder", ["/Volumes/Memlight", "/private/var/folders/x/T/AppTranslocation/1F/d"])
def test_an_app_that_will_not_be_there_at_the_next_login_is_refused(tmp_path, folder):
    command = (f"{folder}/Memlight.app/Contents/MacOS/memlight", "--background")
    with pytest.raises(Refused, match="drag Memlight to Applications"):
        autostart.set_enabled({"HOME": str(tmp_path)}, True, command, "darwin")
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / ".config").write_text("")
    with pytest.raises(Refused, match="autostart"):
        autostart.set_enabled({"HOME": str(tmp_path)}, True, AWKWARD, "linux")


def test_memlight_understands_its_launch_command():
    done = subprocess.run([*autostart.launch_command(), "trace", "--help"], capture_output=True, text=True)
    assert (done.returncode, "WORDS" in done.stdout) == (0, True)
