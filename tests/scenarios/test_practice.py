import pytest
from msgspec import structs

from memlight.engine.agent.agent_list import overview
from memlight.engine.agent.connection import command_line
from memlight.engine.agent.practice import end_practice, start_practice
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.runner import check
from memlight.engine.repair import preparation, procedure
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.live import tree, trouble

FAULTS = {
    "practice-too-long": State.BOOTSTRAP_TRUNCATED,
    "practice-wrong-folder": State.WRONG_WORKSPACE,
    "practice-misnamed": State.MISSING_ON_DISK,
    "practice-garbled": State.UNREADABLE_TEXT,
    "practice-ignored": State.NOTES_IGNORED,
}


def targets(services):
    (profile,) = overview(services).profiles
    assert all(entry.name.startswith("Practice: ") for entry in profile.agents)
    return {entry.target.agent: entry.target for entry in profile.agents}


def repair(services, target):
    before = preparation.gather_before(services, target, None, Job(), Depth.RUNTIME)
    plan = preparation.plan(services, before, preparation.offered(before)[0], Choices())
    return before, procedure.carry_out(services, before, plan, Job())


@pytest.mark.parametrize("name", FAULTS)
def test_without_openclaw_each_fault_shows_and_its_repair_is_unverified(offline, name):
    real = tree(offline.home.state)
    services = start_practice(offline.services)
    before, result = repair(services, targets(services)[name])
    assert trouble(before)[0] is FAULTS[name]
    assert FAULTS[name] not in trouble(result.after)
    assert result.outcome is Outcome.UNVERIFIED
    assert result.after.diagnosis[Layer.SEARCH].light is Light.UNKNOWN
    assert tree(offline.home.state) == real

    services = start_practice(offline.services)
    assert trouble(check(services, targets(services)[name], Depth.FILES, Job()))[0] is FAULTS[name]


def test_nothing_real_is_passed_in_and_nothing_is_left(offline):
    secrets = {"OPENAI_API_KEY": "k", "OPENCLAW_STATE_DIR": str(offline.home.state)}
    real = structs.replace(offline.services, environ={**offline.home.env, **secrets})
    for end_with_practice in (True, False):
        services = start_practice(real)
        assert secrets.keys().isdisjoint(services.environ)
        target = targets(services)["practice-healthy"]
        assert target.state_dir.is_relative_to(real.store.data_dir)
        assert services.agent(target).keyword_only_on_purpose
        assert trouble(check(services, target, Depth.FILES, Job())) == []
        end_practice(services if end_with_practice else real)
        assert list(real.store.data_dir.iterdir()) == []


def test_a_real_agents_settings_still_need_openclaws_word(offline):
    recipes.truncated(offline)
    with pytest.raises(Refused, match="did not accept"):
        offline.repair(Action.RAISE_BUDGET)


def test_real_openclaw_accepts_the_samples(alone):
    services = start_practice(alone.services)
    with command_line(AgentSnapshot(services, targets(services)["practice-too-long"]), Job()) as commands:
        assert commands.ask(Job(), "config", "validate")["valid"]
