"""Either process is killed before each change that a repair makes to the disk."""

import itertools
import subprocess
import sys

import psutil
import pytest

from memlight.engine.store.journal import EntryStatus, Journal
from tests.support.client import has_ended
from tests.support.homes import MEMORY, Home, durable_folder, write
from tests.support.live import eventually, tree
from tools import ROOT


def killed_repair(victim, number):
    """Whether it was killed, the agent's files before and after, and how the journal has it."""
    with durable_folder() as folder:
        home = Home(folder)
        write(home.state / "workspace-old/MEMORY.md", MEMORY)
        write(home.state / "workspace-old/memory/harbour.md", "The harbour closes at six.\n")
        before = tree(home.state)
        command = [sys.executable, "-m", "tests.support.crashes.dying", victim, str(number)]
        done = subprocess.run(command, env=home.env, cwd=ROOT, capture_output=True, text=True, timeout=120)
        assert not done.stderr
        engine, *whole = done.stdout.split()
        eventually(lambda: has_ended(int(engine)), 60)
        statuses = {entry.status for entry in Journal(home.services().store.agent(home.target())).entries()}
        return not whole, before, tree(home.state), statuses


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["engine", "desk"])
@pytest.mark.parametrize("stride", [4, pytest.param(1, marks=pytest.mark.thorough)])
def test_a_repair_is_all_or_nothing_and_no_process_is_left(victim, stride):
    _killed, before, repaired, _statuses = killed_repair(victim, 0)
    added = {name: content for name, content in repaired.items() if name not in before}
    assert {"workspace/MEMORY.md", "workspace/memory/harbour.md"} <= added.keys()
    endings = []
    for number in itertools.count(1, stride):
        killed, before, after, statuses = killed_repair(victim, number)
        if not killed:
            break
        assert statuses <= {EntryStatus.APPLIED, EntryStatus.ROLLED_BACK}, number
        assert after == (before | added if EntryStatus.APPLIED in statuses else before), number
        endings += statuses
    assert number > 10 and EntryStatus.ROLLED_BACK in endings


def test_a_desk_that_is_killed_leaves_no_openclaw_running_and_no_test_note(alone):
    script = (
        "from memlight.api.agents import FindAgent; from memlight.api.checks import Check\n"
        "from memlight.model.vocabulary import Depth; from tests.support.client import child\n"
        "with child(None) as client: client.ask(Check(client.ask(FindAgent()), Depth.RUNTIME))"
    )
    before = tree(alone.workspace)
    desk = psutil.Popen([sys.executable, "-c", script], env=alone.home.env, cwd=ROOT)
    try:
        started = eventually(lambda: len(found := desk.children(recursive=True)) > 1 and found)
    finally:
        desk.kill()
        desk.wait()
    eventually(lambda: all(has_ended(process.pid) for process in started))
    assert tree(alone.workspace) == before
