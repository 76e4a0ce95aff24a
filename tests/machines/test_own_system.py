"""What takes other users and other disks. The server gets them in a mount namespace, which needs root."""

import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from memlight.api.agents import FindAgent, ListAgents
from memlight.api.repairs import ApplyRepair, BeginRepair
from memlight.desk.machines.causes import FailureKind
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.ssh_prompts import PromptKind
from memlight.model.vocabulary import Action
from tests.machines.test_ssh import failure
from tests.support.homes import Home, write
from tests.support.machines.containers import NAME, Container
from tests.support.machines.remote import HOST, Server

pytestmark = [pytest.mark.slow, pytest.mark.thorough]
SERVICE, PASSWORD = 2001, "slack water"


def give_away(folder):
    subprocess.run(["chown", "-R", f"{SERVICE}:{SERVICE}", folder], check=True)


def owners(folder):
    return {path.lstat().st_uid for path in folder.rglob("*")}


@pytest.fixture
def system():
    """A server with the users `visitor` and `claw`, and the home of `claw`. Root's home is empty."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Server(Path(scratch), Path(scratch, "root"))) as server,
    ):
        folder = server.folder
        folder.chmod(0o755)
        server.home.mkdir()
        service = Home(folder / "claw").configure({"memory": {"search": {"enabled": False}}})
        give_away(service.folder)
        hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True).strip()
        users = {"root": 0, "sshd": 2000, "claw": SERVICE, "visitor": 2002}
        files = {
            "passwd": "".join(f"{n}:x:{uid}:{uid}::{folder / n}:/bin/sh\n" for n, uid in users.items()),
            "shadow": "".join(f"{name}:{hashed}:20000:0:99999:7:::\n" for name in users),
            "sudoers": "root ALL=(ALL) ALL\n",
        }
        for name, text in files.items():
            write(folder / name, text).chmod(0o440 if name == "sudoers" else 0o644)
        server.mounts = [f"mount --bind {folder / name} /etc/{name}" for name in files]
        yield server, service


def start(server, *settings):
    within = ["unshare", "--mount", "sh", "-ec", "; ".join([*server.mounts, 'exec "$@"']), "sh"]
    return server.start(*settings, within=within)


def create_memory(server, machine):
    with server.client(machine) as client:
        client.ask(
            ApplyRepair(
                client.ask(BeginRepair(client.ask(FindAgent()), Action.CREATE_MEMORY)).preview.handle, True
            )
        )


def test_a_service_account_is_reached_through_sudo_and_owns_all_that_is_made(system):
    server, service = system
    create_memory(start(server), Machine(HOST, "claw"))
    assert (service.workspace / "MEMORY.md").exists() and owners(service.folder) == {SERVICE}
    assert not list(server.home.iterdir())
    trouble, cause = failure(server, Machine(f"visitor@{HOST}", "claw"))
    assert trouble is FailureKind.LASTING and "sudo would not switch to the user claw" in cause


def test_root_does_not_work_on_another_users_agent(system):
    server, service = system
    (server.home / ".openclaw").symlink_to(service.state)
    assert "belongs to the user claw" in failure(start(server))[1]
    assert owners(service.folder) == {SERVICE}


def test_a_container_that_starts_as_root_is_entered_as_the_owner_of_the_agent(system):
    server, service = system
    container = Container(server.folder, server.tools, server.tools, "/root", {"/data": service.state})
    container.set(variables={"OPENCLAW_STATE_DIR": "/data"})
    create_memory(start(server), Machine(HOST, "root", NAME))
    assert (service.workspace / "MEMORY.md").exists() and owners(service.folder) == {SERVICE}


def test_a_password_is_asked_for(system):
    server, service = system
    server.home, asked = service.folder, []
    start(server, "PasswordAuthentication yes", "PubkeyAuthentication no")
    with server.client(
        Machine(f"claw@{HOST}"), ask=lambda q: (asked.append(q.wanted), q.answer(PASSWORD))
    ) as client:
        assert client.ask(ListAgents()).profiles
    assert asked == [PromptKind.SECRET]


@pytest.mark.parametrize(
    ("options", "cause"),
    [("size=4m", "is full"), ("size=20m", "is full"), ("noexec", "noexec"), ("ro", "Read-only")],
)
def test_a_disk_that_is_full_or_runs_nothing_is_named(system, options, cause):
    server, _service = system
    server.mounts.append(f"mount -t tmpfs -o {options} none {server.home}")
    trouble, sentence = failure(start(server))
    assert cause in sentence and trouble is FailureKind.LASTING
    assert not list(Path(f"/proc/{server.process.pid}/root{server.sent}").glob("*"))
