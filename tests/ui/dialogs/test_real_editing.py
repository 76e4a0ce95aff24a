"""The owner's edits in the window, on real OpenClaw, judged by what reaches the model's provider."""

import pytest

from memlight.engine.openclaw.memory.index import indexed_text
from memlight.model.vocabulary import Layer, Outcome, State
from tests.support import recipes
from tests.support.homes import MEMORY
from tests.support.openclaw.dreams import promotion
from tests.support.window.driver import Driver

KEY = "sk-" + "ant-api03-Zq7Lm2Xw9Rt4Yb6Nc8Vd1Hs3Jk5Gf0Pa"


def agent_adds(agent, line):
    agent.agent_writes(f"{agent.memory.read_text()}{line}\n")
    prompt = agent.prompt()
    assert line in prompt
    return prompt


def confirm(app):
    """With no text to vouch for."""
    assert app.find_all("vouch") == []
    app.yes()
    assert app.outcome() is Outcome.REPAIRED, app.words()
    app.close_dialog()


@pytest.mark.thorough
def test_an_outdated_fact_is_corrected_and_that_is_undone_after_the_agents_next_write(qtbot, agent):
    agent.write("memory/2026-11-03.md", "- The dentist moved to Friday at 9.\n")
    agent.agent_writes(MEMORY + "- Dentist: Thursday 3 pm\n")
    with Driver(qtbot, agent.index().services) as app:
        app.choose_agent(agent.name)
        app.trace("dentist")
        assert [each.text() for each in app.find_all("rivalReach")] == ["Always given", "Only by search"]
        app.begin("outdated")
        app.type_text("Dentist: Friday at 9")
        confirm(app)
        for prompt in (agent.prompt(), agent_adds(agent, "- The van is blue.")):
            assert "Dentist: Friday at 9" in prompt and "Thursday 3 pm" not in prompt

        app.menu("undo")
        assert app.find_all("vouch") == []
        app.close_dialog()
        app.undo()
    for prompt in (agent.prompt(), agent_adds(agent, "- The van needs oil.")):
        assert "Thursday 3 pm" in prompt and "The van is blue" in prompt and "Friday at 9" not in prompt


@pytest.mark.thorough
def test_a_wipe_is_told_once_and_comes_back(qtbot, agent):
    original = recipes.long_memory(10)
    agent.configure(bootstrapMaxChars=40_000).agent_writes(original)
    with Driver(qtbot, agent.index().services) as app:
        app.choose_agent(agent.name)
        agent.agent_writes("# Memory\n\n- Met the new framer.\n")
        app.wait_for(lambda: app.verdict() is State.MEMORY_LOST)
        assert "t07l25" not in agent.index().prompt()
        app.menu("checkAgain")
        assert app.verdict() is State.MEMORY_LOST
        app.press_main()
        confirm(app)
        assert len(app.notifications) == 1 and app.states()[Layer.FILE] is State.OK
    for prompt in (agent.prompt(), agent_adds(agent, "- The van is blue.")):
        assert original.removeprefix("# Memory").strip() in prompt and "Met the new framer" in prompt


@pytest.mark.thorough
def test_the_review_clears_scraps_repeats_and_a_key(qtbot, agent):
    repeat = "- The framer in Leith wants every print two weeks early.\n"
    agent.write("memory/shop.md", f"The shop’s key is {KEY}\n")
    agent.agent_writes(MEMORY + repeat * 3 + f"- Key: {KEY}\n" + promotion("2026-11-01", "user: ok thanks"))
    assert KEY in agent.index().prompt()
    with Driver(qtbot, agent.services) as app:
        app.choose_agent(agent.name)
        app.click("memory")
        app.click("review")
        assert "5 suggestions" in app.text("reviewCount")
        for name in ("tidy", "fix-secret"):
            app.begin(name)
            confirm(app)
        assert "No repeats" in app.text("reviewCount")
    for prompt in (agent.prompt(), agent_adds(agent, "- The van is blue.")):
        assert prompt.count(repeat) == 1 and "ok thanks" not in prompt and KEY not in prompt
    assert KEY not in indexed_text(agent.services.agent(agent.target), "memory/shop.md")


@pytest.mark.thorough
def test_a_fact_for_every_chat_and_a_draft_arrive_in_a_file_that_is_cut(qtbot, agent):
    agent.agent_writes(recipes.long_memory())
    with Driver(qtbot, agent.index().services) as app:
        app.choose_agent(agent.name)
        app.click("memory")
        app.begin("remember")
        app.type_text("The safe is in the cellar.")
        app.pick("when=always")
        confirm(app)
        app.click("editFile")
        app.find("draft").insertPlainText("Typed by the owner.\n")
        app.begin("saveDraft")
        agent_adds(agent, "- Written during the preview.")
        confirm(app)
    for prompt in (agent.prompt(), agent_adds(agent, "- The van is blue.")):
        assert all(words in prompt for words in ("in the cellar", "Typed by the owner", "during the preview"))
