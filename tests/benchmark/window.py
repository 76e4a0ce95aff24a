"""The real window, on the screen in DISPLAY, or else on Qt's offscreen platform."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmark.rig import decade_of_notes, side_by_side, write_notes, year_of_notes
from tests.support import recipes
from tests.support.live import eventually

_EMPTY = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Empty(QMainWindow):
    def paintEvent(self, event):
        os._exit(0)
app = QApplication([])
window = Empty()
window.resize(1080, 720)
window.show()
app.exec()
"""
_MEMLIGHT = """
import functools, os
from memlight import cli
from memlight.ui import app
def end():
    os._exit(0)
def observe(window):
    {}
app.run = functools.partial(app.run, observe=observe)
cli.main([])
raise SystemExit("the window did not open")
"""
# The lights are painted with the rest of the real page, whose buttons work from then on.
_TO_LIGHTS = _MEMLIGHT.format("window.page.lights.painted.connect(end)")
_TO_COMPLETE = _MEMLIGHT.format("window.completed.connect(end)")


def _python(home, *arguments):
    screen = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    if sys.platform == "linux" and not screen.get("DISPLAY"):
        screen["QT_QPA_PLATFORM"] = "offscreen"
    command, root = [sys.executable, *arguments], Path(__file__).parents[2]
    return subprocess.run(command, env=home.env | screen, cwd=root, stdout=subprocess.PIPE, check=True).stdout


def from_inside(home, *arguments):
    return json.loads(_python(home, "-m", "tests.benchmark.in_window", *arguments))


def _nineteen_more(home):
    """They are not indexed, to spare the time. A check still reads all their notes."""
    home.configure({"agents": {"entries": {"main": {"workspace": str(home.workspace)}}}})
    for number in range(19):
        write_notes(home.add_agent(f"other{number}"), 365)


def launch():
    with year_of_notes() as agent:
        _nineteen_more(agent.home)

        def timed(script):
            def seconds():
                start = time.perf_counter()
                _python(agent.home, "-c", script)
                taken = time.perf_counter() - start
                time.sleep(0.1)  # an engine that is still leaving must not slow the next contender
                return taken

            return seconds

        empty, lights, complete = side_by_side(*map(timed, (_EMPTY, _TO_LIGHTS, _TO_COMPLETE)), rounds=21)
    print(
        f"launch: an empty window {empty:.3f} s;"
        f" usable, with its first verdict, {lights:.3f} s, {lights / empty:.2f} times;"
        f" with the menus’ items and the tray {complete:.3f} s, {complete / empty:.2f} times",
        flush=True,
    )


def stall():
    with year_of_notes() as agent:
        home = recipes.track(agent).index().home
        _nineteen_more(home)
        alone = from_inside(home, "stall", "files", "runtime", "trace")
        print(f"longest stall in ms, 20 agents, no gateway: {alone}", flush=True)
        home.start_gateway()
        # For a while after it is ready, a gateway takes both cores.
        eventually(lambda: psutil.cpu_percent(interval=3) < 10)
        beside = from_inside(home, "stall", "files", "runtime", "session")
        print(f"longest stall in ms, 20 agents, with a gateway: {beside}", flush=True)


def idle_figures(home):
    message = (
        "watching 3,650 notes, both processes: {percent:.1f} % of a core, {resting} MB;"
        " 1,000 changes, {checks} checks: {before} MB before, {after} MB after"
    )
    return message.format_map(from_inside(home, "idle"))


def idle():
    print(idle_figures(decade_of_notes()), flush=True)
