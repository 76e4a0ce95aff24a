"""The whole window on real files, with no OpenClaw program: all that depth `files` can show."""

import json
import shutil
import threading

import pytest
from msgspec import structs
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from memlight.desk import receipts
from memlight.desk.keyrings import KeyProblem
from memlight.files import crash_log
from memlight.model.catalogue import STATES
from memlight.model.vocabulary import Depth, Layer, Light, SessionKind, State
from memlight.ui.widgets.theme import DARK, LIGHT, colours
from tests.support.homes import MEMORY, write
from tests.support.window import values
from tests.support.window.values import LONG, as_page


def test_the_first_screen_has_one_verdict_and_one_accented_button(files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    assert app.dialog is None
    assert app.text("verdict") == STATES[State.BOOTSTRAP_TRUNCATED].title
    assert app.lights()[Layer.BOOTSTRAP] is Light.FAIL
    buttons = app.window.findChildren(QAbstractButton)
    assert [b.text() for b in buttons if b.isVisible() and b.property("kind") == "accent"] == [
        "Raise the size limit…"
    ]


def test_an_opened_light_explains_itself_and_leads_to_the_cut_map_and_help(files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    app.open_row(Layer.BOOTSTRAP)
    entry = STATES[State.BOOTSTRAP_TRUNCATED]
    assert entry.verification in app.words() and "Worked out from the files just now" in app.words()
    app.click("cutMap")
    assert app.text("memoryText") == as_page(LONG)
    assert "too long" in app.text("gauge") and "Cut off" in app.text("chosen")
    app.click("health")
    app.click("help")
    assert entry.impact in app.text("helpText")


def test_coming_back_to_the_window_checks_again(qtbot, files, launch):
    app = launch()
    other = QWidget()
    qtbot.addWidget(other)
    for window in (app.window, other, app.window):
        if window is other:
            (files.workspace / "MEMORY.md").unlink()
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        app.settle()
    assert app.verdict() is State.MISSING_ON_DISK


def test_each_of_twenty_agents_has_its_own_light(files, launch):
    workspaces = [files.add_agent(f"agent{n}") for n in range(20)]
    write(workspaces[13] / "MEMORY.md", MEMORY.encode("utf-16"))
    app = launch()
    app.choose_agent("agent13")
    assert app.states()[Layer.FILE] is State.UNREADABLE_TEXT
    assert app.find("agents").currentItem().data(Qt.ItemDataRole.AccessibleTextRole) == "agent13, Problem"
    app.choose_agent("agent14")
    assert app.states()[Layer.FILE] is State.OK


def test_a_shared_session_goes_without_memory_and_nothing_offers_to_change_that(launch):
    app = launch()
    app.choose_session_kind(SessionKind.GROUP)
    assert app.states()[Layer.SCOPE] is State.SCOPE_EXCLUDED
    app.open_row(Layer.SCOPE)
    offered = app.find("body-scope").findChildren(QAbstractButton)
    assert {button.objectName() for button in offered} == {"technical", "help"}


def test_from_the_not_found_screen_to_lights(files, launch):
    elsewhere = shutil.move(files.state, files.folder / "elsewhere")
    app = launch()
    assert "No OpenClaw agent was found" in app.words()
    app.click("chooseFolder")
    app.pick_path(files.folder / "tmp")
    assert app.text("title") == "This folder cannot be used"
    app.close_dialog()
    app.click("chooseFolder")
    app.pick_path(elsewhere)
    assert app.report.target.state_dir == elsewhere
    app.menu("settings")
    app.click("forget")
    app.close_dialog()
    assert app.find("notFound")


def test_a_broken_config_is_unknown_with_its_cause(files, launch):
    write(files.config_path, "{ not json")
    app = launch()
    assert app.lights()[Layer.WORKSPACE] is Light.UNKNOWN
    assert "settings cannot be used" in app.text("verdict")


def test_damaged_settings_are_reported_and_set_aside_and_the_lights_still_come(files, launch):
    path = write(files.services().store.settings.path, "{ damaged")
    app = launch()
    assert str(path) in app.words() and app.lights()[Layer.FILE] is Light.PASS
    assert [kept.read_text() for kept in path.parent.glob("*damaged*")] == ["{ damaged"]


def test_theme_and_size_are_remembered(launch):
    app = launch()
    app.menu("settings")
    app.click("theme-dark")
    app.close_dialog()
    app.window.resize(app.window.width(), 571)
    app.window.close()
    app.link.wait(60)
    again = launch()
    assert (colours(), again.window.height()) == (DARK, 571)
    again.menu("settings")
    again.click("theme-light")
    assert colours() is LIGHT


def test_the_keyboard_reaches_every_control_in_reading_order_and_each_has_a_name(qtbot, files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    qtbot.waitUntil(app.window.isActiveWindow)
    qtbot.keyClick(app.find("light-bootstrap"), Qt.Key.Key_Return)
    app.find("agents").setFocus()
    stops = []
    while (focused := QApplication.focusWidget()) not in stops:
        stops.append(focused)
        qtbot.keyClick(focused, Qt.Key.Key_Tab)
    names = [stop.objectName() for stop in stops]
    expected = [
        "agents",
        "mainButton",
        "light-workspace",
        "light-bootstrap",
        "raise-budget",
        "light-index",
        "saveReceipt",
    ]
    assert [name for name in names if name in expected] == expected
    buttons = app.window.centralWidget().findChildren(QAbstractButton)
    assert {button for button in buttons if button.isVisible()} <= set(stops)
    assert all(stop.accessibleName() or stop.text() for stop in stops)
    assert app.find("light-bootstrap").accessibleName().startswith("Startup, Problem, Part of MEMORY.md")


def test_it_fits_a_small_screen(files, launch):
    write(files.workspace / "MEMORY.md", LONG)
    app = launch()
    app.window.resize(1024, 640)
    app.open_row(Layer.BOOTSTRAP)
    assert (app.window.width(), app.window.height()) == (1024, 640)
    assert not app.find("words").geometry().intersects(app.find("changes").parentWidget().geometry())
    for name in ("mainButton", "curate-memory", "saveReceipt"):
        button = app.find(name)
        assert button.mapTo(app.window, button.rect().topRight()).x() < 1024


def test_a_receipt_says_why_it_is_unsigned_and_can_be_dropped_back(files, launch):
    app = launch()
    app.click("saveReceipt")
    assert "Unsigned" in app.words() and "keyring" in app.words() and "does not prove" in app.words()
    app.yes()
    app.pick_path(path := files.folder / "receipt.json")
    assert json.loads(path.read_text())["verdict"] == app.verdict()

    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    copy, nothing = Qt.DropAction.CopyAction, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(
        QDropEvent(QPointF(), copy, dropped, Qt.MouseButton.LeftButton, nothing, QEvent.Type.Drop)
    )
    app.settle()
    assert app.text("title") == "This receipt is unsigned"
    assert app.find("light-file").finding.light is Light.PASS


def test_an_opened_receipt_tells_observed_lights_from_predicted_ones(files, launch):
    observed, predicted = (values.report(depth=depth).diagnosis for depth in (Depth.RUNTIME, Depth.FILES))
    mixed = structs.replace(observed, findings=predicted.findings[:2] + observed.findings[2:])
    path = write(files.folder / "receipt.json", receipts.dumps(receipts.issue(mixed, KeyProblem.NO_KEY)))
    app = launch()
    app.window.commands.open_receipt(path)
    app.settle()
    assert app.find("light-file").accessibleName().endswith("From files")
    assert app.find("light-search").accessibleName().endswith("Confirmed")


@pytest.mark.parametrize("name", ["tmp", "absent", ".openclaw/openclaw.json"])
def test_what_is_no_receipt_is_refused(files, launch, name):
    app = launch()
    app.window.commands.open_receipt(files.folder / name)
    app.settle()
    assert app.text("title") == "This file cannot be shown"


def test_a_report_is_shown_before_it_is_copied(launch):
    app = launch()
    QGuiApplication.clipboard().setText("earlier")
    app.click("copyReport")
    assert app.text("report") == receipts.summary(
        app.report.diagnosis, app.window.agent.verdict.sentence
    ).removesuffix("\n")
    assert QGuiApplication.clipboard().text() == "earlier"
    app.yes()
    assert QGuiApplication.clipboard().text() == receipts.summary(
        app.report.diagnosis, app.window.agent.verdict.sentence
    )


@pytest.mark.parametrize("state", STATES)
def test_every_state_has_its_help_page(shown, state):
    from memlight.ui.dialogs.help import Help

    parent = shown(QWidget())
    text = Help(parent, values.report(state).diagnosis[STATES[state].layer]).findChild(QWidget, "helpText")
    assert STATES[state].impact in text.toPlainText() and state in text.toPlainText()


def test_an_unexpected_error_gets_a_calm_dialog_and_a_log_without_its_message(files, launch):
    app = launch()
    app.window.agent_list.worker.start(lambda job: {}["private words"], pytest.fail, lambda message: None)
    with pytest.raises(AssertionError, match="crashed"):
        app.settle()
    assert app.text("title") == "Something unexpected happened"
    logged = crash_log.log_path().read_text()
    assert "KeyError" in logged and "private words" not in logged + app.words()


def test_closing_during_work_cancels_it_and_waits_with_the_window_alive(qtbot, launch):
    app = launch()
    started, may_end = threading.Event(), threading.Event()

    def work(job):
        started.set()
        try:
            job.sleep(60)
        finally:
            may_end.wait(60)

    app.window.agent_list.worker.start(work, pytest.fail, pytest.fail)
    qtbot.waitUntil(started.is_set)
    app.window.close()
    assert app.window.isVisible() and "tidying up" in app.text("banner")
    may_end.set()
    qtbot.waitUntil(lambda: not app.window.isVisible())
