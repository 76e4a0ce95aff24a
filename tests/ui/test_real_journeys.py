"""Whole journeys through the real window, on real OpenClaw."""

import pytest

from memlight.model.plan import Resolution
from memlight.model.vocabulary import Action, Layer, Outcome, State
from tests.support import recipes
from tests.support.homes import write
from tests.support.live import tree
from tests.support.window.driver import Driver


@pytest.mark.thorough
def test_a_cut_file_and_a_stale_index_are_mended_one_after_the_other(qtbot, alone):
    recipes.truncated(alone)
    recipes.stale(alone)
    config = alone.home.config_path
    config.write_text(config.read_text().replace("{\n", "{\n  // Tuned by hand.\n", 1))
    assert "t07l25" not in alone.prompt()
    with Driver(qtbot, alone.services) as app:
        assert app.states()[Layer.BOOTSTRAP] is State.BOOTSTRAP_TRUNCATED
        app.press_main()
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        app.close_dialog()
        assert "// Tuned by hand." in config.read_text()
        assert app.verdict() is State.SEARCH_STALE

        app.press_main()
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        app.close_dialog()
        assert list(app.lights().values())[:7] == ["pass"] * 7
        assert app.report.diagnosis.route == "cli"
    assert "t07l25" in alone.prompt()
    assert alone.search("lighthouse keeper")[0] == "memory/lighthouse.md"


def test_three_faults_reach_verified_by_the_main_button_alone(qtbot, agent):
    recipes.truncated(agent)
    recipes.stale(agent)
    recipes.wrong_workspace(agent)
    with Driver(qtbot, agent.services) as app:
        app.choose_agent(agent.name)
        assert app.verdict() is State.WRONG_WORKSPACE
        pressed = app.follow_main_button()
        assert pressed[2:] == ["Keep it checked…", "Ask the agent…"]
    assert "t07l25" in agent.prompt()
    assert agent.search("lighthouse keeper")[0] == "memory/lighthouse.md"


@pytest.mark.thorough
def test_two_workspaces_are_reviewed_and_merged(qtbot, agent):
    old, new = agent.workspace, agent.workspace.with_name("workspace-new")
    for name in ("harbour", "garden"):
        agent.write(f"memory/{name}.md", f"The old {name} note.\n")
        write(new / f"memory/{name}.md", f"The new {name} note.\n")
    agent.configure(workspace=str(new))
    original = tree(old), tree(new)
    with Driver(qtbot, agent.services) as app:
        app.choose_agent(agent.name)
        app.start_repair(Layer.WORKSPACE, Action.MIGRATE_WORKSPACE)
        app.resolve("memory/garden.md", Resolution.TAKE_THERE)
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        assert "The studio opens at nine" in agent.prompt()
        assert {path.name: path.read_text() for path in (new / "memory").iterdir()} == {
            "garden.md": "The old garden note.\n",
            "harbour.md": "The new harbour note.\n",
            "harbour (from workspace).md": "The old harbour note.\n",
        }
        app.undo()
    assert (tree(old), tree(new)) == original


def test_sections_are_ticked_and_moved(qtbot, agent):
    recipes.truncated(agent)
    original = tree(agent.index().workspace)
    with Driver(qtbot, agent.services) as app:
        app.choose_agent(agent.name)
        app.start_repair(Layer.BOOTSTRAP, Action.CURATE_MEMORY)
        topics = {int(label.split()[1]): key for key, label in app.options().items() if "Topic" in label}
        keys = [topics[number] for number in sorted(topics)]
        app.tick_only(keys[0])
        assert not app.find("yes").isEnabled()
        app.tick_only(*keys[:6])
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        prompt = agent.prompt()
        assert ("t07l25" in prompt, "t03l25" in prompt) == (True, False)
        assert "memory/moved-from-memory.md" in agent.search("t03l25")
        app.undo()
    assert tree(agent.workspace) == original
