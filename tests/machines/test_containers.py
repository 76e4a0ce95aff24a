"""A container here and behind ssh: a stand-in for Docker, over a real root of its own."""

import shutil
import subprocess

import pytest

from memlight.api.agents import FindAgent, ListAgents
from memlight.api.machines import LeaveMachine
from memlight.api.repairs import ApplyRepair, ApplyUndo, BeginRepair, BeginUndo
from memlight.desk.machines.causes import FailureKind
from memlight.desk.machines.engine_start import nearby
from memlight.desk.machines.machine import Machine
from memlight.model.vocabulary import Depth, Reason, State
from memlight.model.work import Job
from tests.machines.test_ssh import failure
from tests.support.homes import MEMORY, Home, write
from tests.support.live import LiveAgent, told, tree
from tests.support.machines.containers import NAME, Container
from tests.support.machines.remote import HOST, script
from tests.support.openclaw import install
from tests.support.openclaw.older import EARLY

pytestmark = pytest.mark.slow


def test_a_repair_can_be_undone_after_the_container_was_replaced(scratch, server, home):
    garbled = write(home.workspace / "MEMORY.md", MEMORY.encode("utf-16")).read_bytes()
    home.configure({"agents": {"entries": None, "ownership": None}, "memory": {"search": {"enabled": False}}})
    home.configure({"agents": {"defaults": {"workspace": "/home/node/.openclaw/workspace"}}})
    before = tree(home.state)
    mounts = {"/home/node/.openclaw": home.state}
    container = Container(scratch, server.desk / "bin", server.tools, "/home/node", mounts, "podman")
    with server.client(Machine(container=NAME)) as client:
        target = client.ask(FindAgent())
        assert str(target.state_dir) == "/home/node/.openclaw"
        client.ask(ApplyRepair(client.ask(BeginRepair(target)).preview.handle, vouched=True))
    assert (home.workspace / "MEMORY.md").read_text() == MEMORY
    container.replace()
    container.set(read_only=True)  # so the engine, too, goes on the mount
    with server.client(Machine(container=NAME)) as client:
        client.ask(ApplyUndo(client.ask(BeginUndo(target)).preview.handle, vouched=True))
        assert (home.workspace / "MEMORY.md").read_bytes() == garbled
        assert list(home.state.glob("memlight/engines/python-*"))
        client.ask(LeaveMachine(program=True, history=True))
    assert tree(home.state) == before and not (home.state / "memlight").exists()


@pytest.mark.openclaw
@pytest.mark.parametrize("release", [install.NEWEST, pytest.param(EARLY, marks=pytest.mark.thorough)])
def test_the_mount_of_a_stopped_container_is_told_from_a_copy_of_it(scratch, release):
    mounted, state = Home(scratch / "host", release=release), "/data/claw"
    write(mounted.workspace / "MEMORY.md", MEMORY)
    mounted.configure({"agents": {"defaults": {"workspace": f"{state}/workspace"}}, "logging": None})
    mounts = {
        state: mounted.state,
        "/node": install.NODE.parents[1],
        "/app": install.package(release).parents[1],
    }
    (scratch / "bin").mkdir()
    container = Container(scratch, scratch / "bin", "/usr/bin", "/home/claw", mounts)
    container.set(variables={"OPENCLAW_STATE_DIR": state, "OPENCLAW_NO_AUTO_UPDATE": "1"})
    openclaw = ["/node/bin/node", "/app/node_modules/openclaw/openclaw.mjs", "agents", "list"]
    subprocess.run(["sh", scratch / "bin/docker", "exec", "--", NAME, *openclaw], check=True)
    copied = Home(scratch / "copy", release=release)
    shutil.copytree(mounted.state, copied.state, dirs_exist_ok=True)
    here, copy = (LiveAgent(home, with_memory=False).check(Depth.FILES) for home in (mounted, copied))
    assert [finding.reason for finding in here.diagnosis.findings] == [Reason.RUNS_ELSEWHERE] * 8
    assert f"{state}/workspace, a folder inside" in told(here)
    assert copy.diagnosis.verdict is State.WRONG_WORKSPACE


def test_running_containers_of_openclaw_are_offered_and_nothing_is_sent_for_that(server, container):
    found = nearby(Machine(HOST), server.environ, Job(), None)
    assert [machine for machine in found if machine.container] == [Machine(HOST, container=NAME)]
    assert not server.sent.exists()


def test_on_a_mac_docker_is_found_where_its_installer_puts_it(server, container):
    (server.home / ".docker/bin").mkdir(parents=True)
    (server.tools / "docker").rename(server.home / ".docker/bin/docker")
    script(server.tools / "uname", "echo Darwin")
    assert Machine(HOST, container=NAME) in nearby(Machine(HOST), server.environ, Job(), None)


def test_a_container_that_is_stopped_absent_or_out_of_reach_is_named(server, container):
    machine = Machine(HOST, container=NAME)
    container.set(running=False)
    assert failure(server, machine) == (FailureKind.PASSING, f"The container {NAME} is not running.")
    assert "The container other was not found" in failure(server, Machine(HOST, container="other"))[1]
    script(server.tools / "docker", "echo 'permission denied while trying to connect' >&2; exit 1")
    assert "may not use Docker" in failure(server, machine)[1]
    for tool in ("docker", "podman"):
        (server.tools / tool).unlink()
    assert "Neither Docker nor Podman" in failure(server, machine)[1]


def test_a_stopped_container_is_reached_once_it_runs_again(server, container):
    container.set(running=False)
    with server.client(Machine(HOST, container=NAME)) as client:
        client.link.send(ListAgents())
        assert "not running" in client.receive().cause
        container.set(running=True)
        assert client.ask(ListAgents()).profiles
