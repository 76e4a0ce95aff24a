"""History and practice, through the window."""

import shutil

from memlight.engine.store.history import History
from memlight.model.vocabulary import Layer, Light, State
from tests.support.homes import MEMORY, write
from tests.support.live import tree
from tests.support.window.values import LONG


def test_the_history_outlasts_a_restart_and_says_what_changed_when_a_light_failed(files, launch):
    launch().window.quit()
    write(files.workspace / "MEMORY.md", LONG)
    files.configure({"agents": {"defaults": {"bootstrapMaxChars": 8000}}})
    app = launch()
    app.open_history()
    assert "First seen" in app.text("intro")
    assert app.text("entry") == "Startup: Part of MEMORY.md never reaches the agent"
    assert "changed from 20,000 to 8,000" in app.words() and "MEMORY.md grew from" in app.words()
    assert not app.find("sizePlot").grab().isNull()


def test_the_history_lists_repairs_and_is_erased_only_after_a_yes(files, launch):
    history = History(files.services().store)
    write(files.workspace / "MEMORY.md", MEMORY.encode("utf-16"))
    app = launch()
    app.press_main()
    app.yes()
    app.close_dialog()
    app.open_history()
    assert "Repair: Save it as plain text" in app.words()
    app.click("erase")
    app.close_dialog()
    assert history.timeline(files.target())
    app.stop_watching()
    app.click("erase")
    app.yes()
    assert "Nothing is on record" in app.text("intro") and "Repair" not in str(
        history.timeline(files.target())
    )


def test_a_damaged_history_is_told_of_and_the_lights_still_come(files, launch):
    write(History(files.services().store).path, "not a database " * 100)
    app = launch()
    assert "history.sqlite was damaged" in app.text("banner")
    assert app.lights()[Layer.FILE] is Light.PASS


def test_practice_from_the_not_found_screen_and_back_leaves_nothing(files, launch):
    shutil.rmtree(files.state)
    app = launch()
    before = set(tree(files.folder))
    app.click("practise")
    assert "sample agents" in app.text("practice") and not app.main_window.isVisible()
    app.choose_agent("Practice: garbled text")
    assert app.verdict() is State.UNREADABLE_TEXT
    app.press_main()
    app.yes()
    app.close_dialog()
    assert app.lights()[Layer.FILE] is Light.PASS
    app.click("leavePractice")
    assert app.find("notFound")
    assert not any("practice" in name for name in set(tree(files.folder)) - before)


def test_quitting_during_practice_ends_both_windows(qtbot, files, launch):
    app = launch()
    app.menu("practise")
    scratch, engine = files.services().store.data_dir / "practice", app.window.agent_list.worker.link
    assert scratch.exists() and engine.pid != app.link.pid
    with qtbot.waitSignal(app.main_window.ended):
        app.menu("quit")
    assert not scratch.exists() and not app.window.isVisible()
    qtbot.waitUntil(lambda: engine.pid is None)
