"""The window and its engine: the first page, and what is shown when either of them fails."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from memlight.api.next_steps import UiCommand
from memlight.desk.link.child import EngineLink
from memlight.desk.link.launch import engine_command
from memlight.desk.vault import Vault
from memlight.model.catalogue import STATES
from memlight.model.vocabulary import Layer, Light, State
from memlight.ui.main import window as window_module
from memlight.ui.main.window import Window
from memlight.ui.wording.looks import Shape
from tests.support.client import has_ended
from tests.support.homes import MEMORY, write
from tests.support.live import eventually
from tests.support.window.driver import Driver
from tests.support.window.values import LONG


def start_app(files, script="", **options):
    script = f"import sys, memlight.cli\n{script}\nsys.exit(memlight.cli.main([]))"
    return psutil.Popen(
        [sys.executable, "-c", script], env=files.env | {"QT_QPA_PLATFORM": "offscreen"}, **options
    )


def test_the_first_page_is_the_real_one_with_its_verdict(qtbot, files, monkeypatch):
    monkeypatch.setattr(window_module, "_PATIENCE_SECONDS", 60)
    write(files.workspace / "MEMORY.md", LONG)
    window = Window(link := EngineLink(engine_command(), Vault(), files.env))
    try:
        assert window.findChild(object, "verdict").text() == STATES[State.BOOTSTRAP_TRUNCATED].title
        button = window.findChild(object, "mainButton")
        assert (button.text(), button.isEnabled()) == ("Raise the size limit…", True)
    finally:
        window.quit()
        link.wait(60)
        window.deleteLater()


def test_the_engine_starts_before_qt_is_loaded_and_the_window_loads_none_of_it(files):
    script = """
import functools, os
from memlight.ui import app
launch = app.launch
app.launch = lambda command: print("PySide6" in sys.modules) or launch(command)
def observe(window):
    window.completed.connect(lambda: (print(*sys.modules), window.quit()))
app.run = functools.partial(app.run, observe=observe)
"""
    with start_app(files, script, stdout=subprocess.PIPE, text=True) as app:
        qt_first, *loaded = app.communicate(timeout=120)[0].split()
    assert (app.returncode, qt_first) == (0, "False")
    assert "memlight.ui.main.alerts" in loaded and "memlight.engine" not in loaded


def test_a_window_that_is_killed_leaves_no_process(files):
    with start_app(files) as app:
        try:
            eventually((files.services().store.data_dir / "history.sqlite").exists)
            [engine] = app.children(recursive=True)
        finally:
            app.kill()
    eventually(lambda: has_ended(engine.pid))


def test_a_failure_during_the_launch_is_told_and_logged(files):
    with start_app(
        files, "sys.modules['memlight.ui.main.sidebar'] = None", stderr=subprocess.PIPE, text=True
    ) as app:
        told = app.communicate(timeout=120)[1]
    assert app.returncode == 3 and "errors.log" in told and "Traceback" not in told
    assert "ModuleNotFoundError" in (files.services().store.data_dir / "errors.log").read_text()


def test_when_the_engine_dies_the_lights_are_unknown_until_the_next_one_has_looked(qtbot, files, launch):
    app = launch()
    agent_list, shown = app.window.agent_list, []
    agent_list.changed.connect(
        lambda agent: shown.append(
            (agent.standing.shape, app.text("explanation"), app.find("light-file").accessibleName())
        )
    )
    os.kill(first := app.link.pid, signal.SIGKILL)
    app.wait_for(lambda: shown and app.report)
    shape, explanation, light = shown[0]
    assert shape is Shape.UNKNOWN and "ended unexpectedly" in explanation and light == "File, Could not check"
    assert app.link.pid != first and app.lights()[Layer.FILE] is Light.PASS
    assert "starts it again" in app.text("banner")

    write(files.workspace / "MEMORY.md", LONG)
    app.wait_for(lambda: app.verdict() is State.BOOTSTRAP_TRUNCATED)


def test_a_preview_does_not_outlive_its_engine(files, launch):
    memory = write(files.workspace / "MEMORY.md", garbled := MEMORY.encode("utf-16"))
    app = launch()
    app.press_main()
    os.kill(app.link.pid, signal.SIGKILL)
    app.wait_for(lambda: app.report is None)
    app.yes()
    assert "out of date" in app.text("problem") and memory.read_bytes() == garbled
    app.click("again")
    app.yes()
    assert memory.read_text(encoding="utf-8-sig") == MEMORY


def test_the_window_takes_clicks_while_its_engine_hangs(qtbot, launch):
    app = launch()
    os.kill(engine := app.link.pid, signal.SIGSTOP)
    try:
        app.window.commands.make(UiCommand.CHECK_AGAIN)
        app.find("light-file").click()
        qtbot.waitUntil(lambda: bool(app.find_all("body-file")))
        assert app.window.agent_list.worker.busy
    finally:
        os.kill(engine, signal.SIGCONT)
    app.settle()


@pytest.mark.parametrize("script", ["echo nonsense", "exit 1"])
def test_an_engine_that_never_works_is_not_taken_for_a_computer_with_no_agent(qtbot, files, script):
    with Driver(qtbot, files.services(), patience=60, command=["/bin/sh", "-c", script]) as app:
        assert "could not look for agents" in app.words() and "stopped working" in app.words()
