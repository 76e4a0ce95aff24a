from memlight.engine.repair.specs import SPECS
from memlight.model.actions import ACTIONS
from memlight.model.vocabulary import Action


def test_every_repair_has_its_words_and_its_planner():
    assert set(Action) == set(ACTIONS) == set(SPECS)
