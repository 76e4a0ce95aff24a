"""A folder that was dropped from `extraPaths`, on a real gateway."""

import pytest

from memlight.model.vocabulary import Action, Layer, Outcome, Reason
from tests.support import recipes
from tests.support.live import told

QUESTION = "Theo’s quince jam takes two days"


@pytest.mark.parametrize(
    ("action", "found"),
    [(Action.RELIST_FOLDER, True), pytest.param(Action.DROP_FOLDER, False, marks=pytest.mark.thorough)],
)
def test_search_covers_it_or_not_as_the_owner_chooses(agent, action, found):
    vault = recipes.searches_a_vault(agent)
    assert "../vault/recipes.md" in agent.index().search(QUESTION)
    recipes.drops_extra_paths(agent)
    report = agent.check()
    assert report.diagnosis[Layer.INDEX].reason is Reason.FOLDER_UNLISTED
    assert f"still on the disk: {vault}." in told(report)
    result = agent.repair(action)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    assert ("../vault/recipes.md" in agent.search(QUESTION)) is found
