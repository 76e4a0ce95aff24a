"""The owner's own ways to a machine: a jump host, and a key that an ssh-agent holds."""

import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from memlight.api.agents import ListAgents
from memlight.desk.machines import machine
from memlight.desk.machines.causes import FailureKind
from tests.machines.test_ssh import failure
from tests.packaging.screens import running
from tests.support.homes import write
from tests.support.live import eventually
from tests.support.machines.remote import HOST, JUMP, Server, make_key, script

pytestmark = pytest.mark.slow


def test_the_engine_is_sent_through_a_jump_host_which_gets_nothing(server):
    with server.behind_a_jump_host() as jump, server.client() as client:
        assert client.ask(ListAgents()).profiles
        assert (jump.logins(), server.logins()) == (1, 1)
        assert server.sent.exists() and not jump.home.exists()


def test_the_owner_may_take_their_time_over_a_jump_hosts_fingerprint(server, monkeypatch):
    monkeypatch.setattr(machine, "CONNECT_SECONDS", 5)
    server.install_memlight()

    def slowly(question):
        time.sleep(6)
        question.answer("yes")

    with server.behind_a_jump_host(known=False), server.client(ask=slowly) as client:
        assert client.ask(ListAgents()).profiles


def test_trouble_with_the_jump_host_is_not_put_down_to_the_machine(server):
    with server.behind_a_jump_host(known=False) as jump:
        trouble, cause = failure(server)
        assert trouble is FailureKind.SIGN_IN and cause.startswith(f"The jump host of {HOST} is new")

        known = server.known_hosts.read_text()
        write(server.known_hosts, f"{known}{JUMP} {make_key(server.folder / 'earlier_key')}")
        trouble, cause = failure(server, ask=pytest.fail)
        assert trouble is FailureKind.CHANGED_KEY and f"key of the jump host of {HOST} has changed" in cause

        write(server.known_hosts, f"{known}{JUMP} {(jump.folder / 'host_key.pub').read_text()}")
        write(jump.folder / "authorized", "")
        assert failure(server, ask=pytest.fail)[1].startswith(f"The jump host of {HOST} refused the login")

    trouble, cause = failure(server)
    assert trouble is FailureKind.PASSING and cause.startswith(f"The jump host of {HOST} takes no SSH")
    assert server.logins() == 0


def test_nor_is_trouble_with_the_machine_put_down_to_the_jump_host(server):
    with server.behind_a_jump_host():
        write(server.folder / "authorized", "")
        assert failure(server, ask=pytest.fail)[1].startswith(f"{HOST} refused the login")
        server.close()
        assert failure(server)[1].startswith(f"{HOST} takes no SSH connections")


def test_an_agent_signs_in_with_no_question_and_is_not_forwarded(scratch, offline):
    with closing(Server(scratch, offline.home.folder)) as server, tempfile.TemporaryDirectory() as short:
        server.start().lead_to(server.port, "IdentityAgent SSH_AUTH_SOCK", "ForwardAgent yes")
        server.install_memlight()
        script(server.tools / "uname", 'echo "[$SSH_AUTH_SOCK]" >"$HOME/seen"; exec /usr/bin/uname "$@"')
        socket, key = Path(short, "agent"), server.desk / ".ssh/key"
        server.environ["SSH_AUTH_SOCK"] = str(socket)
        own = {"PATH": "/usr/bin:/bin", "HOME": str(server.desk), "SSH_AUTH_SOCK": str(socket)}
        with running(["ssh-agent", "-D", "-a", socket], env=own, stdout=subprocess.DEVNULL):
            eventually(socket.exists)
            subprocess.run(["ssh-add", "-q", key], env=own, check=True)
            key.unlink()
            with server.client() as client:
                assert client.ask(ListAgents()).profiles
            assert (server.home / "seen").read_text() == "[]\n"
        trouble, cause = failure(server)
        assert trouble is FailureKind.SIGN_IN and "needs you to sign in" in cause
