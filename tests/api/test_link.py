"""The engine as a real child process, and what takes its place when it misbehaves."""

import os
import signal
import subprocess
import sys

import pytest

from memlight.api import wire
from memlight.api.agents import ChangeSettings, ListAgents, WatchAgents
from memlight.api.checks import Check
from memlight.api.events import AgentChanged
from memlight.api.memory import ListMemory, ReadMemory
from memlight.desk.link import child as link_module
from memlight.desk.link.launch import engine_command
from memlight.model.work import Cancelled, Refused
from tests.support.client import LostEngine, child, has_ended
from tests.support.homes import write
from tests.support.live import eventually


def engine_with(change):
    """The real engine, with one fault put in that nothing on disk could cause."""
    imports = "import time; from memlight.api import wire; from memlight.engine import server"
    imports += "; from memlight.engine.handlers import memory"
    return [sys.executable, "-c", f"{imports}\n{change}\nserver.main()"]


def test_it_answers_and_tells_of_changes_and_ends_with_its_input(offline):
    with child(offline.home.env) as client:
        assert client.ask(Check(offline.target)).target == offline.target
        client.ask(WatchAgents((offline.target,)))
        write(offline.memory, "Changed.\n")
        assert client.receive() == AgentChanged(offline.target)
        pid = client.link.pid
        client.link.send(ChangeSettings(theme="dark"))
    assert has_ended(pid) and offline.services.store.settings.load().theme == "dark"


def test_it_runs_no_module_of_the_working_folder(offline, monkeypatch):
    write(offline.home.folder / "memlight.py", "open('ran', 'w')")
    monkeypatch.chdir(offline.home.folder)
    with child(offline.home.env) as client:
        assert client.ask(ListAgents()).profiles
    assert not (offline.home.folder / "ran").exists()


def test_it_loads_no_qt_and_no_keyring(offline):
    command = [sys.executable, "-X", "importtime", *engine_command()[1:]]
    asked = wire.encode(wire.call_for(1, ListAgents()))
    done = subprocess.run(command, env=offline.home.env, input=asked, capture_output=True, timeout=120)
    assert (done.returncode, wire.decode(done.stdout, wire.FromEngine).number) == (0, 1)
    assert b"PySide6" not in done.stderr and b"keyring" not in done.stderr


@pytest.mark.parametrize(
    "line", [b"nonsense\n", b'{"type":"Call","number":1,"kind":"wire.Path","request":{}}\n']
)
def test_input_that_makes_no_sense_ends_it(offline, line):
    with subprocess.Popen(engine_command(), env=offline.home.env, stdin=subprocess.PIPE) as engine:
        engine.stdin.write(line)
        engine.stdin.flush()
        engine.wait(120)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 1", "ended unexpectedly"),
        ("echo nonsense; exec sleep 600", "makes no sense"),
        ("""read line; echo '{"type":"Replied","number":1,"reply":7}'; exec sleep 600""", "makes no sense"),
        ("""echo '{"type":"Stopped","number":99}'; exec sleep 600""", "makes no sense"),
        ("exec cat /dev/zero", "more than 64 MB"),
    ],
)
def test_a_broken_engine_is_named_and_ended(tmp_path, script, cause):
    with child(None, ["/bin/sh", "-c", f'echo $$ > "$0"; {script}', tmp_path / "pid"]) as client:
        with pytest.raises(LostEngine, match=cause):
            client.ask(ListAgents())
        eventually(lambda: has_ended(int((tmp_path / "pid").read_text())))


def test_one_that_cannot_be_started_is_named(tmp_path):
    with (
        child(None, [tmp_path / "absent"]) as client,
        pytest.raises(LostEngine, match="could not be started"),
    ):
        client.ask(ListAgents())


def test_one_that_hangs_keeps_nobody_waiting_and_is_replaced(offline, monkeypatch):
    with child(offline.home.env) as client:
        client.ask(ListAgents())
        os.kill(hung := client.link.pid, signal.SIGSTOP)
        with monkeypatch.context() as patch:
            patch.setattr(wire, "HEARTBEAT_SECONDS", 0.01)
            patch.setattr(link_module, "_TIDYING_SECONDS", 0.1)
            # More than a pipe holds.
            number = client.link.send(ReadMemory(offline.target, "x" * 2**20))
            with pytest.raises(LostEngine, match="stopped answering"):
                client.answer(number)
            eventually(lambda: has_ended(hung))
        assert client.ask(ListAgents()).profiles and client.link.pid != hung


def test_a_read_that_hangs_is_given_up_and_the_queue_goes_on(offline):
    fault = "server.DISK_SECONDS = 1; memory.where_words_go = lambda *given: time.sleep(600)"
    with child(offline.home.env, engine_with(fault)) as client:
        hanging = client.link.send(ListMemory(offline.target), queued=True)
        following = client.link.send(ChangeSettings(), queued=True)
        with pytest.raises(Refused, match="disk may not be answering"):
            client.answer(hanging)
        assert client.answer(following) is None
        pid = client.link.pid
    assert has_ended(pid)


def test_a_reply_that_is_too_large_costs_only_that_reply(offline):
    write(offline.workspace / "memory/large.md", "words " * 20_000)
    with child(offline.home.env, engine_with("wire.MAX_LINE_BYTES = 100_000")) as client:
        with pytest.raises(Refused, match="more than"):
            client.ask(ReadMemory(offline.target, "memory/large.md"))
        assert client.ask(ListMemory(offline.target))


def test_a_crash_is_logged_without_its_message_and_a_print_does_no_harm(offline):
    fault = "memory.where_words_go = lambda *given: print('noise', flush=True) or {}['private words']"
    with child(offline.home.env, engine_with(fault)) as client:
        number = client.link.send(ListMemory(offline.target))
        assert client.receive() == wire.Crashed(number)
        assert client.ask(ListAgents()).profiles
    logged = (offline.services.store.data_dir / "errors.log").read_text()
    assert "KeyError" in logged and "private" not in logged


def test_a_call_can_be_cancelled(offline):
    fault = (
        "from memlight.engine.check import runner; runner.check = lambda *given, **more: given[3].sleep(600)"
    )
    with child(offline.home.env, engine_with(fault)) as client, pytest.raises(Cancelled):
        client.link.cancel(number := client.link.send(Check(offline.target)))
        client.answer(number)


def test_a_kept_token_is_asked_of_the_desk(offline):
    class Keyring:
        def secret(self, name):
            return f"kept for {name}"

    fault = "memory.where_words_go = lambda survey: survey.services.vault.secret('gateway:a')"
    with child(offline.home.env, engine_with(fault), Keyring()) as client:
        assert client.ask(ListMemory(offline.target)).privacy == "kept for gateway:a"
