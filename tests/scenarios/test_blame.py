"""An upgrade is named as the cause only of a fault that came with it."""

import pytest

from memlight.engine.store.history import History
from memlight.model.vocabulary import Layer
from tests.support import recipes
from tests.support.live import told
from tests.support.openclaw import on_disk


def stale(agent):
    agent.write("memory/new.md", "Not indexed.\n")


def upgrade(agent):
    on_disk.npm_install(agent.home.folder, "2026.9.7")


faults = pytest.mark.parametrize(
    ("fault", "layer"), [(stale, Layer.INDEX), (recipes.wrong_workspace, Layer.WORKSPACE)]
)


def changes_when_it_failed(agent, layer):
    (event,) = [
        event
        for event in History(agent.services.store).timeline(agent.target)
        if any(change.layer is layer for change in event.light_changes)
    ]
    return [change.name for change in event.context_changes]


@faults
@pytest.mark.parametrize("in_order_at_first", [True, False])
def test_a_fault_from_before_the_upgrade_is_not_blamed_on_it(home, fault, layer, in_order_at_first):
    agent = on_disk.healthy(home.folder)
    if in_order_at_first:
        on_disk.look(agent)
    for step in (fault, upgrade):
        step(agent)
        report = on_disk.look(agent)
    assert report.diagnosis[layer].light == "fail"
    assert "OpenClaw changed" not in told(report)
    if in_order_at_first:
        assert "OpenClaw’s version" not in changes_when_it_failed(agent, layer)


@faults
def test_one_that_came_with_it_is_for_as_long_as_it_lasts(home, fault, layer):
    agent = on_disk.healthy(home.folder)
    on_disk.look(agent)
    fault(agent)
    upgrade(agent)
    for _ in range(2):
        assert "changed from 2026.9.6 to 2026.9.7" in told(on_disk.look(agent))
    assert "OpenClaw’s version" in changes_when_it_failed(agent, layer)
