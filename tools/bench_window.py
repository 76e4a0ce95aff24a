"""Measures the real window on the OpenClaw home in $HOME, and prints one line of JSON.

launch  whole-process seconds to the first painted lights, beside an empty QMainWindow
stall   the longest gap of a 5 ms timer on the GUI thread while every agent is checked
idle    CPU share and memory while watching, then memory before and after 1,000 file changes

With no screen it uses Qt's offscreen platform. `idle` writes one note in the first agent's workspace, and
removes it again.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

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
import os, memlight.cli
memlight.cli.parse([])
from memlight.ui.app import run
run(observe=lambda window: window.page.lights.painted.connect(lambda: os._exit(0)))
raise SystemExit("Memlight is already running for this home")
"""


def launch(options):
    def seconds(script):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", script], env=environment, check=True, stdin=subprocess.DEVNULL)
        return time.perf_counter() - start

    # An installed app has its bytecode. The first, uncounted round writes it.
    with tempfile.TemporaryDirectory() as bytecode:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        guarded = [f"import signal; signal.alarm(60)\n{script}" for script in (_MEMLIGHT, _EMPTY)]
        rounds = [[seconds(script) for script in guarded] for _round in range(options.rounds + 1)]
    lights, empty = map(statistics.median, zip(*rounds[1:], strict=True))
    return {
        "lights_seconds": lights,
        "empty_seconds": empty,
        "ratio": lights / empty,
        "rounds": options.rounds,
    }


def _in_the_app(script):
    """Runs the app, and `script(window)` on its thread: a generator that yields conditions to wait for."""
    from memlight.ui.app import run

    results = []

    def observe(window):
        from PySide6.QtCore import QTimer

        steps = script(window)

        def go_on(condition):
            if isinstance(condition, int | float):
                QTimer.singleShot(int(condition * 1000), lambda: go_on(lambda: True))
            elif not condition():
                QTimer.singleShot(20, lambda: go_on(condition))
            else:
                try:
                    go_on(next(steps))
                except StopIteration as end:
                    results.append(end.value)
                    window.quit()
                except Exception:
                    window.quit()
                    sys.__excepthook__(*sys.exc_info())

        window.completed.connect(lambda: go_on(lambda: True))

    run(observe=observe)
    return (
        results[0]
        if results
        else sys.exit("nothing was measured: is Memlight already running for this home?")
    )


def stall(options):
    def script(window):
        from PySide6.QtCore import Qt, QTimer

        board, ticks = window.board, [time.perf_counter()]
        timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        for _round in range(options.rounds):
            yield lambda: not board.worker.busy
            board.discover()
        yield lambda: not board.worker.busy
        gaps = sorted(1000 * (later - earlier) for earlier, later in pairwise(ticks))
        return {
            "longest_stall_ms": gaps[-1],
            "p99_stall_ms": gaps[len(gaps) * 99 // 100],
            "agents": sum(agent.report is not None for agent in board.agents),
            "rounds": options.rounds + 1,
            "seconds": ticks[-1] - ticks[0],
        }

    return _in_the_app(script)


def idle(options):
    def script(window):
        import psutil

        board, process, checks = window.board, psutil.Process(), []

        def megabytes():
            return process.memory_info().rss / 1e6

        yield lambda: not board.worker.busy
        yield 2
        cpu, start = time.process_time(), time.perf_counter()
        yield options.seconds
        share, resting = (time.process_time() - cpu) / (time.perf_counter() - start), megabytes()

        note = Path(board.agents[0].report.survey.workspace, "memory", f"benchmark-{os.getpid()}.md")
        board.changed.connect(lambda agent: checks.append(agent))

        def change(times):
            """In bursts, each followed by the check that it causes."""
            for number in range(times):
                seen = len(checks)
                note.write_text(f"Change {number}.\n")
                yield 0.005
                if number % 20 == 19:
                    yield lambda seen=seen: len(checks) > seen or time.time() - note.stat().st_mtime > 5
            yield 2
            yield lambda: not board.worker.busy

        try:
            yield from change(100)  # the first checks still grow the heap to its working size
            before, earlier = megabytes(), len(checks)
            yield from change(options.changes)
        finally:
            note.unlink(missing_ok=True)
        return {
            "idle_cpu_percent": 100 * share,
            "idle_rss_mb": resting,
            "rss_before_mb": before,
            "rss_after_mb": megabytes(),
            "changes": options.changes,
            "checks": len(checks) - earlier,
        }

    return _in_the_app(script)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    measures = {measure.__name__: measure for measure in (launch, stall, idle)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--rounds", type=int, default=11, help="launches, or checks of all agents")
    parser.add_argument("--seconds", type=float, default=30, help="how long to watch idly")
    parser.add_argument("--changes", type=int, default=1000)
    options = parser.parse_args()
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    figures = {name: round(value, 3) for name, value in measures[options.measure](options).items()}
    print(json.dumps({"measure": options.measure, **figures}))


if __name__ == "__main__":
    main()
