import sys
from contextlib import closing

import pytest

from tests.support.homes import durable_folder
from tests.support.machines.containers import Container
from tests.support.machines.remote import Server

# These need a root of their own.
collect_ignore = ["test_containers.py", "test_remote_requests.py", "test_own_system.py"] * (
    sys.platform != "linux"
)


@pytest.fixture
def scratch():
    with durable_folder() as folder:
        yield folder


@pytest.fixture
def server(scratch, offline):
    """Its login leads to the home of `offline`."""
    with closing(Server(scratch, offline.home.folder)) as server:
        yield server.start()


@pytest.fixture
def container(scratch, server, offline):
    """On `server`, with OpenClaw's folder and the workspaces mounted where they are on the host."""
    home = offline.home
    mounts = {folder: folder for folder in (home.state, offline.workspace)}
    return Container(scratch, server.tools, server.tools, home.folder, mounts)
