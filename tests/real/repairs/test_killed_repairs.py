"""The real plan of every file-changing repair, killed at every step: all or nothing, and no line lost."""

import pytest

from memlight.engine.repair.specs import SPECS
from memlight.model.steps import ClearTrust, FileStep
from memlight.model.vocabulary import Action
from tests.support.crashes.killing import kill_at_every_step
from tests.support.homes import Home
from tests.support.live import LiveAgent
from tests.support.repair_recipes import RECIPES, planned

pytestmark = pytest.mark.slow
CHANGE_NO_FILE_OF_THE_USERS = {
    Action.CONFIRM_WORKSPACE,
    Action.DECLARE_NO_MEMORY,
    Action.ACCEPT_RECORD,
    Action.ACCEPT_GROUP_SEARCH,
    Action.DISMISS_NOTES,
    Action.DROP_FOLDER,
    Action.DISMISS_LOSS,
    Action.LET_NOTES_FADE,
    Action.SYNC_INDEX,
    Action.REBUILD_INDEX,
    Action.RESTART_GATEWAY,
}
REWRITE_LINES = {
    Action.TAKE_BACK,
    Action.CONVERT_TEXT,
    Action.MARK_SUPERSEDED,
    Action.SAVE_RECORD,
    Action.RETIRE_RECORD,
    Action.CORRECT_PASSAGE,
    Action.FORGET_PASSAGE,
    Action.FORGET_WORDS,
}


def memory_lines(folder):
    files = [path for path in folder.rglob("*") if path.suffix in (".md", ".txt") and path.is_file()]
    return {line for path in files for line in path.read_bytes().splitlines()}


def test_every_action_is_accounted_for():
    assert RECIPES.keys() | CHANGE_NO_FILE_OF_THE_USERS == set(Action) == SPECS.keys()


@pytest.mark.parametrize("action", RECIPES)
def test_a_kill_at_any_step_loses_nothing(action):
    original = set()

    def make_steps(folder):
        agent = LiveAgent(Home(folder))
        RECIPES[action](agent)
        plan = planned(agent, action)
        original.update(memory_lines(folder))
        return [step for step in plan.steps if isinstance(step, FileStep | ClearTrust)]

    def no_line_lost(folder):
        # The harness shows that the tree is as before or as after; this, that "after" is whole too.
        assert action in REWRITE_LINES or original <= memory_lines(folder)

    assert kill_at_every_step(make_steps, no_line_lost, phases=("apply",)) > 5
