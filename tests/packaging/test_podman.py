"""The program from the .deb looks after an agent in a real Podman container, beside its running gateway."""

import json
import subprocess

import pytest

from memlight import __version__
from tests.support import recipes
from tests.support.live import rpc
from tests.support.machines.podman import NAME, UID, podman_for

pytestmark = [pytest.mark.slow, pytest.mark.thorough, pytest.mark.xdist_group("packaging")]
CUT_OUT = "Fact t07l25"


def prompt(agent, name):
    message = {"message": "Hello", "deliver": False, "idempotencyKey": name}
    rpc(agent.home, "agent", sessionKey=f"agent:main:{name}", **message)
    return agent.provider.chats[-1].prompt


def test_check_trace_repair_and_an_undo_in_a_new_container(dist, tmp_path, alone):
    subprocess.run(["dpkg-deb", "-x", *dist.glob(f"memlight_{__version__}_*.deb"), tmp_path], check=True)
    alone.write("MEMORY.md", recipes.long_memory())
    with podman_for(alone.home) as podman:
        desk = {"HOME": str(tmp_path / "desk"), "PATH": f"{podman.programs}:/usr/sbin:/usr/bin"}
        desk["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

        def memlight(*words, code=0):
            command = [tmp_path / "opt/memlight/memlight", *words, "--container", NAME]
            done = subprocess.run(command, env=desk, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            assert done.returncode == code, done.stdout + done.stderr
            return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr

        podman.start()
        settings = alone.home.config_path.read_bytes()
        assert CUT_OUT not in prompt(alone, "before")
        receipt = memlight("check", "--depth=runtime", "--json", code=2)
        startup = receipt["layers"][4]
        assert (startup["state"], startup["confidence"]) == ("BOOTSTRAP_TRUNCATED", "runtime")
        assert memlight("trace", CUT_OUT, "--json", code=2)["matches"][0]["verdict"] == "BOOTSTRAP_TRUNCATED"
        assert memlight("repair", "--action=raise-budget", "--yes", "--json")["outcome"] == "repaired"
        assert CUT_OUT in prompt(alone, "after")
        assert {path.lstat().st_uid for path in alone.home.state.rglob("*")} == {UID}

        podman("stop", "--time=30", NAME)
        assert "is not running" in memlight("check", code=3)
        podman.start()
        memlight("undo", "--yes")
        assert alone.home.config_path.read_bytes() == settings
        assert CUT_OUT not in prompt(alone, "undone")
