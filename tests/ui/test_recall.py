"""Fading notes and close passages, in the window."""

import pytest

from memlight.model.vocabulary import Layer, Light, Outcome
from tests.support.homes import write
from tests.support.live import tree
from tests.support.memories import daily_notes
from tests.support.window.driver import Driver


def test_a_close_passage_is_traced_only_once_it_is_chosen(files, launch):
    write(files.workspace / "memory/family.md", "- Maria is allergic to penicillin.\n")
    app = launch()
    assert app.trace("What is Olga allergic to?").match is None
    assert app.text("traceVerdict") == "No passage fits these words" and "closest" in app.text("matchCount")
    app.find("matches").setCurrentRow(0)
    app.settle()
    assert "penicillin" in app.traced.match.text


@pytest.mark.thorough
def test_search_warns_of_faded_notes_one_repair_mends_it_and_undo_restores(agent, qtbot):
    for name, text in daily_notes(24).items():
        agent.write(name, text)
    before = tree(agent.index().workspace)
    with Driver(qtbot, agent.services, patience=240) as app:
        app.choose_agent(agent.name)
        assert (app.lights()[Layer.SEARCH], app.text("mainButton")) == (Light.WARN, "Keep notes findable…")
        app.press_main()
        app.yes()
        assert app.dialog.ending.outcome is Outcome.REPAIRED and "a search brings back" in app.words()
        app.close_dialog()
        app.open_row(Layer.SEARCH)
        assert app.lights()[Layer.SEARCH] is Light.PASS and app.find("recallChart")
        app.menu("undo")
        app.yes()
    assert tree(agent.workspace) == before
