"""Homes full of notes, and the timing of whole processes."""

import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path

from tests.support.cache import FOLDER
from tests.support.homes import MEMORY, Home, durable_folder, write
from tests.support.live import LiveAgent
from tests.support.openclaw.provider import Provider

MEMLIGHT = str(Path(sys.executable).with_name("memlight"))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def write_notes(workspace, count):
    """Daily notes of about 3 KB, the same in every run."""
    chance = random.Random(1)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _word in range(8000)]
    write(workspace / "MEMORY.md", MEMORY)
    for number in range(count):
        day = date(2026, 12, 1) - timedelta(days=number)
        lines = "".join(f"- {' '.join(chance.choices(words, k=10))}\n" for _line in range(40))
        os.utime(write(workspace / f"memory/{day}.md", f"# {day}\n\n{lines}"), (0, 1e9))


@contextmanager
def year_of_notes():
    with durable_folder() as folder, closing(Provider()) as provider:
        agent = LiveAgent(Home(folder, provider).with_openclaw())
        agent.home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}})
        write_notes(agent.workspace, 365)
        agent.services.store.agent(agent.target).preferences.set(old_notes="fading")  # or Search would warn
        try:
            yield agent.index()
        finally:
            agent.home.stop_gateway()


def decade_of_notes():
    """Keyword search only, and kept between runs, because OpenClaw takes minutes to index it."""
    home = Home(FOLDER / "benchmark-3650").with_openclaw()
    home.configure({"memory": {"search": {"provider": "none", "model": None, "remote": None}}})
    if not (home.folder / "indexed").exists():
        write_notes(home.workspace, 3650)
        home.openclaw("memory", "index")
        write(home.folder / "indexed", "")
    return home


def run(home, *command, code=0):
    """Seconds and peak megabytes of one whole process, which must end with that code."""
    program = str(home.folder / "bin/openclaw") if command[0] == "openclaw" else MEMLIGHT
    start = time.perf_counter()
    with subprocess.Popen(
        [program, *command[1:]], env=home.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        printed = child.stdout.read()
        _pid, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == code, printed.decode()
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def side_by_side(*contenders, rounds=3):
    """The median seconds of each, taken in turns after one round to warm up."""
    times = [[contender() for contender in contenders] for _round in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def seconds(home, *commands):
    return lambda: sum(run(home, *command.split())[0] for command in commands)
