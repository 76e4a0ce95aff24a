"""Files of variables, each beside the program that really reads it, and the gateway's service."""

import plistlib
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.openclaw.discovery.variables import read_env_file, read_shell_file, read_systemd_file
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.model.work import Job
from tests.support.homes import write
from tests.support.openclaw import on_disk

VALUES = st.text("ab #'\"`\\$=;\né")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("WS=`/my path`", "/my path"),
        ("export WS = '/a # b' # c", "/a # b"),
        ("WS: /a", "/a"),
        ("\ufeffWS=/a#b\r\n", "/a"),
        ('WS="a\\nb\\\\c"', "a\nb\\\\c"),
        ('OTHER="one\nWS=inside\n"\nWS=a\nNO="\nWS=inside"', "a"),
        ("WS='a' b", "'a' b"),
        ("WS=$HOME/a", "$HOME/a"),
        ("WS=a\0b", "a"),
        ("WS=first\rWS=last", "last"),
    ],
)
def test_dotenv(tmp_path, text, value):
    assert read_env_file(write(tmp_path / ".env", text))["WS"] == value


@given(VALUES)
def test_a_value_as_openclaw_writes_it_for_systemd(tmp_path, value):
    escaped = "".join(f"\\{each}" if each in '\\"`$' else each for each in value)
    assert read_systemd_file(write(tmp_path / "env", f'A="{escaped}"\nB=x#y z\n')) == {
        "A": value,
        "B": "x#y z",
    }


@given(VALUES)
def test_a_value_as_openclaw_writes_it_for_launchd(tmp_path, value):
    file = write(tmp_path / "env", "export A='{}' # note\n".format(value.replace("'", "'\\''")))
    printed = subprocess.run(["sh", "-c", '. "$0"; printf %s "$A"', file], capture_output=True, text=True)
    assert read_shell_file(file) == {"A": printed.stdout} == {"A": value}


def test_what_only_a_shell_can_work_out_stays_unfilled(tmp_path):
    file = write(tmp_path / "env", 'A="$HOME/a"\nB=`pwd`\nC="\\$5"\n')
    assert read_shell_file(file) == {"A": "${A}", "B": "${B}", "C": "$5"}


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (["/bin/sh", "/wrapper.sh", "/gateway.env", "{}/node", "index.js", "gateway"], ""),
        (["/bin/zsh", "-lc", "exec '{}/node' index.js gateway"], ""),
        (["/usr/bin/env", "node", "index.js", "gateway"], "{}"),
    ],
)
def test_the_node_of_a_launchd_job_is_used(home, command, path):
    folder = home.folder / "my node"
    write(folder / "node", '#!/bin/sh\necho \'{"node": "the job’s"}\'\n').chmod(0o755)
    write(home.folder / "other/node", "#!/bin/false\n").chmod(0o755)
    home.env["PATH"] += f":{home.folder}/other"
    on_disk.npm_install(home.folder).write_text("#!/usr/bin/env node\n")
    job = {
        "ProgramArguments": [word.format(folder) for word in command],
        "EnvironmentVariables": {"PATH": path.format(folder)},
    }
    write(home.folder / "Library/LaunchAgents/ai.openclaw.gateway.plist", plistlib.dumps(job))
    commands = CommandLine(home.services().agent(home.target()).installation, home.folder, 1)
    assert commands.ask(Job(), "status") == {"node": "the job’s"}
