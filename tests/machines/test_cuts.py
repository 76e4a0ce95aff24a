"""The connection is cut before each change that a repair or its undo makes to the far disk."""

from contextlib import closing

import pytest

from memlight.api.agents import FindAgent
from memlight.api.events import Notice
from memlight.api.repairs import ApplyRepair, ApplyUndo, BeginRepair, BeginUndo
from memlight.model.vocabulary import Action
from memlight.model.work import Job
from tests.support.client import LostEngine
from tests.support.homes import MEMORY, Home, durable_folder, write
from tests.support.live import tree
from tests.support.machines.remote import Server

pytestmark = pytest.mark.slow


def told(client):
    """What a connection tells as it begins."""
    client.events.clear()
    client.ask(FindAgent())
    return [event.sentence for event in client.events if isinstance(event, Notice)]


def cut_short(work, number):
    """None if `work` makes fewer changes than that. Else whether the repair is in place afterwards."""
    with durable_folder() as folder, closing(Server(folder / "ssh", folder / "home")) as server:
        home = Home(server.home)
        write(home.state / "workspace-old/MEMORY.md", MEMORY)
        write(home.state / "workspace-old/memory/harbour.md", "The harbour closes at six.\n")
        before = tree(home.state)
        added = {name.replace("-old", ""): text for name, text in before.items() if "-old/" in name}
        server.start().install_memlight("tests.support.machines.cutting")
        with server.client() as client:
            target = client.ask(FindAgent())
            request = ApplyRepair(
                client.ask(BeginRepair(target, Action.MIGRATE_WORKSPACE)).preview.handle, True
            )
            if work is ApplyUndo:
                write(home.folder / "cut", "0 0")
                client.ask(request)
                request = ApplyUndo(client.ask(BeginUndo(target)).preview.handle, True)
            write(home.folder / "cut", f"{number} {client.link.pid}")
            try:
                client.ask(request)
            except LostEngine as lost:
                assert "the next connection tells" in str(lost)
            else:
                client.link.close()
                client.link.wait(60)
                client.link.attend(Job(), None)
                assert told(client) == []
                return None
            [sentence] = told(client)
            went_through = "all the same" in sentence
            assert went_through or "Nothing was changed" in sentence
            in_place = went_through == (work is ApplyRepair)
            assert tree(home.state) == (before | added if in_place else before), (number, sentence)
            assert (client.ask(BeginUndo(target)) is not None) == in_place
            assert not list(home.folder.rglob("untold/*"))
            return in_place


def test_an_early_cut_changes_nothing_and_a_repair_that_was_heard_of_is_not_told_again():
    assert cut_short(ApplyRepair, 1) is False
    assert cut_short(ApplyRepair, 10_000) is None


@pytest.mark.thorough
@pytest.mark.parametrize("work", [ApplyRepair, ApplyUndo])
def test_no_cut_loses_a_line_and_the_next_connection_tells_what_happened(work):
    endings = []
    while (in_place := cut_short(work, len(endings) + 1)) is not None:
        endings.append(in_place)
    assert len(endings) > 10 and set(endings) == {True, False}
