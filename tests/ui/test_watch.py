"""What the window notices by itself, on real files and real file events."""

import os
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSystemTrayIcon

from memlight.desk import autostart
from memlight.engine.ledger.ledger import Ledger
from memlight.model.catalogue import STATES
from memlight.model.vocabulary import Action, Layer, Light, SessionKind, State
from memlight.ui.wording.looks import Shape
from tests.support.homes import MEMORY, write
from tests.support.window.values import LONG

PRECIOUS = MEMORY + "".join(
    f"\n## {name}\n\n- {name} has the spare key to room {n}.\n" for n, name in enumerate("ABCDEFGH")
)


@pytest.fixture
def memory(files):
    """With search off, no index can be stale."""
    files.configure({"memory": {"search": {"enabled": False}}})
    return files.workspace / "MEMORY.md"


def save_by_rename(path, text):
    write(path.with_name(".MEMORY.md.swp"), text).replace(path)


@pytest.mark.parametrize("save", [write, save_by_rename])
def test_outgrowing_the_budget_turns_the_light_red_with_one_notification(memory, launch, save):
    app = launch()
    start = time.monotonic()
    save(memory, LONG)
    app.wait_for(lambda: app.lights()[Layer.BOOTSTRAP] is Light.FAIL)
    print(f"red after {time.monotonic() - start:.2f} s")
    title = STATES[State.BOOTSTRAP_TRUNCATED].title
    assert title in app.text("alarm") and app.window.watch.tray.shape is Shape.FAIL
    assert app.find("light-bootstrap").accessibleDescription().startswith("Since ")

    save(memory, LONG + "- One more.\n")
    app.wait_for(lambda: "One more" in app.report.cut_map.text)
    [notification] = app.notifications
    assert title in notification

    save(memory, LONG[:16_000])
    app.wait_for(lambda: app.lights()[Layer.BOOTSTRAP] is Light.PASS)
    assert app.find_all("alarm") == [] and app.window.watch.tray.shape is not Shape.FAIL
    assert len(app.notifications) == 1


def test_a_fault_that_was_there_at_launch_is_no_alarm_and_has_no_known_start(memory, launch):
    write(memory, LONG)
    app = launch()
    assert app.notifications == [] and app.find_all("alarm") == []
    assert app.find("light-bootstrap").accessibleDescription() == ""


def test_another_agents_failure_leads_to_that_agent(files, memory, launch):
    files.add_agent("first")
    second = files.add_agent("second")
    app = launch()
    write(second / "MEMORY.md", LONG)
    app.wait_for(lambda: app.find_all("alarm"))
    assert app.text("agentName") == "first"
    app.click("showAlarm")
    assert (app.text("agentName"), app.verdict()) == ("second", State.BOOTSTRAP_TRUNCATED)


def test_the_watch_goes_on_whichever_kind_of_session_is_in_view(memory, launch):
    app = launch()
    app.choose_session_kind(SessionKind.GROUP)
    write(memory, LONG)
    app.wait_for(lambda: app.find_all("alarm"))
    assert app.verdict() is State.SCOPE_EXCLUDED and len(app.notifications) == 1
    assert app.window.watch.tray.shape is Shape.FAIL
    app.click("showAlarm")
    assert app.verdict() is State.BOOTSTRAP_TRUNCATED and len(app.notifications) == 1


def test_the_operators_own_undo_is_no_alarm(memory, launch):
    write(memory, MEMORY.encode("utf-16"))
    app = launch()
    app.press_main()
    app.yes()
    app.undo()
    assert app.verdict() is State.UNREADABLE_TEXT and app.notifications == []


def test_with_no_tray_closing_the_window_quits(qtbot, launch):
    app = launch()
    with qtbot.waitSignal(app.window.ended):
        app.window.close()


@pytest.mark.qt_log_ignore("systemTrayWindowChanged", extend=True)  # offscreen has no real tray
def test_with_a_tray_the_watch_outlasts_the_window(qtbot, monkeypatch, memory, launch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", staticmethod(lambda: True))
    app = launch()
    with qtbot.assertNotEmitted(app.window.ended):
        app.window.close()
        write(memory, LONG)
        app.wait_for(lambda: app.notifications)
    assert not app.window.isVisible()
    _open, _line, agent, _line, leave = app.window.watch.tray.contextMenu().actions()
    assert agent.text().endswith("Problem")
    agent.trigger()
    assert app.window.isVisible()
    app.window.close()
    with qtbot.waitSignal(app.window.ended):
        leave.trigger()


def test_a_click_on_the_dock_icon_brings_a_hidden_window_back(launch):
    """As Qt reports the click on macOS: first the activation, and then "active" once more."""
    window, states = launch().window, Qt.ApplicationState
    window.hide()
    for state in (states.ApplicationActive, states.ApplicationInactive, states.ApplicationActive):
        window.follow_application(state)
    assert not window.isVisible()
    window.follow_application(states.ApplicationActive)
    assert window.isVisible()


def test_starting_at_login_is_opt_in(launch):
    app = launch()
    app.menu("settings")
    assert not app.find("atLogin").isChecked()
    app.click("atLogin")
    assert autostart.is_enabled(os.environ)
    app.click("atLogin")
    assert not autostart.is_enabled(os.environ)


def lose_memory(app, memory):
    write(memory, "")
    app.wait_for(lambda: app.verdict() is State.MEMORY_LOST)


def test_a_loss_is_told_once_and_chosen_parts_come_back(memory, launch):
    write(memory, PRECIOUS)
    app = launch()
    lose_memory(app, memory)
    app.press_main()
    assert len(app.notifications) == 1 and "C has the spare key" in app.text("diff")
    app.tick_only(next(key for key, text in app.options().items() if text.startswith("C\n")))
    app.yes()
    app.close_dialog()
    assert "C has the spare key" in memory.read_text() and "D has" not in memory.read_text()
    assert app.states()[Layer.FILE] is State.OK


def test_a_loss_on_purpose_is_dismissed_and_the_versions_can_be_erased(files, memory, launch):
    ledger = Ledger(files.services().store.agent(files.target()))
    write(memory, PRECIOUS)
    app = launch()
    lose_memory(app, memory)
    app.start_repair(Layer.FILE, Action.DISMISS_LOSS)
    app.yes()
    app.close_dialog()
    assert app.states()[Layer.FILE] is State.OK and len(ledger.whole_copies("MEMORY.md")) == 2
    app.open_row(Layer.FILE)
    app.click("safetyNet")
    app.click("erase")
    app.yes()
    assert ledger.extent() == (0, 0, 0) and not app.find("keepVersions").isChecked()


@pytest.mark.parametrize(("answer", "kept"), [("versionsYes", 1), ("versionsNo", 0)])
def test_an_off_that_nobody_chose_is_kept_and_asked_about_once(files, memory, launch, answer, kept):
    store = files.services().store.agent(files.target())
    write(store.switches.path, '{"format": 1, "canary_announced": true, "keep_versions": false}')
    app = launch()
    assert Ledger(store).extent() == (0, 0, 0)
    app.click(answer)
    assert app.find_all("versions") == [] and Ledger(store).extent()[0] == kept
    assert launch().find_all("versions") == []
