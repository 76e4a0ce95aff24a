"""Signing in to a real sshd, and getting an engine to run behind it."""

import json
import os
import shutil
import subprocess
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from memlight.api.agents import ListAgents, WatchAgents
from memlight.api.checks import Check
from memlight.api.events import AgentChanged
from memlight.api.machines import LeaveMachine
from memlight.desk.machines import parts, shell
from memlight.desk.machines.causes import FailureKind, sign_in_banner
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.ssh_prompts import PromptKind
from memlight.model.work import Job
from tests.support import recipes
from tests.support.client import LostEngine
from tests.support.homes import write
from tests.support.live import tree
from tests.support.machines.remote import HOST, PASSPHRASE, PLATFORM, Server, engines, make_key, script
from tests.support.openclaw.chats import Chat

pytestmark = pytest.mark.slow


def failure(server, machine=None, **options):
    with server.client(machine, **options) as client, pytest.raises(LostEngine) as lost:
        client.ask(ListAgents())
    return client.link.failure.trouble, str(lost.value)


def test_the_engine_is_sent_once_watches_and_is_removed_with_all_that_it_kept(offline, server):
    write(server.home / ".bashrc", "printf 'Welcome, with no end of line'\n")
    server.lead_to(server.port, "RemoteCommand exit 1", "RequestTTY force")
    before = tree(server.home)
    with server.client() as client:
        assert client.ask(Check(offline.target)).target == offline.target
    sent = {path.name for path in server.sent.iterdir()}
    assert sorted(name.partition("-")[0] for name in sent) == ["code", "libraries", "python"]
    unused = write(server.sent / "code-of-last-year/memlight/__init__.py", "").parent.parent
    os.utime(unused, (0, 0))
    script(server.tools / "head", "exit 1")  # nothing more can be received
    with server.client() as client:
        client.ask(WatchAgents((offline.target,)))
        write(offline.memory, before[str(offline.memory.relative_to(server.home))])
        assert client.receive() == AgentChanged(offline.target)
        assert {path.name for path in server.sent.iterdir()} == sent
        client.ask(LeaveMachine(program=True, history=True))
    assert tree(server.home) == before | dict.fromkeys((".cache", ".local", ".local/share"), False)


def test_the_same_memlight_is_used_if_it_is_there_and_another_is_not(server):
    server.environ["MEMLIGHT_ENGINES"] = str(server.folder / "none")
    server.install_memlight()
    with server.client() as client:
        assert client.ask(ListAgents()).profiles
        client.ask(LeaveMachine(program=True, history=False))
    assert not server.sent.exists() and parts.PACKAGE.exists()
    script(server.tools / "memlight", "echo code-of-another-build")
    trouble, cause = failure(server)
    assert trouble is FailureKind.LASTING and "Install the same Memlight" in cause and "installers" in cause


def test_a_fingerprint_and_a_passphrase_are_asked_only_while_the_owner_attends(scratch, offline):
    with closing(Server(scratch, offline.home.folder, passphrase=PASSPHRASE, known=False)) as server:
        server.start().install_memlight()
        assert failure(server) == (
            FailureKind.SIGN_IN,
            f"{HOST} is new to this computer. Connect, and confirm its fingerprint.",
        )
        asked, answers = [], iter(["yes", "a slip", PASSPHRASE])
        with server.client(
            ask=lambda question: (asked.append(question), question.answer(next(answers)))
        ) as client:
            assert client.ask(ListAgents()).profiles
        assert [question.wanted for question in asked] == [
            PromptKind.TRUST,
            PromptKind.PASSPHRASE,
            PromptKind.PASSPHRASE,
        ]
        listed = subprocess.run(["ssh-keygen", "-lf", scratch / "host_key"], capture_output=True, text=True)
        assert asked[0].fingerprint == listed.stdout.split()[1]
        trouble, cause = failure(server)
        assert trouble is FailureKind.SIGN_IN and "needs you to sign in" in cause
        assert "refused the login" in failure(server, ask=lambda question: question.answer("wrong"))[1]


