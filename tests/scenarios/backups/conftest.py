import pytest

from tests.support import backups
from tests.support.homes import durable_folder
from tests.support.openclaw import on_disk


@pytest.fixture
def old(home):
    """An agent with months of notes, on the release before."""
    return backups.lived_in(on_disk.healthy(home.folder, "2026.7.35"))


@pytest.fixture
def new():
    """An agent with no memory, in another home."""
    with durable_folder() as folder:
        yield backups.fresh(folder)
