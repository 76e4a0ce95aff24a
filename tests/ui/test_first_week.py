"""From OpenClaw's own onboarding to a week of notes, in the window, beside a real gateway."""

from datetime import date, timedelta

import pytest

from memlight.model.vocabulary import Layer, Outcome, State
from tests.support import recipes
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent, eventually, tree
from tests.support.openclaw.on_disk import look
from tests.support.openclaw.provider import scripted
from tests.support.window.driver import Driver

pytestmark = pytest.mark.openclaw


@pytest.fixture
def newcomer(provider):
    with durable_folder() as folder:
        home = Home(folder, provider).onboard().start_gateway()
        try:
            yield LiveAgent(home, with_memory=False)
        finally:
            home.stop_gateway()


def day_one_is_calm_and_stays_day_one(qtbot, agent):
    agent.turn("Hello?", key="main")
    onboarded = tree(agent.workspace)
    assert "BOOTSTRAP.md" in onboarded
    with Driver(qtbot, agent.services) as app:
        assert app.states()[Layer.FILE] is State.NOT_STARTED
        assert not {"fail", "warn"} & set(app.lights().values())
        app.ask_openclaw()
        app.answer_forecast()
        assert app.report.diagnosis.route == "gateway"
        assert not {"fail", "warn"} & set(app.lights().values())
        assert tree(agent.workspace) == onboarded

        app.click("addDecision")
        app.answer_forecast()
        app.fill_decision(owner="Studio", forbidden="publish the catalogue", condition="A-42")
        assert "This ends the agent’s first-run set-up" in app.words()
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        app.undo()
    assert tree(agent.workspace) == onboarded
    assert f"{agent.workspace}/BOOTSTRAP.md" in agent.prompt()
    assert tree(agent.workspace) == onboarded


def use_for_a_week(agent):
    notes = {
        f"memory/{date.today() - timedelta(day)}.md": f"Day {day}: the kiln was fired.\n" for day in range(7)
    }
    files = {"IDENTITY.md": "- Name: Ada\n", **notes, "MEMORY.md": recipes.long_memory()}
    writes = [("write", {"path": path, "content": text}) for path, text in files.items()]
    agent.turn(model=scripted(*writes, ("memory_search", {"query": "kiln"})))
    agent.turn("Good morning", key="main")
    assert not (agent.workspace / "BOOTSTRAP.md").exists()
    eventually(lambda: look(agent).diagnosis[Layer.INDEX].light == "pass")


@pytest.mark.thorough
def test_day_one_is_left_alone_and_a_week_later_the_cut_is_repaired(qtbot, newcomer):
    day_one_is_calm_and_stays_day_one(qtbot, newcomer)
    use_for_a_week(newcomer)
    assert "t07l25" not in newcomer.prompt()
    with Driver(qtbot, newcomer.services) as app:
        assert app.text("verdict") == "Part of MEMORY.md never reaches the agent"
        app.press_main()
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
    assert "t07l25" in newcomer.prompt()
