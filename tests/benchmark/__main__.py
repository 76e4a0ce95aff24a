"""Prints each figure of docs/figures.md. Comparisons are made in turns within this one run."""

import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from memlight.model.vocabulary import Depth
from memlight.openclaw.disk import content_hash
from tests.benchmark.rig import decade_of_notes, run, seconds, side_by_side, write_notes, year_of_notes
from tests.support import recipes
from tests.support.homes import Home, durable_folder
from tests.support.provider import scripted

STATUS = "openclaw memory status --json"


def compare(title, ours, theirs):
    mine, other = side_by_side(ours, theirs)
    print(f"{title}: {mine:.3f} s against {other:.2f} s, {other / mine:.1f} times faster", flush=True)


def check():
    with year_of_notes() as agent:
        compare("check, 365 notes", seconds(agent.home, "memlight check"), seconds(agent.home, STATUS))
    home = decade_of_notes()
    compare("check, 3,650 notes", seconds(home, "memlight check"), seconds(home, STATUS))


def growth():
    small = decade_of_notes()
    with durable_folder() as folder:
        large = (
            Home(folder)
            .with_openclaw()
            .configure({"memory": None})
            .configure({"memory": small.config["memory"]})
        )
        shutil.copytree(small.state / "agents", large.state / "agents")
        write_notes(large.workspace, 36_500)
        # OpenClaw would take very long. A check reads only the list of files, so this copy's is extended.
        with (
            closing(sqlite3.connect(large.state / "agents/main/agent/openclaw-agent.sqlite")) as index,
            index,
        ):
            rows = [
                (f"memory/{path.name}", content_hash(path.read_bytes()), path.stat().st_size)
                for path in (large.workspace / "memory").iterdir()
            ]
            index.executemany(
                "INSERT OR IGNORE INTO memory_index_sources (path, hash, mtime, size) VALUES (?, ?, 0, ?)",
                rows,
            )
        times = side_by_side(seconds(small, "memlight check"), seconds(large, "memlight check"))
        peaks = [run(home, "memlight", "check")[1] for home in (small, large)]
    print(f"3,650 to 36,500 notes: {times[0]:.2f} to {times[1]:.2f} s, {peaks[0]:.0f} to {peaks[1]:.0f} MB")


def runtime():
    with year_of_notes() as agent:
        recipes.track(agent).index().home.start_gateway()
        by_hand = (
            "openclaw agents list --json",
            STATUS,
            f"openclaw memory search --query {recipes.DECISION.id} --json",
        )
        compare(
            "check --depth runtime",
            seconds(agent.home, "memlight check --depth runtime"),
            seconds(agent.home, *by_hand),
        )


def trace():
    home = decade_of_notes()
    word = (home.workspace / "memory/2020-06-01.md").read_text().split()[20]

    def local_matches():
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "memlight", "trace", word, "--json"], env=home.env, capture_output=True
        )
        assert json.loads(done.stdout)["matches"]
        return time.perf_counter() - start

    compare(
        "trace, 3,650 notes", local_matches, seconds(home, f"openclaw memory search --query {word} --json")
    )


def _window(home, measure):
    screen = {
        name: value
        for name, value in os.environ.items()
        if name in ("DISPLAY", "XAUTHORITY", "LD_LIBRARY_PATH")
    }
    script = Path(__file__).parents[2] / "tools/bench_window.py"
    subprocess.run([sys.executable, script, measure], env={**home.env, **screen}, check=True)


def window():
    with durable_folder() as folder:
        home = Home(folder).with_openclaw()
        for number in range(20):
            write_notes(home.add_agent(f"agent{number}"), 365)
        _window(home, "launch")
        _window(home, "stall")
    _window(decade_of_notes(), "idle")


def contention(checks=500):
    """Checks go on while the agent writes notes through the gateway and OpenClaw rebuilds the index."""
    with year_of_notes() as agent:
        home, done, work = agent.home.start_gateway(), threading.Event(), Counter()
        agent.check()
        problems = []

        def write_notes_as_the_agent():
            note = (
                "write",
                {"path": f"memory/live-{work['writes'] % 5}.md", "content": f"Entry {work['writes']}\n"},
            )
            agent.turn(model=scripted(note))
            work["writes"] += 1

        def rebuild():
            finished = home.openclaw("memory", "index", "--force", check=False)
            work["rebuilds" if finished.returncode == 0 else "refused rebuilds"] += 1
            problems.append(finished.stderr)

        def repeat(action):
            while not done.is_set():
                action()

        threads = [
            threading.Thread(target=repeat, args=(action,)) for action in (write_notes_as_the_agent, rebuild)
        ]
        for thread in threads:
            thread.start()
        lights = Counter()
        try:
            for _check in range(checks):
                findings = agent.check(Depth.FILES).diagnosis.covered
                doubtful = [each for each in findings if each.light in ("fail", "unknown")]
                lights.update(f"{each.light}: {each.reason or each.state}" for each in doubtful)
                time.sleep(0.15)
        finally:
            done.set()
            for thread in threads:
                thread.join()
        log = (
            "".join(problems)
            + (home.folder / "gateway.log").read_text()
            + (home.folder / "openclaw.log").read_text()
        )
        locks = log.count("database is locked") + log.count("SQLITE_BUSY")
        print(f"{checks} checks during {dict(work)}: not green {dict(lights)}; lock errors logged: {locks}")


PARTS = {part.__name__: part for part in (check, growth, runtime, trace, window, contention)}

if __name__ == "__main__":
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
