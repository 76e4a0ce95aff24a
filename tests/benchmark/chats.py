"""Trace, check and watching, with ten years of notes and very many messages."""

import itertools
import json
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

from memlight.api.traces import FindPassages
from tests.benchmark.commands import STATUS, compare
from tests.benchmark.rig import decade_of_notes, run, seconds, side_by_side
from tests.benchmark.window import idle_figures
from tests.support.client import LocalClient
from tests.support.homes import Home, durable_folder
from tests.support.openclaw.chats import DAY, Chat, database

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_CHATS = 50
_YEAR = 365 * DAY
TRACE = "memlight trace quokka --json"


def _talk(agent, messages):
    """A year of chats in words of natural frequency, 15 to a question and 50 to an answer."""
    chance = random.Random(2)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _word in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(_CHATS):
        chat = Chat(agent, f"chat{number}", ago=_YEAR * (1 - number / _CHATS))
        for turn in range(messages // _CHATS // 2):
            said, answer = (" ".join(chance.choices(words, cum_weights=weights, k=k)) for k in (15, 50))
            chat.says("Remember: the quokka is called Ilse." if (number, turn) == (3, 7) else said).answers(
                answer
            )
        chat.store("reset")


@contextmanager
def _with_messages(plain, messages):
    """A copy of that home. The chats are written by the benchmark: OpenClaw would take days to hold them."""
    with durable_folder() as folder:
        home = Home(folder).with_openclaw().configure({"memory": None})
        home.configure({"memory": plain.config["memory"]})
        for name in ("agents", "workspace"):
            shutil.copytree(plain.state / name, home.state / name, dirs_exist_ok=True)
        stored = SimpleNamespace(state=home.state, release=home.release)
        agent = SimpleNamespace(home=stored, name="main", workspace=home.workspace)
        with closing(sqlite3.connect(database(agent))) as tables:
            ours = "name GLOB 'session_*' OR name GLOB 'transcript_*'"
            for (name,) in tables.execute(
                f"SELECT name FROM sqlite_master WHERE type = 'table' AND ({ours})"
            ).fetchall():
                tables.execute(f"DROP TABLE IF EXISTS {name}")
        # Apart, or the memory that it takes would be counted for every process started afterwards.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(_talk, agent, messages).result()
        command = [sys.executable, "-m", *TRACE.split()]
        found = json.loads(subprocess.run(command, env=home.env, capture_output=True).stdout)
        assert [each["context"] for each in found["said"]] == ["reset"] and not found["partial"], found
        yield home, agent


def _trace(home):
    return run(home, *TRACE.split(), code=2)


@contextmanager
def _busy(agent):
    done = threading.Event()

    def chatter():
        while not done.wait(1):
            Chat(agent, "busy", ago=0).says("And then?").answers("And then more.").store()

    thread = threading.Thread(target=chatter)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _typing(home):
    """A question about a note, a letter at a time, once the engine has read the files."""
    words = (home.workspace / "memory/2020-06-01.md").read_text().split()[20:24]
    question, client, times = f"what did the {' '.join(words)}", LocalClient(home.services()), []
    for length in range(1, len(question) + 1):
        start = time.perf_counter()
        client.ask(FindPassages(home.target(), question[:length]))
        times.append(1000 * (time.perf_counter() - start))
    message = "a keystroke: the first {:.0f} ms, then a median of {:.0f} ms and at most {:.0f} ms"
    print(message.format(times[0], statistics.median(times[1:]), max(times[1:])), flush=True)


def chats():
    """OpenClaw's commands run without the chats, which can only make them quicker."""
    plain = decade_of_notes()
    with _with_messages(plain, 100_000) as (home, agent):
        search = seconds(plain, "openclaw memory search --query quokka --json")
        compare("trace, 3,650 notes and 100,000 messages", lambda: _trace(home)[0], search)
        _typing(home)
        compare("check, the same", seconds(home, "memlight check"), seconds(plain, STATUS))
        with _with_messages(plain, 1_000_000) as (large, _agent):
            times = side_by_side(lambda: _trace(home)[0], lambda: _trace(large)[0])
            peaks = [_trace(each)[1] for each in (home, large)]
        message = "trace, 100,000 to 1,000,000 messages: {:.2f} to {:.2f} s, {:.0f} to {:.0f} MB"
        print(message.format(*times, *peaks), flush=True)
        with _busy(agent):
            print(f"with a turn of chat every second, {idle_figures(home)}", flush=True)
