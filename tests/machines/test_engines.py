"""The engines that the installers carry."""

import ast
import io
import json
import os
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest
from dulwich import porcelain

from memlight.api.checks import Check
from memlight.desk.machines import parts
from memlight.model.vocabulary import State
from tests.scenarios.edits.test_losses import in_git
from tests.scenarios.edits.test_review import KEY
from tests.support import recipes
from tests.support.homes import MEMORY
from tests.support.machines.remote import HOST, PLATFORM, Server, engines, script
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat
from tools import ROOT

sys.path.append(str(ROOT / "packaging"))
pytestmark = pytest.mark.slow
ARM = ["/usr/bin/qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def unpacked(platform, folder):
    """As on the far side."""
    carried = parts.carried(engines(platform), platform)
    for part in carried:
        with tarfile.open(fileobj=io.BytesIO(part.pack())) as archive:
            archive.extractall(folder / part.name, filter="data")
    return [folder / part.name for part in carried]


def assert_imports_all(runner, python, libraries, code):
    from installers import contents

    sources = parts.engine_sources()
    names = {name for path in sources for name in contents.imports(ast.parse(path.read_bytes()))}
    for path in sources:
        names.add(".".join(path.relative_to(parts.PACKAGE.parent).with_suffix("").parts))
    program = "import sys; sys.path += sys.argv[1:3]; [__import__(name) for name in sys.argv[3:]]"
    command = [*runner, python / "bin/python", "-I", "-B", "-c", program, libraries, code, *sorted(names)]
    done = subprocess.run(command, env={}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_it_has_all_that_the_engine_imports_and_neither_qt_nor_a_keyring(tmp_path):
    python, libraries, code = unpacked(PLATFORM, tmp_path)
    assert_imports_all([], python, libraries, code)
    assert not {"PySide6", "keyring", "secretstorage"} & set(os.listdir(libraries))


def test_it_traces_through_files_chats_and_git_and_reviews_as_the_engine_here_does(scratch, home):
    agent = on_disk.healthy(home.folder)
    agent.write("MEMORY.md", f"{MEMORY}- The roofer wants his money by May.\n")
    in_git(agent)
    porcelain.repack(str(agent.workspace))
    agent.write("MEMORY.md", MEMORY)
    agent.write("memory/keys.md", f"The roofer’s key is {KEY}.\n")
    Chat(agent).says("Remember: the roofer is Ilse Brandt.").answers().store("reset")
    with closing(Server(scratch, home.folder)) as server:
        server.start()
        for words, parts_of_it in (
            (["trace", "roofer"], ["matches", "said", "lost"]),
            (["review"], ["findings"]),
        ):
            words += ["--json", "--agent", agent.target.agent]
            done = server.memlight(*words, "--host", HOST)
            assert not done.stderr
            there = json.loads(done.stdout)
            assert all(there[part] for part in parts_of_it)
            assert there == json.loads(server.memlight(*words, env=agent.home.env).stdout)


@pytest.mark.thorough
def test_the_arm_engine_passes_a_check_under_emulation(offline, server):
    python, libraries, code = unpacked("linux-arm64", server.sent)
    assert_imports_all(ARM, python, libraries, code)
    program = (python / "bin/python").rename(python / "bin/emulated")
    assert program.read_bytes()[18:20] == (183).to_bytes(2, "little")  # ELF's number for 64-bit ARM
    script(python / "bin/python", f'exec {" ".join(ARM)} {program} "$@"')
    script(server.tools / "uname", '[ "$1" = -s ] && echo Linux || echo aarch64')
    server.environ["MEMLIGHT_ENGINES"] = str(engines("linux-arm64"))
    recipes.truncated(offline)
    with server.client() as client:
        assert client.ask(Check(offline.target)).diagnosis.verdict is State.BOOTSTRAP_TRUNCATED
