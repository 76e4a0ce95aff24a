"""Runs the real app on the OpenClaw home in $HOME, measures it from inside, and prints one line of JSON."""

import functools
import json
import os
import sys
import time
from pathlib import Path

from memlight.cli import main
from memlight.ui import app


def in_the_app(script):
    """Runs `script(window)` on the app's thread: a generator of conditions or seconds to wait for."""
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

        go_on(0)

    app.run = functools.partial(app.run, observe=observe)
    main([])
    return results[0] if results else sys.exit("nothing was measured")


def _at_rest(window):
    return lambda: window.watch and not window.agent_list.worker.busy


def _stopwatch(window):
    """The longest gap of a 5 ms timer in each phase, in ms, and what ends a phase."""
    from PySide6.QtCore import Qt, QTimer

    longest, last, gaps = {}, time.perf_counter(), []

    def tick():
        nonlocal last
        earlier, last = last, time.perf_counter()
        gaps.append(last - earlier)

    def end(phase):
        yield _at_rest(window)
        longest[phase] = round(1000 * max(gaps))
        gaps.clear()

    timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    return longest, end


def stall(window, *phases):
    """In each phase, all agents' files are checked again too."""
    longest, end = _stopwatch(window)
    yield from end("launch")
    agent_list = window.agent_list
    window.sidebar.choose(agent_list.agents[0])  # it has opened on one of those that are not indexed
    for phase in phases:
        yield from _begin(window, phase)
        for _round in range(5):
            yield _at_rest(window) if phase == "files" else 1
            agent_list.discover()
        yield from end(phase)
        diagnosis = window.agent.report.diagnosis
        assert all(agent.report for agent in agent_list.agents)
        assert phase in ("files", "trace") or diagnosis.depth == phase, diagnosis
        assert all(each.light in ("pass", "warn") for each in diagnosis.covered), diagnosis
    return longest


def memory(window):
    """Opens the Memory view on its first file, scrolls through that and the list, filters and reviews."""
    from PySide6.QtWidgets import QPushButton

    longest, end = _stopwatch(window)
    yield from end("launch")
    window.findChild(QPushButton, "memory").click()
    reader = window.views.memory.reader
    yield lambda: reader.text.file and not reader.text.is_filling
    yield from end("open")
    for bar in (reader.text.verticalScrollBar(), reader.files.verticalScrollBar()):
        for step in range(41):
            bar.setValue(bar.maximum() * step // 40)
            yield 0.02
    yield from end("scroll")
    everything = len(reader.files.files)
    for words in ("t300l2", "2020-0", ""):
        reader.filter.setText(words)
        yield lambda: not reader.is_waiting and _at_rest(window)() and not reader.text.is_filling
        assert (0 < len(reader.files.files) < everything) == bool(words)
    yield from end("filter")
    window.findChild(QPushButton, "review").click()
    yield from end("review")
    return longest


def changes(window):
    """Times the opening of Changes, and then corrections of MEMORY.md, five of each."""
    from PySide6.QtWidgets import QDialog, QPushButton

    from memlight.api.next_steps import Repair
    from memlight.model.plan import Choices, Place
    from memlight.model.vocabulary import Action

    longest, end = _stopwatch(window)
    yield from end("launch")
    yield 1
    times, start = {}, time.perf_counter()

    def note(name):
        times.setdefault(name, []).append(round(1000 * (time.perf_counter() - start)))

    for _round in range(5):
        start = time.perf_counter()
        window.findChild(QPushButton, "changes").click()
        yield lambda: window.views.changes.findChild(QPushButton, "keep")
        note("open")
        yield _at_rest(window)
        yield 0.3
        window.findChild(QPushButton, "health").click()
    yield from end("changes")
    workspace = Path(window.agent.target.state_dir, "workspace")
    for number in range(5):
        text = f"The studio opens at {number + 5} sharp."
        choices = Choices(at=Place("MEMORY.md", 3), text=text)
        window.commands.make(Repair(Action.CORRECT_PASSAGE, choices=choices))
        yield lambda: window.findChild(QPushButton, "yes") and _at_rest(window)()
        start = time.perf_counter()
        window.findChild(QPushButton, "yes").click()
        assert not any(each.isVisible() for each in window.findChildren(QDialog))
        note("free")
        yield lambda text=text: text in (workspace / "MEMORY.md").read_text()
        note("on disk")
        yield _at_rest(window)
        yield 0.3
    yield from end("edits")
    return {"median": {name: sorted(each)[2] for name, each in times.items()}, "longest stall": longest}


def _begin(window, phase):
    from memlight.model.vocabulary import Depth

    if phase == "trace":
        window.page.words.setText("studio opens")
        yield lambda: not window.page.trace.is_waiting
    elif phase != "files":
        window.agent_list.check(window.agent, Depth(phase))


def idle(window):
    """Of both processes: CPU share and memory while watching, and memory around 1,000 changes to a note."""
    import psutil

    yield _at_rest(window)
    agent_list, checks = window.agent_list, []
    both = [psutil.Process(), psutil.Process(agent_list.worker.link.pid)]

    def megabytes():
        return round(sum(process.memory_info().rss for process in both) / 1e6)

    def cpu_seconds():
        return sum(sum(process.cpu_times()[:2]) for process in both)

    yield 2
    cpu, start = cpu_seconds(), time.perf_counter()
    yield 30
    share, resting = (cpu_seconds() - cpu) / (time.perf_counter() - start), megabytes()

    note = Path(agent_list.agents[0].target.state_dir, "workspace/memory", f"benchmark-{os.getpid()}.md")
    agent_list.changed.connect(lambda agent: checks.append(agent))

    def change(times):
        """In bursts, each followed by the check that it causes."""
        for number in range(times):
            seen = len(checks)
            note.write_text(f"Change {number}.\n")
            yield 0.005
            if number % 20 == 19:
                yield lambda seen=seen: len(checks) > seen or time.time() - note.stat().st_mtime > 5
        yield 2
        yield _at_rest(window)

    try:
        yield from change(100)  # the first checks still grow the heap to its working size
        before, earlier = megabytes(), len(checks)
        yield from change(1000)
    finally:
        note.unlink(missing_ok=True)
    return {
        "percent": 100 * share,
        "resting": resting,
        "before": before,
        "after": megabytes(),
        "checks": len(checks) - earlier,
    }


if __name__ == "__main__":
    measure = {"stall": stall, "idle": idle, "memory": memory, "changes": changes}[sys.argv[1]]
    print(json.dumps(in_the_app(lambda window: measure(window, *sys.argv[2:]))))
