import pytest

from memlight.api.machines import FindMachineHints
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.suggestions import suggestions
from memlight.model.work import Job
from tests.support.client import LocalClient
from tests.support.homes import write
from tests.support.machines.remote import no_containers

CONFIG = """\
Include conf.d/* ~/.ssh/config
Host mini *.example.org !old -x
  LocalForward 127.0.0.1:18789 127.0.0.1:18789
Match host other
  LocalForward 1 localhost:1
host="vps" # rented
"""


@pytest.mark.parametrize(
    ("remote", "likely"),
    [
        ({}, []),
        (
            {"sshTarget": "me@a.example:22", "sshIdentity": "~/k"},
            [Machine("me@a.example:22", identity="~/k")],
        ),
        ({"url": "wss://b.example/x", "transport": "direct"}, [Machine("b.example")]),
        ({"url": "ws://127.0.0.1:18789"}, [Machine("mini")]),
        ({"url": "ws://127.0.0.1:1"}, []),
        ({"url": "ws://[", "sshTarget": 7}, []),
        ({"sshTarget": "-oProxyCommand=id"}, []),
    ],
)
def test_what_openclaw_names_comes_first_and_then_the_hosts_of_ssh(home, remote, likely):
    home.configure({"gateway": {"remote": remote}})
    write(home.folder / ".ssh/config", CONFIG)
    write(home.folder / ".ssh/conf.d/pi", b"Host pi\n# caf\xe9\n")
    no_containers(home.folder / "bin")
    found = suggestions(LocalClient(home.services()).ask(FindMachineHints()), home.env, Job())
    found = [each for each in found if each.machine.host]  # this computer may have users with OpenClaw
    assert [each.machine for each in found if each.is_likely] == likely
    assert {each.machine for each in found} == {*likely, *map(Machine, ("pi", "mini", "vps"))}
