"""Checks of a healthy, busy agent: it writes and searches, and its index is rebuilt again and again."""

import re
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from memlight.model.vocabulary import Depth, Reason
from tests.benchmark.rig import year_of_notes
from tests.support import recipes
from tests.support.inside import report_of
from tests.support.live import told
from tests.support.openclaw.provider import scripted

CHECKS, DEEPER_EVERY, PAUSE_SECONDS = 500, 25, 0.3
_LOCK = re.compile(r".*(?:database (?:table )?is locked|SQLITE_BUSY|SQLITE_LOCKED).*", re.I)


def _take_turn(agent, number):
    """The search starts the gateway's own indexer."""
    note = {"path": f"memory/live-{number % 5}.md", "content": f"Entry {number}\n"}
    chat = agent.turn(model=scripted(("write", note), ("memory_search", {"query": f"Entry {number}"})))
    assert (agent.workspace / note["path"]).read_text() == note["content"]
    return "turns", "\n".join(chat.results)


def _rebuild(agent, number):
    done = agent.home.openclaw("memory", "index", "--force", "--agent", agent.name, check=False)
    return "failed rebuilds" if done.returncode else "rebuilds", done.stdout + done.stderr


def _repeat(action, agent, done):
    results = []
    while not done.is_set():
        results.append(action(agent, len(results)))
    return results


def _locks_in_logs(home):
    return _LOCK.findall(
        "\n".join((home.folder / name).read_text() for name in ("gateway.log", "openclaw.log"))
    )


def _notices_a_held_lock(agent):
    """The control: without it, a count of 0 could mean that OpenClaw tells of no lock at all."""
    before = len(_locks_in_logs(agent.home))
    with closing(sqlite3.connect(agent.services.agent(agent.target).index_path, timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        _kind, printed = _rebuild(agent, 0)
    return bool(_LOCK.search(printed)) or len(_locks_in_logs(agent.home)) > before


def contention():
    with year_of_notes() as agent, ThreadPoolExecutor() as threads:
        home, done = recipes.track(agent).index().home.start_gateway(), threading.Event()
        agent.check()
        busy = [threads.submit(_repeat, action, agent, done) for action in (_take_turn, _rebuild)]
        reports = []
        try:
            for number in range(1, CHECKS + 1):
                reports.append(report_of(agent, Depth.FILES if number % DEEPER_EVERY else Depth.RUNTIME))
                time.sleep(PAUSE_SECONDS)
        finally:
            done.set()
        work = [result for thread in busy for result in thread.result()]
        locks = _locks_in_logs(home) + _LOCK.findall("\n".join(printed for _kind, printed in work))
        control = _notices_a_held_lock(agent)

    red, unknown, crashes = [], Counter(), 0
    for report in reports:
        findings = report.diagnosis.covered
        red += [f"{each.state}: {told(report)}" for each in findings if each.light == "fail"]
        unknown.update(f"{each.layer} {each.reason}" for each in findings if each.light == "unknown")
        crashes += any(each.reason is Reason.CHECK_CRASHED for each in findings)
    indexes = {frozenset(report.snapshot.index.hashes.items()) for report in reports}
    print(
        f"{len(reports)} checks during {dict(Counter(kind for kind, _printed in work))},"
        f" which saw {len(indexes)} states of the index:"
        f" {crashes} crashed, {len(red)} red lights, {len(locks)} locks noticed by OpenClaw;"
        f" unknown lights: {dict(unknown)}; a lock held on purpose is noticed: {control}",
        flush=True,
    )
    for problem in dict.fromkeys([*red, *locks, *(text for kind, text in work if kind == "failed rebuilds")]):
        print(f"  {problem[:600]}")