def test_a_question_that_is_refused_ends_the_login(scratch, offline):
    with (
        closing(Server(scratch, offline.home.folder, known=False)) as server,
        server.start().client() as client,
    ):
        client.link.attend(job := Job(), lambda question: job.cancel())
        with pytest.raises(LostEngine, match="not connected"):
            client.ask(ListAgents())
        assert (server.known_hosts.read_text(), server.logins()) == ("", 0)


def test_a_changed_host_key_stops_everything_whatever_the_config_allows(server):
    write(server.known_hosts, f"{HOST} {make_key(server.folder / 'earlier_key')}")
    server.lead_to(server.port, "StrictHostKeyChecking no", "LogLevel QUIET")
    with server.client(ask=pytest.fail) as client:
        for _again in range(3):
            with pytest.raises(LostEngine, match=f"posing as it.*line 1 of {server.known_hosts}"):
                client.ask(ListAgents())
    assert client.link.failure.trouble is FailureKind.CHANGED_KEY
    assert server.logins() == 0 and server.final_log().count("[preauth]") == 1


def test_a_machine_that_is_off_or_silent_may_come_back(server, monkeypatch):
    script(server.tools / "sh", "exec /bin/sleep 5")
    monkeypatch.setattr(shell, "SILENT_SECONDS", 0.5)
    assert failure(server) == (FailureKind.PASSING, f"{HOST} does not answer. It may be asleep or offline.")
    monkeypatch.undo()
    server.close()
    trouble, cause = failure(server)
    assert trouble is FailureKind.PASSING and "takes no SSH connections" in cause


@pytest.mark.parametrize(
    ("tool", "text", "cause"),
    [
        ("uname", '[ "$1" = -s ] && echo Linux || echo armv7l', "cannot run on harbour (Linux armv7l)"),
        ("uname", '[ "$1" = -s ] && echo FreeBSD || echo x86_64', "cannot run on harbour (FreeBSD x86_64)"),
        ("getconf", "echo 32", "64-bit"),
        ("sh", "exec /bin/cat /dev/zero", "prints far too much"),
        ("sh", "echo This account is not available. >&2", "It said: “This account is not available”"),
        ("head", '/usr/bin/head "$@" | /usr/bin/tr a b', "did not arrive whole"),
        (
            "head",
            "echo 'head: error writing: No space left on device' >&2; exit 1",
            "disk of harbour is full",
        ),
    ],
)
def test_what_keeps_the_engine_from_a_machine_is_named_and_nothing_stays(server, tool, text, cause):
    script(server.tools / tool, text)
    assert cause in failure(server)[1]
    assert not list(server.sent.glob("*"))


def test_a_banner_with_a_link_is_shown_while_the_login_waits(scratch, offline, monkeypatch):
    banner = write(scratch / "banner", "# To authenticate, visit: https://login.example.org/a/1f\n")
    with closing(Server(scratch, offline.home.folder)) as server:
        server.start(f"Banner {banner}").install_memlight()
        script(
            server.tools / "sh", f'until [ -e {scratch}/done ]; do /bin/sleep 0.1; done; exec /bin/sh "$@"'
        )
        with monkeypatch.context() as patch:
            patch.setattr(shell, "SILENT_SECONDS", 8)
            trouble, cause = failure(server)
        assert trouble is FailureKind.SIGN_IN and "https://login.example.org/a/1f" in cause
        asked = []
        with server.client(ask=lambda each: (asked.append(each), write(scratch / "done", ""))) as client:
            assert client.ask(ListAgents()).profiles
    assert [(each.wanted, each.prompt) for each in asked] == [
        (PromptKind.ELSEWHERE, banner.read_text().strip())
    ]


