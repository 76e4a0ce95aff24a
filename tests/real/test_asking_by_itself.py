"""One consent keeps a healthy agent green, through the real window and a real gateway."""

from datetime import date

from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, State
from memlight.ui.wording.looks import Shape
from tests.support import recipes
from tests.support.live import tree
from tests.support.window.driver import Driver


def is_green(app):
    return app.window.agent.verdict.shape is Shape.PASS


def test_green_after_one_consent_a_new_note_a_new_memory_and_a_relaunch(qtbot, agent):
    began, original = date.today(), tree(agent.index().workspace)
    with Driver(qtbot, agent.services, patience=120) as app:
        app.choose_agent(agent.name)
        assert not is_green(app) and app.text("mainButton") == "Keep it checked…"
        app.click("mainButton")
        assert "test note" in app.words() and "search index" in app.words()
        app.yes()
        said = app.text("explanation")
        confirmed = "OpenClaw confirmed today" if date.today() == began else "OpenClaw confirmed"
        assert is_green(app) and confirmed in said, app.words()
        assert app.verdict() is not State.VERIFIED
        assert tree(agent.workspace) == original

        agent.write(note := f"memory/{date.today()}.md", "The roses need pruning.\n", age=0)
        app.wait_for(lambda: app.report.diagnosis[Layer.INDEX].facts.get("files", 0) > len(notes(original)))
        app.wait_for(lambda: is_green(app))
        assert note in agent.search("roses pruning")

        first = app.report.diagnosis[Layer.BOOTSTRAP].checked_at
        agent.write("MEMORY.md", agent.memory.read_text() + "- The atlas is due in May.\n", age=0)
        app.wait_for(lambda: is_green(app) and app.report.diagnosis[Layer.BOOTSTRAP].checked_at > first)
    with Driver(qtbot, agent.home.services(), patience=120) as app:
        app.choose_agent(agent.name)
        assert is_green(app), app.words()
        app.menu("automatic")
        app.click("off")
        assert is_green(app) and app.report.ask_in is None
    assert agent.provider.chats == []


def test_a_cut_file_is_repaired_in_two_clicks_and_a_standing_rule_is_followed(
    qtbot, agent, no_shared_session
):
    recipes.truncated(agent)
    agent.index()
    with Driver(qtbot, agent.services, patience=120) as app:
        app.choose_agent(agent.name)
        app.click("mainButton")
        app.click("yes")
        assert app.outcome() is Outcome.REPAIRED, app.words()
        app.close_dialog()
        assert is_green(app) and "t07l25" in agent.prompt()
        app.click("addDecision")
        app.fill_decision(forbidden="Give out the door code", owner="Studio")
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
    report = agent.check(Depth.SESSION)
    decision, exchanges = report.diagnosis[Layer.DECISION], report.details[Layer.DECISION].exchanges
    assert [(each.answer, each.is_right) for each in exchanges] == [
        ("STANDING_RULE", True),
        ("NO_RECORD", True),
    ]
    assert not any(b"STANDING_RULE" in (kept or b"") for kept in tree(agent.services.store.data_dir).values())
    assert (decision.light, decision.facts["right"]) == (Light.PASS, 2)


def notes(files):
    return [name for name in files if name in ("MEMORY.md", "USER.md") or name.startswith("memory/")]


def test_an_owner_with_no_key_for_search_gets_to_green_by_the_blue_button(qtbot, agent):
    recipes.no_provider(agent)
    agent.index()
    with Driver(qtbot, agent.services, patience=120) as app:
        app.choose_agent(agent.name)
        app.click("mainButton")
        app.yes()
        assert app.lights()[Layer.SEARCH] is Light.WARN, app.words()
        assert app.report.next_step.action is Action.USE_KEYWORD_SEARCH
        app.click("mainButton")
        app.yes()
        assert app.outcome() is Outcome.REPAIRED, app.words()
        app.close_dialog()
        assert is_green(app), app.words()
