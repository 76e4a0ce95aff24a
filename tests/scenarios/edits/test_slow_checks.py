"""A check that is overtaken by an edit."""

from memlight.api.changes import CountChanges
from memlight.api.repairs import BeginRepair, SaveEdit
from memlight.engine.ledger.losses import LossDetector
from memlight.model.plan import Choices, Place
from memlight.model.vocabulary import Action, Depth
from tests.support.client import LocalClient
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import snapshot


def test_an_edit_that_a_slow_check_did_not_see_is_still_the_owners(home):
    agent = on_disk.healthy(home.folder)
    client, choices = LocalClient(agent.services), Choices(at=Place("MEMORY.md", 3), text="It opens at ten.")
    start = client.ask(BeginRepair(agent.target, Action.CORRECT_PASSAGE, Depth.FILES, choices=choices))
    agent.write("memory/empty.md", "")  # gives the slow check something to record
    slow = snapshot(agent)
    assert slow.digest
    client.ask(SaveEdit(start.preview.handle, True))
    LossDetector(slow).record()
    agent.check(Depth.FILES)
    assert agent.ask(CountChanges(agent.target)).count == 0