def test_the_advice_of_ssh_itself_is_no_banner():
    assert sign_in_banner("** The server may need to be upgraded. See https://openssh.com/pq.html\r\n") == ""


def test_a_proxy_command_that_is_missing_is_named(server):
    server.lead_to(server.port, "ProxyCommand no-such-tunnel %h")
    trouble, cause = failure(server)
    assert trouble is FailureKind.LASTING and "the program no-such-tunnel, which was not found" in cause


def test_a_story_goes_by_the_owners_clock(offline, server):
    chat = Chat(offline).says("Remember: the roofer is Ilse Brandt.").answers().store()
    server.install_memlight()
    there = ("--host", HOST, "--agent", offline.target.agent)
    done = server.memlight("trace", "roofer", *there, env=server.environ | {"TZ": "Asia/Kolkata"})
    told = datetime.fromisoformat(chat.events[1]["timestamp"]).astimezone(ZoneInfo("Asia/Kolkata"))
    assert f"at {told:%H:%M}" in done.stdout


def test_a_damaged_engine_is_never_sent_and_one_damaged_there_is_sent_anew(server):
    damaged = shutil.copytree(engines(), server.folder / "engines")
    with next(damaged.glob("python-*")).open("ab") as file:
        file.write(b"\0")
    server.environ["MEMLIGHT_ENGINES"] = str(damaged)
    assert "Install Memlight again" in failure(server)[1]
    server.environ["MEMLIGHT_ENGINES"] = str(engines())
    for name in (part.name for part in parts.carried(engines(), PLATFORM)):
        (server.sent / name).mkdir(parents=True, exist_ok=True)
    assert "could not start" in failure(server)[1]
    with server.client() as client:
        assert client.ask(ListAgents()).profiles


def test_the_command_line_repairs_and_undoes_there(offline, server):
    server.install_memlight()
    recipes.search_off(offline)
    recipes.utf16(offline)
    garbled, there = offline.memory.read_bytes(), ("--host", HOST, "--agent", offline.target.agent)
    checked = server.memlight("check", "--json", *there)
    assert (checked.returncode, json.loads(checked.stdout)["verdict"]) == (2, "UNREADABLE_TEXT")
    assert "The change was made" in server.memlight("repair", "--yes", *there).stdout
    assert offline.memory.read_bytes() != garbled
    undone = server.memlight("undo", "--yes", *there)
    assert (undone.returncode, undone.stderr, offline.memory.read_bytes()) == (0, "", garbled)
    assert not list(server.desk.rglob("journal"))
    server.close()
    off = server.memlight("check", *there)
    assert off.returncode == 3 and "takes no SSH connections" in off.stderr
    off = server.memlight("check", "--json", *there)
    assert off.returncode == 3 and "takes no SSH connections" in off.stderr
    assert [layer["reason"] for layer in json.loads(off.stdout)["layers"]] == ["machine_unreachable"] * 8


@pytest.mark.parametrize("words", [["--host=-oProxyCommand=id"], ["--as-user=a b"], ["--container=$(id)"]])
def test_a_name_that_is_none_is_wrong_usage(server, words):
    done = server.memlight("check", *words)
    assert (done.returncode, server.logins()) == (64, 0) and "is not the" in done.stderr


def test_a_port_and_a_key_file_can_be_named(server):
    server.install_memlight()
    key = (server.desk / ".ssh/key").rename(server.desk / "my key; $(id)")
    server.lead_to(1)
    with server.client(Machine(f"127.0.0.1:{server.port}", identity=str(key))) as client:
        assert client.ask(ListAgents()).profiles


def test_on_a_mac_ssh_is_given_homebrews_folders_for_a_proxy_command(server, monkeypatch):
    script(server.desk / "bin/ssh", f'echo "$PATH" > {server.desk}/path; exit 255')
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="darwin"))
    failure(server)
    assert (server.desk / "path").read_text().strip().endswith(":/opt/homebrew/bin:/usr/local/bin")
