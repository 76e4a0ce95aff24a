"""The launch: the scout's glance, the opening screen, and the window that takes its place."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from memlight.model.catalogue import STATES
from memlight.model.vocabulary import Layer, State
from memlight.ui import first_look
from memlight.ui.looks import Shape
from memlight.ui.scout import Scout
from memlight.ui.window import Window
from tests.support.homes import write
from tests.support.live import eventually, tree
from tests.ui.values import LONG


@pytest.fixture
def at_home(files, monkeypatch):
    for name, value in files.env.items():
        monkeypatch.setenv(name, value)
    return files


@pytest.fixture
def opened(qtbot, at_home):
    window = Window()
    yield window
    window.quit()
    qtbot.waitUntil(lambda: not window.isVisible())
    window.deleteLater()


@pytest.fixture
def font_size(qapp, request):
    usual = QApplication.font()
    QApplication.setFont(QFont(usual.family(), request.param))
    yield
    QApplication.setFont(usual)


def test_the_scout_brings_the_lights_and_stores_nothing(at_home):
    write(at_home.workspace / "MEMORY.md", LONG)
    before = tree(at_home.folder)
    glance = Scout().glance(patience=60)
    assert glance.verdict.sentence == STATES[State.BOOTSTRAP_TRUNCATED].title
    assert glance.lights[list(Layer).index(Layer.BOOTSTRAP)].shape is Shape.FAIL_PREDICTED
    assert tree(at_home.folder) == before


def test_the_scout_runs_no_module_of_the_working_folder(at_home, monkeypatch):
    write(at_home.folder / "memlight.py", "open('ran', 'w')")
    monkeypatch.chdir(at_home.folder)
    assert Scout().glance(patience=60)
    assert not (at_home.folder / "ran").exists()


def test_with_unreadable_settings_there_is_no_glance(at_home):
    write(at_home.services().store.settings.path, "{")
    assert Scout().glance(patience=60) is None


@pytest.mark.parametrize("script", ["echo nonsense", "exit 1", None])
def test_a_scout_that_fails_brings_nothing(tmp_path, monkeypatch, script):
    if script:
        write(tmp_path / "python", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert Scout().glance(patience=60) is None


def test_a_scout_that_hangs_is_ended(tmp_path, monkeypatch):
    script = '#!/bin/sh\necho $$ > "$0.new"\nmv "$0.new" "$0.pid"\nexec sleep 600\n'
    monkeypatch.setattr(sys, "executable", str(write(tmp_path / "python", script)))
    os.chmod(sys.executable, 0o755)
    scout = Scout()
    eventually((tmp_path / "python.pid").exists)
    assert scout.glance(patience=0.01) is None

    def is_gone():
        try:
            os.kill(int((tmp_path / "python.pid").read_text()), 0)
        except ProcessLookupError:
            return True

    eventually(is_gone, 30)


def test_the_opening_screen_needs_none_of_the_engine():
    script = "import sys, memlight.cli, memlight.ui.app, memlight.ui.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "memlight.ui.opening" in loaded
    assert not {"msgspec", "memlight.engine.check", "memlight.engine.openclaw", "memlight.ui.widgets"} & set(
        loaded
    )


@pytest.mark.parametrize(
    ("font_size", "width", "theme"),
    [(9, 1080, "light"), (13, 900, "dark"), (11, 1601, "light")],
    indirect=["font_size"],
)
def test_nothing_moves_when_the_window_takes_over(qtbot, font_size, at_home, opened, width, theme):
    write(at_home.workspace / "MEMORY.md", LONG)
    at_home.services().store.settings.set(theme=theme)
    opened.open_with(first_look.glance(at_home.services()))
    opened.resize(width, 1100)
    opened.show()
    before = opened.grab().toImage()
    assert not opened.is_furnished
    qtbot.waitUntil(lambda: bool(opened.watch) and not opened.board.worker.busy, timeout=60_000)
    after = opened.grab().toImage()

    labels = [opened.findChild(object, name) for name in ("agentName", "verdict", "explanation")]
    for part in (*labels, *opened.page.lights.rows.values()):
        area = QRect(part.mapTo(opened, QPoint()), part.size())
        if part not in labels:
            area.adjust(10, 0, -30, 0)  # the card's corners, and the chevron
        assert before.copy(area) == after.copy(area), part.objectName()
    assert opened.focusWidget() is opened.sidebar.focusProxy()


def test_the_window_shows_its_own_check_and_not_the_scouts(qtbot, at_home, opened):
    opened.open_with(first_look.glance(at_home.services()))
    (at_home.workspace / "MEMORY.md").unlink()
    opened.show()
    qtbot.waitUntil(lambda: opened.is_furnished, timeout=60_000)
    assert opened.agent.report.diagnosis[Layer.FILE].state is State.MISSING_ON_DISK


def test_closing_during_the_opening_ends_the_app(qtbot, at_home, opened):
    opened.open_with(first_look.glance(at_home.services()))
    opened.show()
    with qtbot.waitSignal(opened.ended):
        opened.close()
    opened.furnish(at_home.services())
    assert not (opened.isVisible() or opened.is_furnished)


@pytest.mark.parametrize("broken", ["memlight.ui.first_look", "memlight.ui.sidebar"])
def test_a_failure_behind_the_opening_ends_the_app_and_is_logged(at_home, broken):
    script = f"import sys, memlight.cli; sys.modules[{broken!r}] = None; sys.exit(memlight.cli.main([]))"
    patient = "import memlight.ui.scout as s; s.Scout.glance.__defaults__ = (60,)\n"
    env = at_home.env | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run([sys.executable, "-c", patient + script], env=env, capture_output=True, timeout=120)
    assert done.returncode == 1
    assert "ModuleNotFoundError" in (at_home.services().store.data_dir / "errors.log").read_text()
