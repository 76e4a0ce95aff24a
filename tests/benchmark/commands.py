"""Memlight's commands beside OpenClaw's own, in turns within this one run."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from memlight.engine.openclaw.disk import content_hash
from tests.benchmark.rig import (
    decade_of_notes,
    run,
    seconds,
    side_by_side,
    write_notes,
    year_of_notes,
)
from tests.support import recipes
from tests.support.homes import Home, durable_folder

STATUS = "openclaw memory status --json"


def compare(title, ours, theirs):
    mine, other = side_by_side(ours, theirs, rounds=7)
    print(f"{title}: {mine:.3f} s against {other:.2f} s, {other / mine:.1f} times faster", flush=True)


def check():
    def against_status(title, home):
        compare(title, seconds(home, "memlight check"), seconds(home, STATUS))

    with year_of_notes() as agent:
        against_status("check, 365 notes", agent.home)
    against_status("check, 3,650 notes", decade_of_notes())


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
        traced = run(large, "memlight", "trace", "quokka", "ilse", code=2)
    print("a trace that finds nothing in 36,500 notes: {:.1f} s, {:.0f} MB".format(*traced))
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
