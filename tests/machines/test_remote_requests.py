"""The tests of requests, with the carried engine behind ssh, and in a container behind ssh."""

import inspect
import os

import pytest
from msgspec import structs

from memlight.api import wire
from memlight.api.traces import TraceWords
from memlight.desk.machines.machine import Machine
from memlight.engine.store.store import Store
from tests.api import test_requests
from tests.support import recipes
from tests.support.homes import durable_folder, write
from tests.support.machines.containers import NAME
from tests.support.machines.remote import HOST

pytestmark = pytest.mark.slow

# One that looks into the engine's own memory can only run beside it.
SHARED = {
    name: test
    for name, test in vars(test_requests).items()
    if name.startswith("test_")
    and "client" in inspect.signature(test).parameters
    and "client.engine" not in inspect.getsource(test)
}
assert SHARED, "no test of a request was found"
globals().update(SHARED)


class FarClient:
    def __init__(self, child):
        self.ask, self._child = child.ask, child

    @property
    def events(self):
        return [news for news in self._child.events if not isinstance(news, wire.Answer | wire.Progress)]


@pytest.fixture(scope="module")
def cache():
    """Shared, so that the engine is sent once."""
    with durable_folder() as folder:
        yield folder


@pytest.fixture(params=["ssh", "container"])
def client(request, offline, server, container, cache):
    recipes.search_off(offline)
    (offline.home.folder / ".cache").symlink_to(cache)
    if request.param == "container":
        container.set(mounts=container.settings["mounts"] | {"/cache": str(cache)})
        container.set(variables={"XDG_CACHE_HOME": "/cache"})
        kept = offline.home.state / "memlight"
        offline.services = structs.replace(offline.services, store=Store(kept / "config", kept / "data"))
    with server.client(Machine(HOST, container=NAME * (request.param == "container"))) as child:
        yield FarClient(child)


def test_a_note_whose_name_is_not_text_is_traced(offline, client):
    name = os.fsdecode(b"memory/caf\xe9.txt")
    write(offline.workspace / name, "The dinghy is red.\n")
    [way] = client.ask(TraceWords(offline.target, "dinghy")).ways
    assert way.match.path == name
