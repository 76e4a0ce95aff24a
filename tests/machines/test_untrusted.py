"""A far side that is not what it should be: a script of our own in the engine's place."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.api.agents import ListAgents
from memlight.desk.link import remote
from memlight.desk.machines import parts
from memlight.desk.machines.machine import Machine
from memlight.model.work import Refused
from tests.support.client import LostEngine
from tests.support.homes import write
from tests.support.live import eventually
from tests.support.machines.remote import HOST, script


def posing(server, text, **message):
    """It waits for the first call. $line is `message`."""
    write(server.home / "line", json.dumps(message) + "\n")
    script(
        server.tools / "memlight",
        f'[ "$1" = --engine-build ] && exec /bin/echo {parts.code().name}\n'
        f"printf '\\n%s ready\\n' \"$2\"\n"
        f"read -r clock; read -r call; read -r line <line\n{text}\nread -r end",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message", "cause"),
    [
        ("/bin/cat /dev/zero", {}, "more than 64 MB"),
        ('echo "$line"', {"type": "Notice", "sentence": "x" * remote.MOST_UNASKED_BYTES}, "makes no sense"),
        ('echo "$line"', {"type": "Call", "number": 1, "kind": "records.ReadMemory"}, "makes no sense"),
        ('echo "$line"', {"type": "Replied", "number": 1, "reply": {"profiles": 7}}, "makes no sense"),
    ],
)
def test_what_no_engine_would_send_ends_the_connection(server, text, message, cause):
    posing(server, text, **message)
    with server.client() as client, pytest.raises(LostEngine, match=cause):
        client.ask(ListAgents())


@pytest.mark.slow
def test_it_gets_no_secret_but_its_own(server):
    class Keyring:
        def secret(self, name):
            return kept.get(name)

        def keep_secret(self, name, value, group):
            kept[name] = value

    kept, answers = {"gateway:/home/a": "this computer's token"}, []
    remote.RemoteLink(Machine("elsewhere"), Keyring()).vault.keep_secret("gateway:/home/a", "another's token")
    remote.RemoteLink(Machine(HOST), Keyring()).vault.keep_secret("gateway:/home/b", "its own token")
    for name in ("gateway:/home/a", list(kept)[1], "gateway:/home/b"):
        posing(
            server,
            'echo "$line"; read -r got; echo "$got" >got; exit',
            type="SecretWanted",
            number=1,
            name=name,
        )
        with server.client(vault=Keyring()) as client, pytest.raises(LostEngine):
            client.ask(ListAgents())
        answers.append(json.loads((server.home / "got").read_text())["value"])
    assert answers == [None, None, "its own token"]


@pytest.mark.slow
def test_a_flood_of_events_is_not_kept(server):
    posing(server, '/usr/bin/yes "$line" | head -n 2000; echo >done', type="Notice", sentence="Hello.")
    with server.client() as client:
        client.link.send(ListAgents())
        eventually(lambda: (server.home / "done").exists() and client.link.news.qsize() > 50)
        assert client.link.news.qsize() < 60


@given(st.text("ab-@:[]. $;'\n1%`", max_size=12) | st.text(max_size=8))
def test_no_host_is_taken_for_an_option_or_holds_what_a_shell_would_read(host):
    try:
        command = Machine(host).shell_command(may_ask=False)
    except Refused:
        return
    if host:
        dashes, destination, word = command[-3:]
        assert (dashes, word) == ("--", "sh")
        assert not destination.startswith("-") and not destination.rpartition("@")[2].startswith("-")
        assert not set(destination) & set(" $;'\"\n`|&<>()\\*?")


@pytest.mark.parametrize(
    ("host", "words"),
    [
        ("mini.local", ["--", "mini.local"]),
        ("me@203.0.113.7:2222", ["-p", "2222", "--", "me@203.0.113.7"]),
        ("me@[2001:db8::1]:22", ["-p", "22", "--", "me@2001:db8::1"]),
        ("me@2001:db8::1", ["--", "me@2001:db8::1"]),
    ],
)
def test_an_address_is_read_as_openclaw_and_ssh_write_it(host, words):
    assert Machine(host).shell_command(may_ask=False)[-len(words) - 1 : -1] == words
